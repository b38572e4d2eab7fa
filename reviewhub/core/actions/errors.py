"""Exceptions that actions raise, with messages for the user, and validation of typed text."""

LONG_TEXT_LIMIT = 20_000


class Refused(Exception):
    pass


class NotAllowed(Refused):
    pass


class OutdatedRevision(Refused):
    def __init__(self) -> None:
        super().__init__("New commits arrived while you were checking. Look again before you send.")


class AnswerConflict(Refused):
    def __init__(self, question: str) -> None:
        super().__init__(f"You answered this differently in another tab, which stands: {question}")


def cleaned(text: str, *, name: str, limit: int = LONG_TEXT_LIMIT, if_empty: str = "") -> str:
    """`if_empty` is the refusal for an empty text; without one, empty is fine."""
    # PostgreSQL can store neither NUL nor a lone surrogate.
    text = text.replace("\0", "").encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if if_empty and not text:
        raise Refused(if_empty)
    if len(text) > limit:
        raise Refused(f"{name} is {len(text):,} characters long; the most is {limit:,}.")
    return text

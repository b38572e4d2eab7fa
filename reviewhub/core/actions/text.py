"""Checks on what people type."""

from reviewhub.core.actions.errors import Refused

LONG_TEXT_LIMIT = 20_000


def cleaned(text: str, *, name: str, limit: int = LONG_TEXT_LIMIT, if_empty: str = "") -> str:
    """`if_empty` is the refusal for an empty text; without one, empty is fine."""
    # PostgreSQL can store neither NUL nor a lone surrogate.
    text = text.replace("\0", "").encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if if_empty and not text:
        raise Refused(if_empty)
    if len(text) > limit:
        raise Refused(f"{name} is {len(text):,} characters long; the most is {limit:,}.")
    return text

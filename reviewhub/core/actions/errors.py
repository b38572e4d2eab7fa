"""Why an action did nothing. Each message is fit to show to the person who asked."""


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

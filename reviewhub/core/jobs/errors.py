class NotYet(Exception):
    """Nothing failed; the job wants to run again later."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds = seconds

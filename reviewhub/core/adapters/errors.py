"""Why a call to a forge failed. Each message is one line that an admin can act on."""


class ForgeError(Exception):
    pass


class ForgeUnavailable(ForgeError):
    """No answer, or a server error. A write may have landed all the same."""


class ForgeRefused(ForgeError):
    """The credentials are wrong, or lack a permission."""


class TokenRejected(ForgeRefused):
    """The token itself is wrong, expired or revoked."""


class NotFound(ForgeError):
    """It is not there, or is hidden from these credentials."""

    def __init__(self, message: str, *, said: str = "") -> None:
        super().__init__(message)
        # The forge's own words, which can tell the two apart.
        self.said = said


class NotOnThisPlan(ForgeError):
    """The account's plan lacks the feature, whatever the token."""


class RateLimited(ForgeError):
    def __init__(self, message: str, *, wait_seconds: float, is_guess: bool = False) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds
        # The forge did not say how long to wait.
        self.is_guess = is_guess


class HeadMoved(ForgeError):
    """The pull changed while its diff was being read."""


class BadSignature(Exception):
    pass


class MalformedDelivery(Exception):
    pass

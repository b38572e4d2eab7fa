"""The words for a bug found after the merge."""

from enum import StrEnum


class EscapeState(StrEnum):
    """Only a confirmed one counts."""

    SUGGESTED = "suggested"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


class EscapeSource(StrEnum):
    BROWSER = "browser"
    API = "api"
    IMPORT = "import"
    REVERT = "revert"
    FIX = "fix"


LONGEST_TITLE = 300
LONGEST_LINK = 2000


def sameness(title: str) -> str:
    """Two escapes of one pull are the same if this is."""
    return " ".join(title.casefold().split())

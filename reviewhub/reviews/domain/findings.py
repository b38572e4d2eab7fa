"""Value types for findings (problems seen before the merge), their screenshots and replies."""

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum

MAX_REPLIES = 20
LONGEST_REPLY = 2000
MAX_SCREENSHOTS = 4
MAX_MEGABYTES = 10
LARGEST_SCREENSHOT = MAX_MEGABYTES * 1024 * 1024
# Room for an 8K display, or a long page. Decoding takes four bytes a pixel.
MAX_PIXELS = 40_000_000
MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
TOO_MANY_SCREENSHOTS = f"A finding takes {MAX_SCREENSHOTS} screenshots at most."


class FindingKind(StrEnum):
    INTENT = "intent"
    EDGE_CASE = "edge_case"
    FEEL = "feel"
    INTEGRATION = "integration"
    OTHER = "other"


class Severity(StrEnum):
    BLOCKER = "blocker"
    BUG = "bug"
    NOTE = "note"


class SeenIn(StrEnum):
    ENVIRONMENT = "environment"
    LOCAL = "local"
    CODE = "code"


class FindingState(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"


# Teams word their own questions, so this goes by the words. The first match wins.
_WORDS = {
    FindingKind.EDGE_CASE: r"edge cases?|boundar(y|ies)|^try|sent twice",
    FindingKind.FEEL: r"feels?|usable|confusing|as a new user",
    FindingKind.INTEGRATION: r"real system|integrat\w+|migrations?|dependenc(y|ies)|CI|still work",
    FindingKind.INTENT: r"meant|asked for|criteri(on|a)|is this met|^check(?=:)",
}


def fitting_kind(question: str) -> FindingKind:
    # What it quotes from the intent could be about anything.
    words = question.partition("“")[0]
    fitting = (kind for kind, any_of in _WORDS.items() if re.search(rf"(?i)\b({any_of})\b", words))
    return next(fitting, FindingKind.OTHER)


class ReplyState(StrEnum):
    # Not pushed, not read yet, or since removed by a force-push.
    NOT_IN_PULL = "not_in_pull"
    TO_VERIFY = "to_verify"
    # A person has since checked that commit, or settled or reopened the finding.
    ANSWERED = "answered"


@dataclass(frozen=True, slots=True)
class Picture:
    """An image that we encoded ourselves."""

    content: bytes
    media_type: str
    width: int
    height: int

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

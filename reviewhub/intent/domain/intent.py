"""Value types for a pull's intent (what was asked for) and for trackers."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

_LINE_LENGTH = 100
_MAX_LINES = 14


class Correction(StrEnum):
    """Each is also the name of its event in the audit log."""

    TICKET_LINKED = "intent.ticket_linked"
    TICKET_DISMISSED = "intent.ticket_dismissed"
    TICKET_RESTORED = "intent.ticket_restored"
    REQUEST_PASTED = "intent.request_pasted"
    REQUEST_REMOVED = "intent.request_removed"


class IntentSource(StrEnum):
    TICKET = "ticket"
    PASTED = "pasted"
    DESCRIPTION = "description"


@dataclass(frozen=True, slots=True)
class IntentText:
    # Such as "acme/shop#12".
    label: str
    title: str
    body: str
    url: str = ""


@dataclass(frozen=True, slots=True)
class Intent:
    source: IntentSource
    texts: tuple[IntentText, ...]

    @property
    def digest(self) -> str:
        words = "\0".join(f"{text.title}\0{text.body}" for text in self.texts)
        return hashlib.sha256(words.encode()).hexdigest()

    @property
    def is_long(self) -> bool:
        """Whether it would push the rest of the page out of sight."""
        lines = (line for text in self.texts for line in (text.title, *text.body.splitlines()))
        return sum(1 + len(line) // _LINE_LENGTH for line in lines if line.strip()) > _MAX_LINES


class TrackerKind(StrEnum):
    JIRA_CLOUD = "jira_cloud"
    JIRA_DATA_CENTER = "jira_data_center"
    LINEAR = "linear"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").title()

    def ticket_url(self, web_url: str, key: str) -> str:
        return f"{web_url}/{'issue' if self is TrackerKind.LINEAR else 'browse'}/{key}"

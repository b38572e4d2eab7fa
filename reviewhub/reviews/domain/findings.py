"""The words for a problem that a person saw before the merge."""

from enum import StrEnum


class Kind(StrEnum):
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

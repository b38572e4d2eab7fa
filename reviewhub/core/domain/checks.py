"""Value types for a check: one reviewer's pass over one revision."""

from collections.abc import Collection
from enum import StrEnum


class CheckState(StrEnum):
    STARTED = "started"
    SIGNED_OFF = "signed_off"
    CHANGES_REQUESTED = "changes_requested"


class Answer(StrEnum):
    OK = "ok"
    PROBLEM = "problem"
    NOT_APPLICABLE = "na"


class Independence(StrEnum):
    """Whether the signer asked for the change or wrote a commit of it, and how we know."""

    INDEPENDENT = "independent"
    SELF = "self"
    DECLARED_INDEPENDENT = "declared_independent"
    DECLARED_SELF = "declared_self"
    UNKNOWN = "unknown"

    @property
    def is_independent(self) -> bool:
        return self in (Independence.INDEPENDENT, Independence.DECLARED_INDEPENDENT)

    @property
    def is_self_check(self) -> bool:
        return self in (Independence.SELF, Independence.DECLARED_SELF)


def independence(
    *,
    requester: str,
    authors: Collection[str],
    logins: frozenset[str],
    email: str,
    asked_for_it: bool | None = None,
) -> Independence:
    """`logins` are the signer's on this forge. A declaration counts only where we cannot tell."""
    if any(name in authors for name in (*logins, email.lower())):
        return Independence.SELF
    if requester and logins:
        return Independence.SELF if requester.lower() in logins else Independence.INDEPENDENT
    if asked_for_it is None:
        return Independence.UNKNOWN
    return Independence.DECLARED_SELF if asked_for_it else Independence.DECLARED_INDEPENDENT

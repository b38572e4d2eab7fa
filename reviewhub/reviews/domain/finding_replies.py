"""Where an agent's word that a commit fixes a finding stands."""

from enum import StrEnum

MOST_PER_FINDING = 20
LONGEST_TEXT = 2000


class ReplyState(StrEnum):
    # Not pushed, not read yet, or since removed by a force-push.
    NOT_IN_PULL = "not_in_pull"
    TO_VERIFY = "to_verify"
    # A person has since checked that commit, or settled or reopened the finding.
    ANSWERED = "answered"

"""Letting a revision through without its check."""

from django.db import transaction

from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import NotAllowed
from reviewhub.core.actions.text import cleaned
from reviewhub.core.queries import access
from reviewhub.gate.actions import gate
from reviewhub.models import Pull, User, Waiver


@transaction.atomic
def waive(*, pull: Pull, lead: User, revision_id: int, reason: str) -> Waiver:
    if not access.may_overrule(lead):
        raise NotAllowed("Only a lead can waive a check.")
    reason = cleaned(reason, name="The reason", limit=2000, if_empty="Say why you are waiving it.")
    pull = locks.open_pull(pull, revision_id=revision_id)
    waiver = pull.waivers.create(
        revision=pull.current, lead=lead, reason=reason, sequence=pull.next_sequence()
    )
    audit.record("pull.waived", f"waived the check: {reason}", actor=lead, pull=pull)
    gate.refresh(pull)
    return waiver

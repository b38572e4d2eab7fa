"""Adding or correcting a finding's expectation after it was reported."""

from django.db import transaction

from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.gate.actions import gate
from reviewhub.models import Finding, User
from reviewhub.replays.queries import replays
from reviewhub.reviews.domain import expectations
from reviewhub.reviews.domain.expectations import Expectation


@transaction.atomic
def set_expectation(*, finding: Finding, actor: User, expectation: Expectation | None) -> None:
    """None takes it away, and the replay with it."""
    pull = locks.pull(finding.pull)
    finding = pull.findings.get(pk=finding.pk)
    if finding.finder_id != actor.pk:
        raise NotAllowed("Only its finder can say what they expected.")
    if expectation == finding.stated_expectation:
        return
    if expectation and (fault := expectations.fault(expectation, finding.pointed_element)):
        raise Refused(fault)
    if replays.contract_of(finding):
        raise Refused("It has become a contract. Retire that first.")
    finding.expectation = expectation.model_dump(mode="json") if expectation else None
    finding.save(update_fields=["expectation"])
    summary = f"{'set' if expectation else 'removed'} the expectation of: {finding.title}"
    audit.record("finding.expectation_set", summary, actor=actor, pull=pull)
    gate.refresh(pull)

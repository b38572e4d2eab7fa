"""Keeping a fixed finding's replay as a draft contract."""

from django.db import transaction

from reviewhub.core.actions import hooks, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.evidence.actions import contracts
from reviewhub.evidence.domain.contracts import ContractKind
from reviewhub.evidence.queries import contract_register
from reviewhub.models import Contract, Finding, User
from reviewhub.replays.domain.building import NotReplayable
from reviewhub.replays.domain.export import Language, export
from reviewhub.replays.queries import replays, runs
from reviewhub.reviews.domain.findings import FindingState

FOLDER = "tests/e2e"


@transaction.atomic
def make_contract(*, finding: Finding, actor: User, language: Language) -> Contract:
    """A second press gives the first one's contract."""
    pull = locks.pull(finding.pull)
    finding = pull.findings.get(pk=finding.pk)
    if made := replays.contract_of(finding):
        return made
    if finding.state != FindingState.FIXED:
        raise Refused("A finding can become a contract once it is fixed.")
    if runs.misses_the_bug(finding):
        raise Refused(
            "Its replay passed where the bug was found, so it would guard nothing. "
            "Its finder can correct what it should show."
        )
    try:
        replay = replays.replay_of(finding)
    except NotReplayable as cause:
        raise Refused(str(cause)) from None
    prefilled = contract_register.prefilled_from(finding)
    name = prefilled["name"].strip()
    if pull.repository.contracts.filter(name=name, retired_at=None).exists():
        name = f"{name[:170]} (finding {finding.pk})"
    steps = "\n".join(f"{number}. {step.words}" for number, step in enumerate(replay.steps, 1))
    contract = contracts.draft(
        repository=pull.repository,
        actor=actor,
        name=name,
        requirement=f"After these steps, {replay.expectation.words}.\n\n{steps}"[:4000],
        kind=ContractKind.REPLAY,
        guards=prefilled["guards"].splitlines(),
        finding=finding,
    )
    # The test is named after the contract's id, which it has only now.
    test = export(replay.model_copy(update={"contract_id": contract.pk}), language)
    contract.file, contract.tests = f"{FOLDER}/{test.file_name}", [test.test_name]
    contract.drafted_test = test.text
    contract.save()
    hooks.pulls_changed([pull])
    return contract

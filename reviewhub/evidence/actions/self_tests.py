"""Storing an agent's report of what it ran on a commit."""

from collections.abc import Sequence

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.environments.domain.environments import is_commit_id
from reviewhub.evidence.actions import evidence
from reviewhub.evidence.domain.pull_evidence import Link, SelfTestResult, Step
from reviewhub.models import Repository, SelfTest

# SHA-1 and SHA-256.
_FULL_LENGTHS = (40, 64)


@transaction.atomic
def record_self_test(
    *,
    repository: Repository,
    sha: str,
    result: SelfTestResult,
    summary: str,
    steps: Sequence[Step],
    links: Sequence[Link],
    sent_by: str,
) -> SelfTest:
    """Replaces the commit's earlier one, and is kept even if no pull has that commit yet."""
    account = {
        "result": result,
        "summary": cleaned(summary, name="The summary", if_empty="Say in `summary` what you ran."),
        "steps": [_storable(step) for step in steps],
        "links": [_storable(link) for link in links],
        "sent_by": sent_by,
    }
    repository = locks.repository(repository.pk)
    if repository.removed_at:
        raise Refused(f"{repository.full_name} is no longer connected.")
    sha = _full_sha(repository, sha.strip().lower())
    earlier = repository.self_tests.filter(sha=sha).first()
    if earlier and all(getattr(earlier, name) == value for name, value in account.items()):
        return earlier
    self_test, _ = repository.self_tests.update_or_create(
        sha=sha, defaults={**account, "received_at": clock.now()}
    )
    said = f"The agent ({sent_by}) says that its self-test of {sha[:8]} {result}"
    pulls = tuple(repository.pulls.filter(head_sha=sha, state=PullState.OPEN))
    for pull in pulls or (None,):
        audit.record("self_test.recorded", said, pull=pull, repository=repository)
    evidence.summarise_commit(repository, sha)
    return self_test


def _storable(part: Step | Link) -> dict[str, str]:
    return {name: cleaned(text, name=name) for name, text in part.model_dump().items()}


def _full_sha(repository: Repository, sha: str) -> str:
    if not is_commit_id(sha):
        raise Refused("The sha must be a commit id: 7 to 64 hexadecimal digits.")
    if len(sha) in _FULL_LENGTHS:
        return sha
    known = list(repository.commits.filter(sha__startswith=sha).values_list("sha", flat=True)[:2])
    if len(known) != 1:
        raise Refused(f"ReviewHub cannot tell which commit {sha} is. Send the full commit id.")
    return known[0]

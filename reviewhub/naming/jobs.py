"""Naming reviewers in batches, and reading CODEOWNERS."""

from reviewhub.core.actions import enqueue
from reviewhub.core.adapters.errors import ForgeRefused, NotFound
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import CodeOwnersFile, PendingJob, Repository
from reviewhub.naming import queries
from reviewhub.naming.actions import code_owners, reviewers
from reviewhub.naming.domain.code_owners import PLACES

BATCH = 50
# Pulls that found nobody before are tried again, riskiest first, up to this many a run.
MAX_RETRIED = 500


def enqueue_due() -> None:
    code_owners.enqueue_stale_reads()
    enqueue.naming()


def name_reviewers(job: PendingJob, repository: Repository) -> None:
    """The key is a repository's id, with a pull's after a colon if only that one changed."""
    if pull_id := job.key.partition(":")[2]:
        reviewers.name_each(repository_id=repository.pk, pull_ids=[int(pull_id)])
        return
    named = queries.named().filter(pull__repository=repository)
    for batch in _batches(list(named.order_by("pull").values_list("pull", flat=True))):
        reviewers.name_each(repository_id=repository.pk, pull_ids=batch)
    if not repository.is_enforced:
        return
    by_risk = queries.unnamed(repository).order_by("-tier_rank", "-score", "id")
    rows = enumerate(by_risk.values_list("pk", "vacancy"))
    for batch in _batches([pk for n, (pk, tried) in rows if n < MAX_RETRIED or not tried]):
        if not reviewers.name_each(repository_id=repository.pk, pull_ids=batch):
            reviewers.leave_vacant(repository_id=repository.pk)
            return


def read_code_owners(job: PendingJob, repository: Repository) -> None:
    """From the default branch, so that a pull cannot choose its own reviewer."""
    held = CodeOwnersFile.objects.filter(repository=repository).first()
    with forge_of(repository.connection) as forge:
        try:
            sha = forge.branch_head(repository.ref, repository.default_branch)
            if held and held.sha == sha:
                text = held.text
            else:
                places = PLACES[ForgeKind(repository.connection.kind)]
                files = (forge.file(repository.ref, sha, path) for path in places)
                text = next((file.text for file in files if file), "")
        except (NotFound, ForgeRefused):
            # An empty repository, or a token that may not read files. Naming goes on without.
            sha = text = ""
    code_owners.record(repository=repository, sha=sha, text=text)


def _batches(ids: list[int]) -> list[list[int]]:
    return [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]

"""Looking for escapes in the background: in merged fixes, and in pushes to the default branch."""

from functools import partial
from itertools import islice

from reviewhub.config import clock
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import ForgeRefused, NotFound
from reviewhub.core.domain.forge_facts import BranchCommit, ForgeKind
from reviewhub.escapes.actions import suggestions
from reviewhub.escapes.queries import tracing
from reviewhub.forges.adapters import registry
from reviewhub.forges.adapters.base import Forge
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import PendingJob, Repository

# A merge can bring in commits that are listed after the last head, so this many are always read.
MIN_COMMITS = 50
MAX_COMMITS = 500
REFUSED_SECONDS = 3600


def trace_fix(job: PendingJob, repository: Repository) -> None:
    fix = repository.pulls.get(pk=int(job.key))
    if trace := tracing.trace_of(fix):
        suggestions.suggest_traced(fix=fix, trace=trace)


def read_pushes(job: PendingJob, repository: Repository) -> None:
    quota, now = repository.connection.quota, clock.now()
    if quota and quota.is_half_spent(now):
        raise NotYet((quota.resets_at - now).total_seconds())
    with forge_of(repository.connection) as forge:
        try:
            head = forge.branch_head(repository.ref, repository.default_branch)
            if head == repository.pushes_read_to:
                return
            commits = _new_commits(forge, repository, head)
        except (ForgeRefused, NotFound):
            # The gate works without this permission, and the set-up check reports its lack.
            raise NotYet(REFUSED_SECONDS) from None
    link_to = partial(
        registry.commit_url, ForgeKind(repository.connection.kind), repository.web_url
    )
    suggestions.record_pushes(repository=repository, head=head, commits=commits, link_to=link_to)


def _new_commits(forge: Forge, repository: Repository, head: str) -> list[BranchCommit]:
    commits: list[BranchCommit] = []
    has_caught_up = False
    for commit in islice(forge.commits_from(repository.ref, head), MAX_COMMITS):
        commits.append(commit)
        is_old = commit.committed_at and commit.committed_at < repository.connected_at
        has_caught_up |= commit.sha == repository.pushes_read_to or bool(is_old)
        if has_caught_up and len(commits) >= MIN_COMMITS:
            break
    return commits

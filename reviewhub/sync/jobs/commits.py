"""Reading a commit's statuses, and posting ours."""

from reviewhub.config import clock
from reviewhub.core.adapters.errors import NotFound
from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.core.jobs.errors import NotYet
from reviewhub.evidence.actions import commits
from reviewhub.forges.adapters.base import CannotPostYet
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.gate.actions import statuses
from reviewhub.gate.queries.gate import status_owed
from reviewhub.models import Repository, Work


def read_commit(job: Work, repository: Repository) -> None:
    commit = repository.commits.get(pk=int(job.key))
    read_at = clock.now()
    with forge_of(repository.connection) as forge:
        try:
            report = forge.commit_report(repository.ref, commit.sha)
        except NotFound:
            # The forge may drop a commit that was force-pushed away.
            if repository.pulls.filter(head_sha=commit.sha, state=PullState.OPEN).exists():
                raise
            return
    commits.record_report(commit=commit, report=report, read_at=read_at, job=job)


def post_status(job: Work, repository: Repository) -> None:
    """The job's lease is what keeps two posts for one commit from crossing."""
    commit = repository.commits.get(pk=int(job.key))
    if not repository.is_enforced or status_owed(commit) is None:
        return
    kind = ForgeKind(repository.connection.kind)
    with forge_of(repository.connection, to_post=True) as forge:
        shown = commit.shown_status
        if not commit.status_is_known:
            shown = forge.gate_status(repository.ref, commit.sha)
            if not statuses.record_shown(commit=commit, status=shown, job=job):
                return
        # Asked again, since the verdict may have moved while the status was read back.
        owed = status_owed(commit)
        if owed is None or kind.shows(shown, owed):
            return
        if not statuses.begin_post(commit=commit, job=job):
            return
        # That write may have queued behind the very one that changes the verdict.
        if status_owed(commit) != owed:
            raise NotYet(0)
        try:
            forge.post_gate_status(repository.ref, commit.sha, owed)
        except CannotPostYet as obstacle:
            # Not a failure: the read that finds a pipeline owes the post again.
            statuses.record_obstacle(commit=commit, obstacle=str(obstacle))
            statuses.record_shown(commit=commit, status=None, job=job)
            return
    if commit.status_obstacle:
        statuses.record_obstacle(commit=commit, obstacle="")
    statuses.record_shown(commit=commit, status=kind.as_shown(owed), job=job)

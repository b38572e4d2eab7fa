"""The background work behind a recipe's environments: scheduling them, and fetching their files."""

from tempfile import TemporaryFile
from typing import IO

from django.db.models import Q

from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import ForgeError, ForgeUnavailable, RateLimited, TooLarge
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.environments.domain.environments import EnvironmentSource, EnvironmentState
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import CommitArchive, PendingJob, Repository
from reviewhub.recipes.actions import archives, jobs, scheduling, states
from reviewhub.recipes.adapters.archives import MAX_BYTES, TOO_LARGE, repack
from reviewhub.recipes.queries.scheduling import due_moves

# Somebody may be waiting, so an outage is reported after about a minute of retries.
MAX_RETRIES = 6


def schedule(lease: PendingJob) -> None:
    if not all(scheduling.make_move(move=move, lease=lease) for move in due_moves()):
        states.enqueue_scheduling()
        return
    archives.prune()


def follow_recipe(_: PendingJob, repository: Repository) -> None:
    shown = repository.environments.filter(source=EnvironmentSource.RECIPE)
    numbers = shown.exclude(state=EnvironmentState.GONE).values("number")
    for pull in repository.pulls.filter(Q(state=PullState.OPEN) | Q(number__in=numbers)):
        jobs.follow_recipe(pull=pull)


def find_commit(lease: PendingJob, repository: Repository) -> None:
    job = repository.environment_jobs.filter(pk=int(lease.key)).first()
    if job is None:
        return
    try:
        with forge_of(repository.connection) as forge:
            if job.pull:
                sha = forge.merge_base(repository.ref, forge.pull(repository.ref, job.pull.number))
            else:
                sha = forge.branch_head(repository.ref, repository.default_branch)
    except ForgeError as error:
        archives.record_commit(job=job, failure=_final_cause(error, lease))
    else:
        archives.record_commit(job=job, sha=sha)


def fetch_archive(lease: PendingJob, repository: Repository) -> None:
    archive = repository.archives.filter(pk=int(lease.key), size=0).first()
    if archive is None:
        return
    with TemporaryFile() as fetched, TemporaryFile() as repacked:
        try:
            _download(archive, repository, fetched)
            fetched.seek(0)
            repack(fetched, repacked)
        except ForgeError as error:
            archives.record_failure(
                archive=archive, failure=_final_cause(error, lease), lease=lease
            )
        else:
            repacked.seek(0)
            archives.store(archive=archive, file=repacked, lease=lease)


def _download(archive: CommitArchive, repository: Repository, into: IO[bytes]) -> None:
    with forge_of(repository.connection) as forge:
        try:
            forge.download_archive(repository.ref, archive.sha, into, most_bytes=MAX_BYTES)
        except RateLimited as limit:
            # GitLab allows five archives a minute. That must not hold back the gate's statuses.
            raise NotYet(limit.wait_seconds) from None


def _final_cause(error: ForgeError, lease: PendingJob) -> str:
    """Raises the error again if a retry may help."""
    is_outage = isinstance(error, ForgeUnavailable) and lease.failures < MAX_RETRIES
    if is_outage or isinstance(error, RateLimited):
        raise error
    return TOO_LARGE if isinstance(error, TooLarge) else f"Its files could not be read. {error}"

"""Asking for a commit's files, storing them, and removing them when nothing needs them."""

from datetime import timedelta
from typing import IO

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import locks, outbox
from reviewhub.models import ArchivePart, CommitArchive, EnvironmentJob, PendingJob, Repository
from reviewhub.recipes.actions import states
from reviewhub.recipes.domain.scheduling import JobState
from reviewhub.recipes.queries import archives as queries

PART_BYTES = 2 * 1024 * 1024
KEPT_FOR = timedelta(hours=1)
# Long enough for whoever asked to read the cause.
FAILURE_KEPT_FOR = timedelta(seconds=30)


@transaction.atomic
def request_archive(*, repository: Repository, sha: str) -> CommitArchive:
    """For use outside a job. Call it again to see whether the files have come."""
    locks.repository(repository.pk)
    archive, is_new = repository.archives.get_or_create(sha=sha)
    if is_new:
        _enqueue_fetch(archive)
    if not archive.failure:
        archive.kept_until = clock.now() + KEPT_FOR
        archive.save(update_fields=["kept_until"])
    return archive


def attach(job: EnvironmentJob) -> None:
    """The caller holds the lock."""
    archive, is_new = CommitArchive.objects.get_or_create(repository=job.repository, sha=job.sha)
    if is_new or archive.failure:
        archive.failure = ""
        archive.save(update_fields=["failure"])
        _enqueue_fetch(archive)
    job.archive = archive
    job.save(update_fields=["archive", "sha"])
    if archive.is_ready:
        _serve_if_static(job)


@transaction.atomic
def record_commit(*, job: EnvironmentJob, sha: str = "", failure: str = "") -> None:
    fresh = states.locked(job.pk, repository_id=job.repository_id)
    if fresh is None or fresh.state != JobState.BUILDING:
        return
    if failure:
        states.set_state(fresh, JobState.FAILED, failure=failure)
    else:
        fresh.sha = sha
        attach(fresh)


def store(*, archive: CommitArchive, file: IO[bytes], lease: PendingJob) -> None:
    """A transaction for each part, so that no other write waits for a large archive."""
    with transaction.atomic():
        outbox.require_lease(lease)
        archive.parts.only("pk").delete()
    while content := file.read(PART_BYTES):
        with transaction.atomic():
            if not _is_wanted(archive, lease):
                return
            ArchivePart.objects.create(archive=archive, content=content)
    with transaction.atomic():
        if _is_wanted(archive, lease):
            CommitArchive.objects.filter(pk=archive.pk).update(size=file.tell())
            for job in archive.jobs.all():
                _serve_if_static(job)


@transaction.atomic
def record_failure(*, archive: CommitArchive, failure: str, lease: PendingJob) -> None:
    if _is_wanted(archive, lease):
        archive.failure, archive.kept_until = failure, clock.now() + FAILURE_KEPT_FOR
        archive.save(update_fields=["failure", "kept_until"])
        for job in archive.jobs.all():
            states.set_state(job, JobState.FAILED, failure=failure)


def prune() -> None:
    for archive_id, repository_id in list(queries.unneeded().values_list("pk", "repository")):
        with transaction.atomic():
            locks.repository(repository_id)
            queries.unneeded().filter(pk=archive_id).delete()


def _is_wanted(archive: CommitArchive, lease: PendingJob) -> bool:
    locks.repository(archive.repository_id)
    outbox.require_lease(lease)
    return CommitArchive.objects.filter(pk=archive.pk).exists()


def _enqueue_fetch(archive: CommitArchive) -> None:
    outbox.enqueue(outbox.Job.FETCH_ARCHIVE, archive.pk, repository_id=archive.repository_id)


def _serve_if_static(job: EnvironmentJob) -> None:
    if job.runner and job.runner.token_id is None:
        states.set_state(job, JobState.READY)

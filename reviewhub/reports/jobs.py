"""Counting past pulls again: all after a change of time zone, or those of imported escapes."""

from reviewhub.models import PendingJob
from reviewhub.reports.actions import recounting


def recount_days(job: PendingJob) -> None:
    repository_id, after_pull_id, *only_escapes = job.key.split(":")
    recounting.recount_batch(
        repository_id=int(repository_id),
        after_pull_id=int(after_pull_id),
        only_escaped=bool(only_escapes),
    )

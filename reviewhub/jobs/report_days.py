"""Counting past pulls again: all after a change of time zone, or those of imported escapes."""

from reviewhub.actions import recounting
from reviewhub.models import Work


def recount_days(job: Work) -> None:
    repository_id, after_pull_id, *only_escapes = job.key.split(":")
    recounting.take_turn(
        repository_id=int(repository_id),
        after_pull_id=int(after_pull_id),
        only_escaped=bool(only_escapes),
    )

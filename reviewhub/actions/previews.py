"""Asking for a pull's previews to be read again."""

from collections.abc import Iterable
from datetime import timedelta
from enum import StrEnum

from reviewhub.actions import bunnyshell, work
from reviewhub.config import clock
from reviewhub.domain.forge_facts import PullState
from reviewhub.models import Commit, Pull, Repository
from reviewhub.models.previews import PreviewReading

# Some bots edit their comment at every step of a build.
BETWEEN_EDITS = timedelta(seconds=10)


class Cause(StrEnum):
    PULL = "pull"
    EDIT = "edit"
    # The comments need not be read again.
    RUNS = "runs"


def owe_previews(repository: Repository, pulls: Iterable[Pull]) -> None:
    pulls = list(pulls)
    for pull in pulls:
        _owe(pull, Cause.PULL)
    bunnyshell.owe_reading(repository, pulls)


def note_runs(repository: Repository, commit: Commit) -> None:
    for pull in repository.pulls.filter(head_sha=commit.sha, state=PullState.OPEN):
        _owe(pull, Cause.RUNS)


def note_edit(pull: Pull) -> None:
    _owe(pull, Cause.EDIT, delay_seconds=seconds_until_next_edit(pull))


def seconds_until_next_edit(pull: Pull) -> float:
    held = PreviewReading.objects.filter(pull=pull).first()
    if held is None or held.read_at is None:
        return 0
    return max((BETWEEN_EDITS - clock.age(held.read_at)).total_seconds(), 0)


def begin_reading_edit(*, pull: Pull) -> None:
    PreviewReading.objects.update_or_create(pull=pull, defaults={"read_at": clock.now()})


def _owe(pull: Pull, cause: Cause, *, delay_seconds: float = 0) -> None:
    work.owe(
        work.Job.READ_PREVIEWS,
        f"{pull.pk}:{cause}",
        repository_id=pull.repository_id,
        delay_seconds=delay_seconds,
    )

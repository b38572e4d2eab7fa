"""Asking for a pull's previews to be read again."""

from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.actions import enqueue
from reviewhub.core.actions.enqueue import PreviewCause
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import Commit, Pull, Repository
from reviewhub.models.previews import PreviewReading

# Some bots edit their comment at every step of a build.
BETWEEN_EDITS = timedelta(seconds=10)


def note_runs(repository: Repository, commit: Commit) -> None:
    for pull in repository.pulls.filter(head_sha=commit.sha, state=PullState.OPEN):
        enqueue.preview_read(pull, PreviewCause.RUNS)


def note_edit(pull: Pull) -> None:
    enqueue.preview_read(pull, PreviewCause.EDIT, delay_seconds=seconds_until_next_edit(pull))


def seconds_until_next_edit(pull: Pull) -> float:
    held = PreviewReading.objects.filter(pull=pull).first()
    if held is None or held.read_at is None:
        return 0
    return max((BETWEEN_EDITS - clock.age(held.read_at)).total_seconds(), 0)


def begin_reading_edit(*, pull: Pull) -> None:
    PreviewReading.objects.update_or_create(pull=pull, defaults={"read_at": clock.now()})

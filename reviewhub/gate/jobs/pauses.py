"""Closing the gate when a pause runs out."""

from reviewhub.core.jobs.errors import NotYet
from reviewhub.gate.actions import pauses
from reviewhub.models import Work


def end_pause(job: Work) -> None:
    if seconds_left := pauses.expire_pause():
        raise NotYet(seconds_left)

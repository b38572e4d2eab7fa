"""Fills an empty database with the sample."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import transaction

from reviewhub.config import clock
from reviewhub.config.errors import CannotStart
from reviewhub.core.actions import enqueue
from reviewhub.demo import (
    bulk,
    forge,
    history,
    newcomer,
    open_pulls,
    past_escapes,
    path_checks,
    second_checks,
    team,
)
from reviewhub.models import User
from reviewhub.system.jobs import dispatch

_PROGRESS_EVERY = 20


@contextmanager
def only_demo_here() -> Iterator[None]:
    """A second demo would move the first one's environments to its own shop."""
    with (settings.DATA_DIR / "demo-lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CannotStart(
                f"The demo in {settings.DATA_DIR} is already running, at {settings.BASE_URL}/. "
                "For a second one, set REVIEWHUB_DATA_DIR to an empty directory."
            ) from None
        yield


def seed(*, pulls: int, say: Callable[[str], None]) -> None:
    if open_pulls.scripted().exists():
        say("Carrying on with the sample data from last time (--reset starts afresh).")
    else:
        _play(say)
    for total in bulk.grow(to=pulls):
        say(f"  {total:,} of {pulls:,} pulls")


# One transaction, so that an interrupted start leaves nothing half made.
@transaction.atomic
def _play(say: Callable[[str], None]) -> None:
    if User.objects.exists():
        raise CannotStart("This database already has accounts, so no sample data is added.")
    say("Playing six months of a sample team's work:")
    forge.register()
    now = clock.now()
    with clock.fixed_at(now - history.SPAN - timedelta(days=3)):
        members = team.assemble()
    for done in history.play(members, now=now):
        if done % _PROGRESS_EVERY == 0:
            say(f"  {done} of {history.PULLS} past pulls")
    past_escapes.play(members, now=now)
    path_checks.write(members)
    open_pulls.play(members, now=now)
    second_checks.play(members, now=now)
    newcomer.observe(now=now)
    for repository in members.repositories.values():
        enqueue.poll(repository)
    enqueue.naming()
    dispatch.run_due()
    say(f"  {len(open_pulls.SCRIPTS)} open pulls")

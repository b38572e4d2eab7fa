"""What runs on a timer, under the embedded worker and under Celery's beat alike."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings

from reviewhub.forges.actions import github_apps, setup_checks
from reviewhub.naming import jobs as naming
from reviewhub.notifications.actions import notifications
from reviewhub.recipes.actions import scheduling
from reviewhub.second_checks.actions import turns as second_checks
from reviewhub.sync import jobs as sync
from reviewhub.system.actions import maintenance

# Installations change seldom, and an App without a webhook is read on return from GitHub.
POLLS_PER_READ_OF_INSTALLATIONS = 10
DIGEST_SECONDS = 300
ENVIRONMENT_SECONDS = 10
NAMING_SECONDS = 300
TURN_NOTICE_SECONDS = 60
PRUNE_SECONDS = 900
SECOND_CHECK_SECONDS = 30
SETUP_SECONDS = 300
# What is left waits for the next run.
LONGEST_SECONDS = 60
PAUSE_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Periodic:
    name: str
    seconds: float
    run: Callable[[], None]


def periodic() -> list[Periodic]:
    everything = [
        Periodic("poll", settings.POLL_SECONDS, sync.enqueue_polls),
        Periodic(
            "installations",
            settings.POLL_SECONDS * POLLS_PER_READ_OF_INSTALLATIONS,
            github_apps.enqueue_reads,
        ),
        Periodic("digest", DIGEST_SECONDS, notifications.enqueue_digests),
        Periodic("setup", SETUP_SECONDS, setup_checks.enqueue_checks),
        Periodic("environments", ENVIRONMENT_SECONDS, scheduling.enqueue_if_due),
        Periodic("naming", NAMING_SECONDS, naming.enqueue_due),
        Periodic("turns", TURN_NOTICE_SECONDS, notifications.enqueue_turn_notices),
        Periodic("second-checks", SECOND_CHECK_SECONDS, second_checks.advance),
        Periodic("prune", PRUNE_SECONDS, prune),
    ]
    return [each for each in everything if each.seconds > 0]


def prune() -> None:
    deadline = time.monotonic() + LONGEST_SECONDS
    while maintenance.prune_some() and time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)

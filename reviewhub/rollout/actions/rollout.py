"""Changing the mode of many repositories."""

from collections.abc import Iterable

from django.db import transaction

from reviewhub.core.actions import locks
from reviewhub.gate.actions import disclosure
from reviewhub.models import Mode, Repository, User


@transaction.atomic
def change_modes(*, repositories: Iterable[Repository], mode: Mode, actor: User) -> int:
    """Returns how many changed. Each gets its own audit entry."""
    changed = 0
    # In one order, so that two admins cannot deadlock.
    for repository_id in sorted(each.pk for each in repositories):
        repository = locks.repository(repository_id)
        if repository.mode != mode and not repository.removed_at:
            disclosure.change_gate(
                repository=repository,
                mode=mode,
                checks_every_pull=repository.checks_every_pull,
                suite_names=repository.suite_names,
                actor=actor,
            )
            changed += 1
    return changed

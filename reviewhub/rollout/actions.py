"""Keeping a repository's merged pulls for estimates, and changing the mode of many repositories."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import locks, outbox
from reviewhub.core.domain.diffs import within_storage_limit
from reviewhub.core.domain.forge_facts import ForgeKind, PullFacts, PullState
from reviewhub.core.domain.line_topics import with_quotes
from reviewhub.core.queries.repositories import connected
from reviewhub.gate.actions import settings
from reviewhub.models import Mode, PastPull, PastReading, Repository, User
from reviewhub.policy.actions import cut_offs, policies
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.placement import place
from reviewhub.policy.domain.risk import assess
from reviewhub.policy.queries import changes, merged
from reviewhub.policy.queries.policies import of_version
from reviewhub.rollout import queries

SPAN = timedelta(days=90)
_PULLS_AT_ONCE = 200


@transaction.atomic
def enqueue_estimate(repository: Repository) -> None:
    """Asking again moves the 90 days up to now, and reads only what is missing."""
    now = clock.now()
    window = {"since": now - SPAN, "asked_at": now, "is_listed": False}
    PastReading.objects.update_or_create(repository=repository, defaults=window)
    _enqueue(repository)


def enqueue_first_reading(repository: Repository) -> None:
    """Tiers by share start from it. Without a token, the quota is needed for the open pulls."""
    connection = repository.connection
    can_read = not connection.is_anonymous and connection.kind != ForgeKind.SAMPLE
    if can_read and not PastReading.objects.filter(repository=repository).exists():
        enqueue_estimate(repository)


def enqueue_missing_readings() -> None:
    """For repositories that an earlier release connected."""
    for repository in connected().exclude(pk__in=PastReading.objects.values("repository")):
        enqueue_first_reading(repository)


def enqueue_rescoring() -> None:
    """Has past pulls scored again, where the policy has changed since."""
    stale = connected().filter(pk__in=queries.outdated().values("repository_id"))
    for repository in stale.exclude(jobs__kind=outbox.Job.ESTIMATE):
        _enqueue(repository)


@transaction.atomic
def record_list(*, reading: PastReading, ended: Iterable[PullFacts], can_post: bool) -> None:
    held = PastPull.objects.filter(repository_id=reading.repository_id)
    held.filter(merged_at__lt=reading.since).delete()
    held.update(failure="")
    listed = [
        PastPull(repository_id=reading.repository_id, number=pull.number, merged_at=pull.ended_at)
        for pull in ended
        if pull.state is PullState.MERGED and pull.ended_at and pull.ended_at >= reading.since
    ]
    PastPull.objects.bulk_create(listed, ignore_conflicts=True)
    # If it was asked for again meanwhile, that reading still needs its list.
    same = PastReading.objects.filter(pk=reading.pk, asked_at=reading.asked_at)
    same.update(is_listed=True, can_post=can_post)


def halve_window(*, reading: PastReading) -> None:
    since = reading.asked_at - (reading.asked_at - reading.since) / 2
    PastReading.objects.filter(pk=reading.pk).update(since=since)


def record_change(*, repository: Repository, number: int, change: Change) -> None:
    change = replace(change, files=within_storage_limit(with_quotes(change.files)))
    version_id = policies.version_id_in_force()
    policy = of_version(version_id).for_repository(repository.full_name)
    found = detect(change, policy.agents)
    history = changes.file_history(repository.pk, change)
    assessment = assess(change, policy, history=history, agent=found.agent if found else None)
    PastPull.objects.filter(repository=repository, number=number).update(
        change=merged.CHANGE.dump_python(change, mode="json"),
        policy_version_id=version_id,
        is_agent_work=found is not None,
        tier=assessment.tier,
        effort_minutes=assessment.effort_minutes,
    )


def place_past_pulls(*, repository: Repository) -> None:
    """Each was placed by fixed scores as it was read, since a share needs the others."""
    policy = of_version(policies.version_id_in_force())
    with transaction.atomic():
        starts = cut_offs.current(locks.repository(repository.pk), policy)
    if not starts.deciles:
        return
    narrowed = policy.for_repository(repository.full_name)
    read = PastPull.objects.filter(repository=repository, change__isnull=False)
    keys = list(read.values_list("pk", flat=True))
    for start in range(0, len(keys), _PULLS_AT_ONCE):
        found = merged.only_read(keys[start : start + _PULLS_AT_ONCE], policy.line_patterns)
        for pull, subject in found:
            pull.tier = place(subject, narrowed, starts).tier.name
        PastPull.objects.bulk_update([pull for pull, _ in found], ["tier"])


@transaction.atomic
def finish_reading(*, repository: Repository) -> None:
    locked = locks.repository(repository.pk)
    if cut_offs.current(locked, of_version(policies.version_id_in_force())).deciles:
        cut_offs.replace_fixed(locked)


def record_failure(*, repository: Repository, number: int, cause: str) -> None:
    PastPull.objects.filter(repository=repository, number=number).update(failure=cause)


@transaction.atomic
def change_modes(*, repositories: Iterable[Repository], mode: Mode, actor: User) -> int:
    """Returns how many changed. Each gets its own audit entry."""
    changed = 0
    # In one order, so that two admins cannot deadlock.
    for repository_id in sorted(each.pk for each in repositories):
        repository = locks.repository(repository_id)
        if repository.mode != mode and not repository.removed_at:
            settings.change_gate(
                repository=repository,
                mode=mode,
                checks_every_pull=repository.checks_every_pull,
                suite_names=repository.suite_names,
                actor=actor,
            )
            changed += 1
    return changed


def _enqueue(repository: Repository) -> None:
    outbox.enqueue(outbox.Job.ESTIMATE, repository.pk, repository_id=repository.pk)

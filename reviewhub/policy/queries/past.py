"""The recent merges, catches and escapes that a draft policy is tried on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache

from django.db.models import Exists, Min, OuterRef

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.domain.tiers import Tier
from reviewhub.core.queries import repositories
from reviewhub.models import Escape, Finding, PastPull, Pull, Revision
from reviewhub.policy.domain import backtest
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.backtest import BacktestedPull
from reviewhub.policy.domain.placement import Origin, Subject
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.shares import CutOffs
from reviewhub.policy.queries import cut_offs, policies
from reviewhub.policy.queries.bugs import ON_GREEN, confirmed_escapes, standing_bugs
from reviewhub.policy.queries.merged import as_they_were, only_read

DAYS = 90
MAX_MERGED = 500
MAX_CAUGHT = 200
# A shorter past would make a week's figure out of a day's work.
_MIN_DAYS = 7


@dataclass(frozen=True, slots=True)
class Catch:
    finding: Finding | Escape
    pull: BacktestedPull
    tier_now: Tier | None


@dataclass(frozen=True, slots=True)
class PolicyBacktest:
    merged: tuple[BacktestedPull, ...]
    checks_now: dict[str, float]
    # One per pull: its first.
    catches: tuple[Catch, ...]
    escapes: tuple[Catch, ...]


@dataclass(frozen=True, slots=True)
class Past:
    backtest: PolicyBacktest
    # Fewer than DAYS where no older merge is known.
    days: int
    merged: int
    caught: int
    escaped: int


@dataclass(frozen=True, slots=True)
class _Choice:
    """The cache key of a backtest. Rows are (id, time)."""

    version_id: int | None
    # Of the policy and the draft. Only the lines that these match are held.
    patterns: frozenset[str]
    # File records and agent marks drift without changing any of the rest.
    minute: datetime
    checking_every_pull: frozenset[int]
    gated: tuple[tuple[int, datetime], ...]
    read: tuple[tuple[int, datetime], ...]
    catches: tuple[tuple[int, datetime], ...]
    # The title, since a lead can correct it, in place of the time.
    escapes: tuple[tuple[int, str], ...]


def recent(patterns: frozenset[str]) -> Past:
    now = clock.now()
    since, ours = now - timedelta(days=DAYS), repositories.connected()
    merges = Pull.objects.filter(repository__in=ours, state=PullState.MERGED)
    gated = merges.filter(revision__is_read=True)
    also_gated = gated.filter(repository=OuterRef("repository"), number=OuterRef("number"))
    read = PastPull.objects.filter(~Exists(also_gated), repository__in=ours, change__isnull=False)
    oldest = (
        gated.aggregate(at=Min("ended_at"))["at"] or now,
        read.aggregate(at=Min("merged_at"))["at"] or now,
    )
    gated, read = gated.filter(ended_at__gte=since), read.filter(merged_at__gte=since)
    by_age = gated.order_by("-ended_at", "pk").values_list("pk", "ended_at")
    # An index has each repository's in order. Together, all of them would be read and sorted.
    by_repository = [list(by_age.filter(repository=each)[:MAX_MERGED]) for each in ours]
    newest_gated = [row for rows in by_repository for row in rows]
    gated_count = len(newest_gated)
    if any(len(rows) == MAX_MERGED for rows in by_repository):
        # Too many to look up each one's revision, so the rare unread one counts too.
        gated_count = merges.filter(ended_at__gte=since).count()
    newest_read = read.order_by("-merged_at", "pk").values_list("pk", "merged_at")[:MAX_MERGED]
    both = [(at, True, key) for key, at in newest_gated if at]
    both += [(at, False, key) for key, at in newest_read]
    newest = sorted(both, reverse=True)[:MAX_MERGED]
    catches = standing_bugs().filter(ON_GREEN, revision__is_read=True)
    found = catches.filter(pull__repository__in=ours, raised_at__gte=since)
    rows = found.order_by("-raised_at", "-pk").values_list("pull_id", "pk", "raised_at")
    firsts = {pull_id: (key, at) for pull_id, key, at in rows}
    escapes = confirmed_escapes().filter(
        pull__repository__in=ours, pull__revision__is_read=True, found_on__gte=since.date()
    )
    escaped = escapes.order_by("-found_on", "-pk").values_list("pull_id", "pk", "title")
    first_escapes = {pull_id: (key, title) for pull_id, key, title in escaped}
    choice = _Choice(
        version_id=policies.newest_version_id(),
        patterns=patterns,
        minute=now.replace(second=0, microsecond=0),
        checking_every_pull=frozenset(each.pk for each in ours if each.checks_every_pull),
        gated=tuple((key, at) for at, is_gated, key in newest if is_gated),
        read=tuple((key, at) for at, is_gated, key in newest if not is_gated),
        catches=tuple(firsts.values())[:MAX_CAUGHT],
        escapes=tuple(first_escapes.values())[:MAX_CAUGHT],
    )
    days = min(max(round((now - min(oldest)) / timedelta(days=1)), _MIN_DAYS), DAYS)
    return Past(
        _backtest(choice),
        days,
        merged=gated_count + read.count(),
        caught=len(firsts),
        escaped=len(first_escapes),
    )


@lru_cache(maxsize=1)
def _backtest(choice: _Choice) -> PolicyBacktest:
    policy = policies.in_force()
    pulls = Pull.objects.filter(pk__in=dict(choice.gated)).select_related("revision")
    revisions = [(pull, pull.current) for pull in pulls.prefetch_related("repository__connection")]
    merged = (*_as_it_was(revisions, policy, choice), *_only_read(choice))
    findings = list(
        Finding.objects.filter(pk__in=dict(choice.catches))
        .select_related("pull__revision", "revision")
        .prefetch_related("pull__repository__connection")
        .order_by("-raised_at", "-pk")
    )
    escapes = (
        Escape.objects.filter(pk__in=dict(choice.escapes))
        .select_related("pull__revision")
        .prefetch_related("pull__repository__connection")
        .order_by("-found_on", "-pk")
    )
    starts = cut_offs.by_name(repositories.connected(), policy)
    return PolicyBacktest(
        merged,
        backtest.checks_by_tier(merged, policy, starts),
        catches=_placed([(each, each.revision) for each in findings], policy, starts, choice),
        escapes=_placed([(each, each.pull.current) for each in escapes], policy, starts, choice),
    )


def _placed(
    bugs: Sequence[tuple[Finding | Escape, Revision]],
    policy: Policy,
    starts: Mapping[str, CutOffs],
    choice: _Choice,
) -> tuple[Catch, ...]:
    backtested = _as_it_was([(bug.pull, revision) for bug, revision in bugs], policy, choice)
    return tuple(
        Catch(bug, pull, backtest.gated_tier(pull, _narrowed(policy, pull.subject), starts))
        for (bug, _), pull in zip(bugs, backtested, strict=True)
    )


def _narrowed(policy: Policy, subject: Subject) -> Policy:
    return policy.for_repository(subject.change.repository)


def _as_it_was(
    revisions: Sequence[tuple[Pull, Revision]], policy: Policy, choice: _Choice
) -> list[BacktestedPull]:
    backtested = []
    for (pull, _), subject in zip(revisions, as_they_were(revisions, choice.patterns), strict=True):
        origin = subject.origin
        # A mark that a signal explains is left for each policy to find; any other stays.
        if detect(subject.change, _narrowed(policy, subject).agents):
            origin = Origin(agent_cleared=origin.agent_cleared)
        backtested.append(
            BacktestedPull(replace(subject, origin=origin), pull.repository.checks_every_pull)
        )
    return backtested


def _only_read(choice: _Choice) -> list[BacktestedPull]:
    return [
        BacktestedPull(subject, pull.repository_id in choice.checking_every_pull)
        for pull, subject in only_read(dict(choice.read), choice.patterns)
    ]

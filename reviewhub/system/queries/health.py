"""How the connections and the background work are doing, and what to do about it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import Count, Max, Min

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import storage
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.domain import CheckResult, SetupCheck
from reviewhub.forges.queries import GateProblem, gate_problem, gate_problems
from reviewhub.intent.queries import trackers
from reviewhub.models import Connection, Delivery, PendingJob, Pull, Repository, Runner
from reviewhub.models.fields import UnreadableSecret
from reviewhub.recipes.domain.unenforced import ON_EVERY_ENGINE
from reviewhub.recipes.queries.runners import unserved_repositories
from reviewhub.reviews.queries import follow_ups
from reviewhub.system.queries import metrics

STALLED_AFTER = timedelta(minutes=6)


@dataclass(frozen=True, slots=True)
class Problem:
    subject: str
    cause: str
    fix: str
    # Worth knowing, but nothing is broken.
    is_advice: bool = False


@dataclass(frozen=True, slots=True)
class FailedJob:
    repository_id: int | None
    kind: str
    cause: str
    count: int
    next_try: datetime

    @property
    def doing(self) -> str:
        return self.kind.replace("_", " ").capitalize()


@dataclass(frozen=True, slots=True)
class Outage:
    cause: str
    paths: list[str]
    failed: list[FailedJob]

    @property
    def jobs(self) -> int:
        return sum(each.count for each in self.failed)

    @property
    def next_try(self) -> datetime:
        return min(each.next_try for each in self.failed)


@dataclass(frozen=True, slots=True)
class RepositoryHealth:
    repository: Repository
    failed: list[FailedJob]


@dataclass(frozen=True)
class ConnectionHealth:
    connection: Connection
    last_event: datetime | None
    repositories: list[RepositoryHealth]

    @property
    def last_poll(self) -> datetime | None:
        polls = (each.repository.polled_at for each in self.repositories)
        return max(filter(None, polls), default=None)

    @property
    def issue_permission(self) -> str:
        return follow_ups.permission_advice(self.connection)

    @property
    def is_limited(self) -> bool:
        until = self.connection.limited_until
        return until is not None and until > clock.now()

    @property
    def failing(self) -> list[Outage]:
        """One for each cause, since a forge that is down fails every job in every repository."""
        outages: dict[str, Outage] = {}
        for each in self.repositories:
            for failed in each.failed:
                outage = outages.setdefault(failed.cause, Outage(failed.cause, [], []))
                outage.failed.append(failed)
                if each.repository.path not in outage.paths:
                    outage.paths.append(each.repository.path)
        return list(outages.values())

    @cached_property
    def gate_problems(self) -> list[GateProblem]:
        return gate_problems(each.repository for each in self.repositories)

    @property
    def is_failing(self) -> bool:
        hangs = any(problem.holds_every_merge for problem in self.gate_problems)
        is_locked_out = self.has_unreadable_secrets or self.connection.is_token_rejected
        return hangs or is_locked_out or bool(self.failing)

    @property
    def has_unreadable_secrets(self) -> bool:
        try:
            return not self.connection.webhook_secret
        except UnreadableSecret:
            return True


def connections() -> list[ConnectionHealth]:
    failed = failed_jobs()
    found: dict[int, ConnectionHealth] = {}
    for repository in connected().order_by("connection", "path"):
        connection = repository.connection
        if connection.pk not in found:
            events = Delivery.objects.filter(connection=connection)
            last_event = events.aggregate(at=Max("received_at"))["at"]
            found[connection.pk] = ConnectionHealth(connection, last_event, [])
        its_own = [each for each in failed if each.repository_id == repository.pk]
        found[connection.pk].repositories.append(RepositoryHealth(repository, its_own))
    return list(found.values())


def failed_jobs() -> list[FailedJob]:
    alike = PendingJob.objects.exclude(last_error="").values_list(
        "repository_id", "kind", "last_error"
    )
    rows = alike.annotate(Count("pk"), Min("due_at")).order_by("kind", "last_error")
    return [FailedJob(*row) for row in rows]


def stalled_jobs(*, uses_workers: bool) -> Problem | None:
    now = clock.now()
    is_free = ~PendingJob.is_running(now)
    overdue = PendingJob.objects.filter(
        is_free, last_error="", due_at__lt=now - STALLED_AFTER
    ).count()
    if overdue:
        jobs = "1 job has" if overdue == 1 else f"{overdue} jobs have"
        cause = f"{jobs} been due for over five minutes."
    elif metrics.is_work_stalled():
        cause = metrics.STALLED
    else:
        return None
    return Problem(
        "Background work",
        cause,
        "Check that `reviewhub worker` and `reviewhub beat` are running, or add a worker."
        if uses_workers
        else "Check that `reviewhub serve` is running, or run `reviewhub sync`.",
    )


def machine_problems() -> list[Problem]:
    problems = []
    if storage.is_full():
        fix = "Make room in the data directory and on the database's disk."
        problems.append(Problem("Disk", storage.FULL, fix))
    # By the forge's clock, and by this one as it was.
    stamps = Pull.objects.filter(state=PullState.OPEN).aggregate(Max("updated_at"), Max("read_at"))
    now = clock.now()
    if (ahead := max(filter(None, stamps.values()), default=now) - now) > 2 * clock.SKEW:
        cause = (
            f"This server's clock is {ahead // timedelta(minutes=1)} minutes or more behind the "
            "forge's, or was set back."
        )
        fix = "Keep it right with NTP. The gate works meanwhile, but recorded times are off."
        problems.append(Problem("Clock", cause, fix))
    return problems


def status_obstacles() -> dict[int, str]:
    """By repository: why one of its open pulls cannot take the status."""
    stuck = Pull.objects.filter(state=PullState.OPEN).exclude(revision__commit__status_obstacle="")
    return dict(stuck.values_list("repository_id", "revision__commit__status_obstacle"))


def tracker_problems() -> list[Problem]:
    """Its tickets are only links meanwhile, and the gate is not held."""
    fix = "If it lasts, give a new token under Settings, Integrations."
    return [
        Problem(tracker.label, tracker.last_error, fix, is_advice=True)
        for tracker in trackers.in_full().exclude(last_error="")
    ]


def issue_problems() -> list[Problem]:
    """Only once someone has tried, so a team that files no issues is never warned."""
    cause = "A finding could not be filed as an issue."
    return [
        Problem(
            each.full_name, cause, follow_ups.permission_advice(each.connection), is_advice=True
        )
        for each in follow_ups.refused_repositories()
    ]


def runner_problems(runners: list[Runner]) -> list[Problem]:
    problems = [
        Problem(
            repository.full_name,
            "Its recipe needs a runner, and none is alive.",
            "Start `reviewhub runner`, with a `runner` token that reaches this repository.",
        )
        for repository in unserved_repositories(runners)
    ]
    for runner in runners:
        subject = f"Runner {runner.name}"
        if runner.refusal:
            problems.append(Problem(subject, runner.refusal, "It gets no jobs until then."))
        elif not runner.is_alive:
            cause = f"It was last seen at {runner.seen_at:%Y-%m-%d %H:%M} UTC."
            fix = "Start it again, or it is forgotten after a week."
            problems.append(Problem(subject, cause, fix, is_advice=True))
        elif mendable := [each for each in runner.unenforced if each not in ON_EVERY_ENGINE]:
            fix = "Set up its engine to enforce that; `reviewhub runner --check` tests it."
            problems.append(Problem(subject, " ".join(mendable), fix, is_advice=True))
    return problems


def problems_in(setup_check: SetupCheck, repository: Repository) -> list[Problem]:
    name = repository.full_name
    problems = [
        Problem(
            name,
            f"The token cannot {check.permission.purpose.lower()}.",
            check.advice,
            is_advice=not check.is_fatal,
        )
        for check in setup_check.permission_checks
        if check.answer is CheckResult.NO
    ]
    if found := gate_problem(repository, setup_check):
        is_advice = not found.holds_every_merge
        problems.append(Problem(name, found.cause, found.fix, is_advice=is_advice))
    return problems

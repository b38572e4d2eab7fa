"""What enforcing would mean, for each repository and in total."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q, QuerySet, Sum

from reviewhub.accounts.queries.setup import SETUP_CHECK
from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.forges import queries as forges
from reviewhub.forges.domain import CheckResult, SetupCheck
from reviewhub.gate.queries import gate
from reviewhub.models import Environment, PendingJob, Pull, Repository, Role, StoredSetupCheck, User
from reviewhub.models.estimates import PastPull, PastReading
from reviewhub.policy.queries import policies
from reviewhub.rollout.domain import estimates
from reviewhub.rollout.domain.estimates import Load, Obstacle, TierCount
from reviewhub.system.queries import health

# The kind of job that backfills past pulls.
_ESTIMATE = "estimate"


def unread() -> QuerySet[PastPull]:
    return PastPull.objects.filter(change__isnull=True, failure="")


def outdated() -> QuerySet[PastPull]:
    """Placed by a policy that is no longer in force."""
    placed = PastPull.objects.filter(policy_version__isnull=False)
    return placed.exclude(policy_version=policies.newest_version_id())


@dataclass(frozen=True, slots=True)
class Progress:
    merged: int = 0
    read: int = 0
    failed: int = 0


@dataclass(frozen=True, slots=True)
class Forecast:
    loads: list[Load]
    progress: Progress
    held: int
    is_reading: bool

    @property
    def checks(self) -> float:
        return sum(load.checks for load in self.loads)

    @property
    def minutes(self) -> float:
        return sum(load.minutes for load in self.loads)


@dataclass(frozen=True, slots=True)
class RolloutLine(Forecast):
    repository: Repository
    reading: PastReading | None
    # Why the reading has stopped.
    trouble: str
    obstacles: list[Obstacle]
    is_required: bool

    @property
    def has_estimate(self) -> bool:
        is_listed = self.reading is not None and self.reading.is_listed
        return bool(self.progress.read) or (is_listed and not self.progress.merged)

    @property
    def days(self) -> int:
        return (self.reading.asked_at - self.reading.since).days if self.reading else 0


@dataclass(frozen=True, slots=True)
class RolloutSummary(Forecast):
    lines: list[RolloutLine]

    @property
    def unestimated(self) -> int:
        return sum(not line.has_estimate for line in self.lines)

    @property
    def obstructed(self) -> int:
        return sum(any(each.is_certain for each in line.obstacles) for line in self.lines)

    @property
    def enforced(self) -> int:
        return sum(line.repository.is_enforced for line in self.lines)


def summary(repositories: QuerySet[Repository]) -> RolloutSummary:
    lines = list(_lines(repositories))
    return RolloutSummary(
        loads=estimates.summed((x for line in lines for x in line.loads), policies.in_force()),
        progress=Progress(
            merged=sum(line.progress.merged for line in lines),
            read=sum(line.progress.read for line in lines),
            failed=sum(line.progress.failed for line in lines),
        ),
        held=sum(line.held for line in lines),
        is_reading=any(line.is_reading for line in lines),
        lines=lines,
    )


def cannot_sign_in(repository: Repository) -> bool:
    return repository.connection.is_anonymous and repository.connection.kind != ForgeKind.SAMPLE


def _lines(repositories: QuerySet[Repository]) -> Iterator[RolloutLine]:
    ours = Q(repository__in=repositories)
    readings = {each.repository_id: each for each in PastReading.objects.filter(ours)}
    stored_checks = dict(
        StoredSetupCheck.objects.filter(ours).values_list("repository_id", "document")
    )
    jobs = PendingJob.objects.filter(ours, kind=_ESTIMATE)
    troubles = dict(jobs.values_list("repository_id", "last_error"))
    waiting = Pull.objects.filter(
        ours, state=PullState.OPEN, is_draft=False, verdict__in=forges.HOLDING
    )
    if gate.current_pause():
        waiting = forges.still_held().filter(ours)
    held = dict(waiting.values_list("repository_id").annotate(Count("pk")))
    previews = Environment.objects.filter(ours).values_list("repository_id", flat=True)
    with_environments = set(previews.distinct())
    progresses, tallies = _progresses(ours), _tallies(ours)
    roles = dict(User.objects.filter(is_active=True).values_list("pk", "role"))
    unpostable = health.status_obstacles()
    in_force = policies.in_force()
    listed = repositories.prefetch_related("teams__members").order_by("-mode", "path")
    for repository in listed:
        key, policy = repository.pk, in_force.for_repository(repository.full_name)
        reading, progress = readings.get(key), progresses.get(key, Progress())
        setup_check = (
            SETUP_CHECK.validate_python(stored_checks[key])
            if key in stored_checks
            else SetupCheck()
        )
        loads = []
        if reading and progress.read:
            # Extrapolates from the pulls read so far.
            weeks = (reading.asked_at - reading.since) / timedelta(weeks=1)
            weeks *= progress.read / progress.merged
            loads = estimates.weekly_loads(tallies[key], policy, weeks=weeks)
        in_tiers = estimates.tier_obstacles(
            policy,
            people=_people(repository, roles),
            has_environments=key in with_environments,
            uses_probe=repository.uses_probe,
        )
        yield RolloutLine(
            loads=loads,
            progress=progress,
            held=held.get(key, 0),
            is_reading=key in troubles,
            repository=repository,
            reading=reading,
            trouble=troubles.get(key, ""),
            obstacles=[
                *_token_obstacles(repository, reading, setup_check),
                *_forge_obstacles(repository, setup_check, unpostable.get(key, "")),
                *in_tiers,
            ],
            is_required=setup_check.is_required is CheckResult.YES,
        )


def _progresses(ours: Q) -> dict[int, Progress]:
    counts = (
        PastPull.objects.filter(ours)
        .values_list("repository_id")
        .annotate(Count("pk"), Count("policy_version"), failed=Count("pk", filter=~Q(failure="")))
    )
    return {key: Progress(*numbers) for key, *numbers in counts}


def _tallies(ours: Q) -> dict[int, list[TierCount]]:
    is_gated = Q(is_agent_work=True) | Q(repository__checks_every_pull=True)
    gated = PastPull.objects.filter(ours, is_gated, policy_version__isnull=False)
    rows = gated.values_list("repository_id", "tier").annotate(Count("pk"), Sum("effort_minutes"))
    tallies = defaultdict(list)
    for key, tier, pulls, minutes in rows:
        tallies[key].append(TierCount(tier, pulls, minutes))
    return tallies


def _people(repository: Repository, roles: dict[int, str]) -> int:
    if not repository.is_restricted:
        return len(roles)
    members = {member.pk for team in repository.teams.all() for member in team.members.all()}
    return sum(key in members or role == Role.ADMIN for key, role in roles.items())


def _token_obstacles(
    repository: Repository, reading: PastReading | None, setup_check: SetupCheck
) -> Iterator[Obstacle]:
    lacks = [check for check in setup_check.permission_checks if check.is_fatal]
    is_untested_token = not (lacks or repository.is_enforced or repository.connection.app_id)
    for check in lacks:
        yield Obstacle(f"The token cannot {check.permission.purpose.lower()}. {check.advice}")
    if cannot_sign_in(repository):
        yield Obstacle("There is no token, so no status can be posted.")
    elif repository.connection.is_token_rejected:
        yield Obstacle("The forge refuses the token. Replace it on the repository's page.")
    elif repository.connection.is_suspended:
        yield Obstacle("The GitHub App is suspended here, so no status can be posted.")
    # GitHub reports no account permissions to an App.
    elif reading and reading.can_post is False and is_untested_token:
        yield Obstacle("The token cannot post statuses: its account lacks write access.")


def _forge_obstacles(
    repository: Repository, setup_check: SetupCheck, unpostable: str
) -> Iterator[Obstacle]:
    if unpostable:
        yield Obstacle(unpostable)
    if problem := forges.gate_problem(repository, setup_check):
        yield Obstacle(f"{problem.cause} {problem.fix}", is_certain=problem.is_certain)
    elif (
        repository.connection.kind == ForgeKind.GITLAB
        and setup_check.is_required is not CheckResult.YES
    ):
        is_certain = setup_check.is_required is CheckResult.NO
        yield Obstacle(forges.PIPELINES_MUST_SUCCEED, is_certain=is_certain)

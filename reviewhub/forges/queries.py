"""Finding mismatches between the gate and the forge, and the state of each GitHub App."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from reviewhub.accounts.queries.setup import SETUP_CHECK
from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, ForgeKind, PullState, StatusState
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.domain import CheckResult, SetupCheck
from reviewhub.gate.domain.gate import PAUSED, Verdict
from reviewhub.models import Connection, Mode, PendingJob, Pull, Repository, StoredSetupCheck
from reviewhub.models.github_apps import GitHubApp

PIPELINES_MUST_SUCCEED = "GitLab holds no merge unless “Pipelines must succeed” is on."
HOLDING = (Verdict.WAITING, Verdict.BLOCKED, Verdict.ERROR)
CHECK_EVERY = timedelta(days=1)
CHECK_WHILE_FAILING_EVERY = timedelta(hours=1)
_SHOWS_SUCCESS = Q(revision__commit__status_state=StatusState.SUCCESS)
_IS_KNOWN = Q(revision__commit__status_is_known=True)


@dataclass(frozen=True, slots=True)
class GateProblem:
    repository: Repository
    cause: str
    fix: str
    holds_every_merge: bool = False
    is_certain: bool = True


def gate_problem(repository: Repository, setup_check: SetupCheck) -> GateProblem | None:
    """Whether the forge's protection disagrees with the repository's mode."""
    is_gitlab = repository.connection.kind == ForgeKind.GITLAB
    if not repository.is_enforced:
        # GitLab requires no status by name, so it misses none.
        if setup_check.is_required is not CheckResult.YES or is_gitlab:
            return None
        cause = f"The forge requires {GATE_CONTEXT}, but observing posts none, so merges hang."
        fix = "Enforce the repository, or stop requiring the status."
        return GateProblem(repository, cause, fix, holds_every_merge=True)
    if setup_check.plan_limit:
        return GateProblem(
            repository, setup_check.plan_limit, "Until then a verdict is only advice."
        )
    if setup_check.is_required is CheckResult.NO:
        cause = f"The forge does not hold merges for {GATE_CONTEXT}."
        fix = "Make it required from the repository's page in Settings."
        return GateProblem(repository, PIPELINES_MUST_SUCCEED if is_gitlab else cause, fix)
    if setup_check.is_required is CheckResult.UNKNOWN and setup_check.permission_checks:
        cause = f"The forge did not say whether it holds merges for {GATE_CONTEXT}."
        fix = "Let the token read branches, then check again on the repository's page in Settings."
        return GateProblem(repository, cause, fix, is_certain=False)
    return None


def gate_problems(repositories: Iterable[Repository]) -> list[GateProblem]:
    by_id = {each.pk: each for each in repositories}
    stored_checks = StoredSetupCheck.objects.filter(repository__in=by_id).order_by(
        "repository__path"
    )
    found = (
        gate_problem(by_id[key], SETUP_CHECK.validate_python(document))
        for key, document in stored_checks.values_list("repository_id", "document")
    )
    return [problem for problem in found if problem]


def due_for_a_check() -> list[Repository]:
    """Protection and permissions change on the forge without any event."""
    now = clock.now()

    def checked_within(span: timedelta) -> Exists:
        recent = StoredSetupCheck.objects.filter(checked_at__range=(now - span, now))
        return Exists(recent.filter(repository=OuterRef("pk")))

    is_failing = Exists(PendingJob.objects.filter(repository=OuterRef("pk")).exclude(last_error=""))
    is_due = ~checked_within(CHECK_EVERY) | (
        is_failing & ~checked_within(CHECK_WHILE_FAILING_EVERY)
    )
    return [
        each
        for each in connected().filter(is_due).exclude(connection__kind=ForgeKind.SAMPLE)
        if not each.connection.is_suspended
        if not (each.connection.quota and each.connection.quota.is_low(now))
    ]


def still_held() -> QuerySet[Pull]:
    """During a pause: open pulls whose forge is not known to show a passing status."""
    return _enforced_pulls().exclude(_SHOWS_SUCCESS & _IS_KNOWN)


def still_passing() -> int:
    """Outside a pause: open pulls that should be held, but whose forge may show them as passing."""
    # A post that timed out may have landed.
    may_have_landed = ~_IS_KNOWN & ~Q(revision__commit__status_state="")
    # Until it is re-evaluated, a pull keeps the verdict that the pause gave it.
    should_hold = Q(verdict__in=HOLDING) | Q(verdict_reason__startswith=PAUSED)
    return _enforced_pulls().filter(should_hold, _SHOWS_SUCCESS | may_have_landed).count()


@dataclass(frozen=True, slots=True)
class AppState:
    app: GitHubApp
    # Each has `repository_count`.
    installations: list[Connection]
    # The pending job, if the installations are about to be read or the read is failing.
    reading: PendingJob | None


def app_states(*, job: str) -> list[AppState]:
    pending = {row.key: row for row in PendingJob.objects.filter(kind=job)}
    count = Count("repositories", filter=Q(repositories__removed_at=None))
    return [
        AppState(
            app,
            list(app.installations.annotate(repository_count=count).order_by("-pk")),
            pending.get(str(app.pk)),
        )
        for app in GitHubApp.objects.order_by("pk")
    ]


def _enforced_pulls() -> QuerySet[Pull]:
    enforced = Q(repository__mode=Mode.ENFORCE, repository__removed_at=None)
    return Pull.objects.filter(enforced, state=PullState.OPEN)

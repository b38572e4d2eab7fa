"""Where a replay can be played, and what a runner is given for it."""

from django.db.models import QuerySet

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import access
from reviewhub.environments import queries as environments
from reviewhub.environments.domain.environments import EnvironmentSource
from reviewhub.models import (
    ApiToken,
    CommitArchive,
    Finding,
    Pull,
    RecipeVersion,
    ReplayRun,
    Repository,
    Runner,
    Visit,
)
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import Reach, RecipeKind
from reviewhub.recipes.queries import recipes
from reviewhub.replays.domain.building import NotReplayable
from reviewhub.replays.domain.protocol import RunnerReplay
from reviewhub.replays.domain.replay import Replay
from reviewhub.replays.queries.replays import replay_of
from reviewhub.reviews.domain.findings import FindingState

_NOT_HOSTS = (EnvironmentSource.RECIPE, EnvironmentSource.REVIEWER)


def unfinished() -> QuerySet[ReplayRun]:
    runs = ReplayRun.objects.filter(
        result="",
        finding__state=FindingState.OPEN,
        finding__pull__state=PullState.OPEN,
        finding__expectation__isnull=False,
    )
    return runs.select_related("finding__pull__repository", "recipe_version").order_by("pk")


def within_reach(token: ApiToken) -> QuerySet[ReplayRun]:
    reached = access.reach_of(token).filter(removed_at=None)
    return unfinished().filter(finding__pull__repository__in=reached)


def given_to(token: ApiToken, runner_id: str) -> QuerySet[ReplayRun]:
    return within_reach(token).filter(runner__token=token, runner__external_id=runner_id)


def runners_for(repository: Repository) -> list[Runner]:
    known = Runner.objects.filter(token__isnull=False, token__revoked_at=None)
    return [
        runner
        for runner in known.select_related("token")
        if runner.token and access.reach_of(runner.token).filter(pk=repository.pk).exists()
    ]


def recipe_for(repository: Repository) -> RecipeVersion | None:
    current = recipes.current_recipe(repository)
    return current.version if current and current.recipe.kind is not RecipeKind.SHELL else None


def may_run(pull: Pull, sha: str) -> bool:
    return not pull.is_fork or pull.fork_approvals.filter(sha=sha).exists()


def playable(finding: Finding) -> Replay | None:
    try:
        return replay_of(finding)
    except NotReplayable:
        return None


def visited_preview(finding: Finding) -> environments.Offer | None:
    """The host's preview that its finder last opened before reporting it, if an admin allows."""
    if finding.pull.repository.replay_reach == Reach.NOTHING:
        return None
    visits = Visit.objects.filter(human_check__findings=finding, environment__isnull=False)
    visited = visits.exclude(environment__source__in=_NOT_HOSTS).order_by("pk")
    last = visited.filter(opened_at__lte=finding.raised_at).last()
    return environments.find_offer(finding.pull, last.environment_id or 0) if last else None


def preview_url(run: ReplayRun) -> str:
    """Empty unless the preview runs that very commit now."""
    offer = visited_preview(run.finding) if run.sha == run.finding.pull.head_sha else None
    return offer.environment.url if offer and offer.is_on_offer else ""


def archive_of(run: ReplayRun) -> CommitArchive | None:
    return run.finding.pull.repository.archives.filter(sha=run.sha).first()


def secrets_for(run: ReplayRun) -> dict[str, str]:
    pull = run.finding.pull
    return {} if pull.is_fork else recipes.secrets_of(pull.repository_id)


def assignment(run: ReplayRun) -> RunnerReplay | None:
    """None if it is outdated."""
    pull, replay = run.finding.pull, playable(run.finding)
    if replay is None or replay.digest != run.digest:
        return None
    secrets = secrets_for(run)
    typed = {name: secrets[name] for name in replay.secret_names if name in secrets}
    given = RunnerReplay(id=run.pk, replay=replay, secrets=typed)
    if run.recipe_version is None:
        given.preview_url = run.preview_url
        given.preview_reach = Reach(pull.repository.replay_reach)
        return given if run.preview_url == preview_url(run) else None
    label = f"replay-{run.pk}"
    given.environment = RunnerJob(
        id=run.pk,
        sha=run.sha,
        label=label,
        cache_scope=f"fork-{label}" if pull.is_fork else f"repository-{pull.repository_id}",
        recipe=run.recipe_version.recipe,
        secrets=secrets,
        # No browser but the replay's own can reach it.
        admission_key="",
    )
    return given

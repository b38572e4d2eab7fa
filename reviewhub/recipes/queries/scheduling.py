"""The facts that the scheduling rules decide on."""

from django.db.models import Exists, OuterRef, Q

from reviewhub.config import clock
from reviewhub.core.queries import access
from reviewhub.environments.domain.environments import EnvironmentSource
from reviewhub.gate.domain.stages import Stage
from reviewhub.models import EnvironmentJob, RecipeVersion, Repository, Runner, Visit
from reviewhub.recipes.domain import scheduling
from reviewhub.recipes.domain.addresses import origin_of
from reviewhub.recipes.domain.scheduling import JobFacts, JobMove, JobState, Purpose, RunnerFacts
from reviewhub.reviews.domain.visits import KEY_LIFE

_NEEDS_CHECK = Q(purpose=Purpose.HEAD, pull__stage__in=(Stage.READY, Stage.WAITING_ON_ENVIRONMENT))


def due_moves() -> list[JobMove]:
    runners = [each for each in Runner.objects.select_related("token") if not _is_lost(each)]
    jobs = _job_facts({runner.pk: runner.address for runner in runners})
    if not jobs:
        return []
    return scheduling.plan(jobs, [_runner_facts(each) for each in runners], now=clock.now())


def _is_lost(runner: Runner) -> bool:
    if runner.refusal or (runner.token and runner.token.revoked_at):
        return True
    return runner.missed_at is not None and clock.age(runner.missed_at) >= scheduling.LOST_AFTER


def _runner_facts(runner: Runner) -> RunnerFacts:
    reached = access.reach_of(runner.token) if runner.token else Repository.objects.all()
    return RunnerFacts(
        id=runner.pk,
        capacity=runner.capacity,
        repositories=frozenset(reached.filter(removed_at=None).values_list("pk", flat=True)),
        is_server=runner.token is None,
        is_alive=runner.is_alive,
    )


def _job_facts(addresses: dict[int, str]) -> list[JobFacts]:
    visits = Visit.objects.filter(
        human_check__revision=OuterRef("revision"),
        human_check__submitted_at=None,
        environment__source=EnvironmentSource.RECIPE,
        opened_at__gt=clock.now() - KEY_LIFE,
    )
    wanted = Q(state__in=(JobState.WAITING, *scheduling.RUNNING)) | (
        Q(state__in=scheduling.AHEAD_OF_TIME) & _NEEDS_CHECK
    )
    rows = list(
        EnvironmentJob.objects.filter(wanted)
        .annotate(is_in_visit=Exists(visits), needs_check=_NEEDS_CHECK)
        .order_by("pk")
        .values(
            *("pk", "repository", "state", "state_since", "runner", "label", "origin", "used_at"),
            *("is_requested", "is_in_visit", "needs_check", "recipe_version"),
            *("pull__tier_rank", "pull__score"),
        )
    )
    versions = RecipeVersion.objects.filter(pk__in={row["recipe_version"] for row in rows})
    recipes = {version.pk: version.recipe for version in versions}
    facts = []
    for row in rows:
        address, recipe = addresses.get(row["runner"]), recipes[row["recipe_version"]]
        is_in_place = address is not None and origin_of(address, row["label"]) == row["origin"]
        facts.append(
            JobFacts(
                id=row["pk"],
                repository_id=row["repository"],
                state=JobState(row["state"]),
                since=row["state_since"],
                runner_id=row["runner"] if is_in_place else None,
                is_requested=row["is_requested"],
                used_at=row["used_at"],
                is_in_visit=row["is_in_visit"],
                needs_check=bool(row["needs_check"]),
                risk=(row["pull__tier_rank"] or 0, row["pull__score"] or 0),
                needs_engine=recipe.needs_engine,
                build_minutes=recipe.build_minutes,
            )
        )
    return facts

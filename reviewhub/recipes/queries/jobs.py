"""Reading environment jobs: for a page, for a runner, and for the server's own proxy."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from reviewhub.core.queries import access
from reviewhub.models import ApiToken, EnvironmentJob, Pull, RecipeVersion, Repository, Runner
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import RecipeKind
from reviewhub.recipes.domain.scheduling import JobState, Purpose
from reviewhub.recipes.queries.recipes import newest_version, secrets_of

SHOWN_LINES = 40
SHOWN_CHARACTERS = 4000
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@dataclass(frozen=True, slots=True)
class PullJobs:
    head: EnvironmentJob
    before: EnvironmentJob | None

    @property
    def note(self) -> str:
        return self.head.recipe_version.recipe.note

    @property
    def log_end(self) -> str:
        return end_of(self.head.log)

    @property
    def last_line(self) -> str:
        return self.log_end.rpartition("\n")[2]


def of_pull(pull: Pull) -> PullJobs | None:
    jobs = {job.purpose: job for job in pull.environment_jobs.select_related("recipe_version")}
    return PullJobs(jobs[Purpose.HEAD], jobs.get(Purpose.BEFORE)) if Purpose.HEAD in jobs else None


def end_of(log: str) -> str:
    end = _COLOUR_CODE.sub("", log).rstrip()[-SHOWN_CHARACTERS:]
    return "\n".join(end.splitlines()[-SHOWN_LINES:])


def latest_trial(repository: Repository) -> EnvironmentJob | None:
    trials = repository.environment_jobs.filter(purpose=Purpose.TRIAL)
    return trials.select_related("recipe_version").first()


def awaits_approval(pull: Pull) -> bool:
    return pull.is_fork and not pull.fork_approvals.filter(sha=pull.head_sha).exists()


def version_for_second_check(pull: Pull) -> RecipeVersion | None:
    """None where no environment can be built for it."""
    version = newest_version(pull.repository)
    is_usable = version and version.is_on and version.recipe.kind is not RecipeKind.SHELL
    return version if is_usable and not awaits_approval(pull) else None


def given_to(token: ApiToken, runner_id: str) -> QuerySet[EnvironmentJob]:
    """The reach is checked again, since a repository may have been restricted meanwhile."""
    reached = access.reach_of(token).filter(removed_at=None)
    own = _with_files().filter(runner__token=token, runner__external_id=runner_id)
    return own.filter(repository__in=reached)


def open_among(pull_ids: list[int], token: ApiToken) -> list[int]:
    """A pull has a job for as long as it is open and its recipe is on."""
    if not pull_ids:
        return []
    jobs = EnvironmentJob.objects.filter(pull__in=pull_ids, repository__in=access.reach_of(token))
    return list(jobs.values_list("pull", flat=True).distinct())


def assignments(jobs: list[EnvironmentJob]) -> list[RunnerJob]:
    trusted = {job.repository_id for job in jobs if not job.is_fork}
    secrets = {repository_id: secrets_of(repository_id) for repository_id in trusted}
    return [assignment(job, {} if job.is_fork else secrets[job.repository_id]) for job in jobs]


def assignment(job: EnvironmentJob, secrets: Mapping[str, str] | None = None) -> RunnerJob:
    return RunnerJob(
        id=job.pk,
        sha=job.sha,
        label=job.label,
        cache_scope=f"fork-{job.label}" if job.is_fork else f"repository-{job.repository_id}",
        pull_id=job.pull_id if job.purpose == Purpose.HEAD and not job.is_fork else None,
        recipe=job.recipe_version.recipe,
        secrets=dict(secrets or {}),
        admission_key=admission_key(job),
        probe_url=f"{settings.BASE_URL}/probe.js" if job.purpose == Purpose.HEAD else "",
        is_before=job.purpose == Purpose.BEFORE,
    )


def admission_key(job: EnvironmentJob) -> str:
    return salted_hmac("admission", job.label, algorithm="sha256").hexdigest()


def static_job(label: str) -> EnvironmentJob | None:
    return static_jobs().filter(label=label).first()


def static_jobs() -> QuerySet[EnvironmentJob]:
    server = Runner.objects.filter(token=None)
    return _with_files().filter(runner__in=server, state=JobState.READY)


def _with_files() -> QuerySet[EnvironmentJob]:
    jobs = EnvironmentJob.objects.filter(archive__size__gt=0).defer("log").order_by("pk")
    return jobs.select_related("recipe_version", "pull", "archive")

"""Keeping a pull's jobs in step with it and its recipe, and what people ask of them."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks, outbox
from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.core.queries import access
from reviewhub.gate.actions import gate
from reviewhub.models import EnvironmentJob, Pull, RecipeVersion, Repository, User
from reviewhub.recipes.actions import states
from reviewhub.recipes.domain.admission import entrance_url
from reviewhub.recipes.domain.recipe import RecipeKind
from reviewhub.recipes.domain.scheduling import JobState, Purpose
from reviewhub.recipes.queries import jobs as queries
from reviewhub.recipes.queries.recipes import newest_version


def follow(pull: Pull) -> bool:
    """The caller holds the lock, and must refresh the gate if this returns True."""
    version = newest_version(pull.repository)
    if version is None:
        return False
    # A second check's may outlive the pull, and is removed when that check ends.
    jobs = pull.environment_jobs.exclude(purpose=Purpose.SECOND_CHECK)
    if not (pull.is_open and version.is_on) or version.recipe.kind is RecipeKind.SHELL:
        if jobs.delete()[0]:
            states.enqueue_scheduling()
        return states.withdraw(pull)

    head = jobs.filter(purpose=Purpose.HEAD).first()
    if head and (head.sha, head.recipe_version_id) == (pull.head_sha, version.pk):
        if head.revision_id != pull.revision_id:
            # The same commit on another base.
            jobs.filter(purpose=Purpose.BEFORE).delete()
            jobs.update(revision=pull.revision_id)
        return False
    is_wanted = head is not None and (head.is_requested or head.used_at is not None)
    state = JobState.WAITING if is_wanted else JobState.OFFERED
    if queries.awaits_approval(pull):
        state = JobState.HELD
    jobs.delete()
    head = EnvironmentJob.objects.create(
        repository_id=pull.repository_id,
        purpose=Purpose.HEAD,
        pull=pull,
        revision_id=pull.revision_id,
        recipe_version=version,
        sha=pull.head_sha,
        state=state,
        is_requested=state is JobState.WAITING,
    )
    states.enqueue_scheduling()
    return states.show(pull, head)


def enqueue_follow(repository: Repository) -> None:
    """Has every open pull there follow the newest recipe, in the background."""
    outbox.enqueue(outbox.Job.FOLLOW_RECIPE, repository.pk, repository_id=repository.pk)


@transaction.atomic
def follow_recipe(*, pull: Pull) -> None:
    pull = locks.pull(pull)
    # Replays are played by the recipe too.
    if follow(pull) or pull.findings.filter(expectation__isnull=False).exists():
        gate.refresh(pull)


@transaction.atomic
def start(*, pull: Pull, reviewer: User, revision_id: int) -> None:
    pull = locks.open_pull(pull, revision_id=revision_id)
    head = _jobs_of(pull).head
    if head.state == JobState.HELD:
        raise Refused("This commit comes from a fork, and waits for a lead to allow it.")
    if _request(head):
        summary = f"started an environment of {head.sha[:8]}"
        audit.record("environment.start_asked", summary, actor=reviewer, pull=pull)


@transaction.atomic
def start_before(*, pull: Pull, revision_id: int) -> None:
    pull = locks.open_pull(pull, revision_id=revision_id)
    jobs = _jobs_of(pull)
    before = jobs.before or EnvironmentJob(
        repository_id=pull.repository_id,
        purpose=Purpose.BEFORE,
        pull=pull,
        revision_id=pull.revision_id,
        recipe_version=jobs.head.recipe_version,
    )
    _request(before)


def start_second_check(pull: Pull) -> None:
    """Apart from the head's, which holds what the first checker did. The caller holds the lock."""
    if (version := queries.version_for_second_check(pull)) is None:
        raise Refused("This pull has no environment from a recipe.")
    job = pull.environment_jobs.filter(purpose=Purpose.SECOND_CHECK).first() or EnvironmentJob(
        repository_id=pull.repository_id, purpose=Purpose.SECOND_CHECK, pull=pull
    )
    if not (job.is_starting or job.is_ready):
        job.recipe_version, job.revision_id, job.sha = version, pull.revision_id, pull.head_sha
    _request(job)


def remove_second_check(pull: Pull) -> None:
    """The caller holds the lock."""
    if pull.environment_jobs.filter(purpose=Purpose.SECOND_CHECK).delete()[0]:
        states.enqueue_scheduling()


@transaction.atomic
def start_trial(*, repository: Repository, version: RecipeVersion, actor: User) -> EnvironmentJob:
    """On the default branch's head. It replaces the last trial."""
    repository = locks.connected_repository(repository)
    repository.environment_jobs.filter(purpose=Purpose.TRIAL).delete()
    trial = EnvironmentJob(repository=repository, purpose=Purpose.TRIAL, recipe_version=version)
    _request(trial)
    summary = f"tried version {version.number} of the recipe for {repository.full_name}"
    audit.record("recipe.tried", summary, actor=actor, repository=repository)
    return trial


@transaction.atomic
def approve_fork(*, pull: Pull, lead: User, revision_id: int) -> None:
    if not access.may_approve_forks(lead):
        raise NotAllowed("Only a lead can allow a fork's commit to run.")
    pull = locks.open_pull(pull, revision_id=revision_id)
    if not queries.awaits_approval(pull):
        return
    pull.fork_approvals.create(sha=pull.head_sha, lead=lead)
    summary = f"allowed the fork's commit {pull.head_sha[:8]} to run"
    audit.record("environment.fork_approved", summary, actor=lead, pull=pull)
    if held := pull.environment_jobs.filter(state=JobState.HELD).first():
        _request(held)
    gate.refresh(locks.pull(pull))


@transaction.atomic
def enter(job: EnvironmentJob, page: str = "/") -> str:
    """An address that admits one browser, once. The caller has checked who is asking."""
    fresh = states.locked(job.pk, repository_id=job.repository_id)
    if fresh is None or not fresh.is_ready:
        raise Refused("This environment is not running. Start it again.")
    fresh.used_at = clock.now()
    fresh.save(update_fields=["used_at"])
    key = queries.admission_key(fresh)
    return entrance_url(fresh.origin, admission_key=key, page=page, now=clock.now())


def enter_head(pull: Pull, page: str) -> str:
    return enter(_jobs_of(pull).head, page)


def _jobs_of(pull: Pull) -> queries.PullJobs:
    if jobs := queries.of_pull(pull):
        return jobs
    raise Refused("This pull has no environment from a recipe.")


def _request(job: EnvironmentJob) -> bool:
    """False if it was already on its way, or ready."""
    if job.is_starting or job.is_ready:
        job.is_requested = True
        job.save(update_fields=["is_requested"])
        return False
    job.log = ""
    states.set_state(job, JobState.WAITING)
    return True

"""Changing a job's state, and showing it as its pull's environment. The caller holds the lock."""

from typing import Any

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks, outbox
from reviewhub.environments.domain.environments import (
    RECIPE_ENVIRONMENT,
    EnvironmentSource,
    EnvironmentState,
)
from reviewhub.gate.actions import gate
from reviewhub.models import Environment, EnvironmentJob, Pull
from reviewhub.recipes.domain.scheduling import RUNNING, JobState, Purpose

_SHOWN_AS = {
    JobState.HELD: EnvironmentState.STOPPED,
    JobState.OFFERED: EnvironmentState.STOPPED,
    JobState.STOPPED: EnvironmentState.STOPPED,
    JobState.WAITING: EnvironmentState.BUILDING,
    JobState.BUILDING: EnvironmentState.BUILDING,
    JobState.READY: EnvironmentState.READY,
    JobState.FAILED: EnvironmentState.FAILED,
    JobState.UNSERVED: EnvironmentState.FAILED,
}


def locked(job_id: int, *, repository_id: int) -> EnvironmentJob | None:
    """Takes the lock. None if the job has been replaced or removed."""
    locks.repository(repository_id)
    return EnvironmentJob.objects.filter(pk=job_id).first()


def set_state(job: EnvironmentJob, state: JobState, *, failure: str = "") -> None:
    job.state, job.state_since, job.failure = state, clock.now(), failure
    job.is_requested = state is JobState.WAITING or (job.is_requested and state in RUNNING)
    if state not in RUNNING:
        job.runner, job.archive, job.used_at, job.label, job.origin = None, None, None, "", ""
        enqueue_scheduling()
    job.save()
    if job.pull is None or job.purpose != Purpose.HEAD:
        return
    pull = locks.pull(job.pull)
    if show(pull, job):
        if job.is_ready or job.has_failed:
            outcome = "is ready" if job.is_ready else "could not be started"
            audit.record("environment.announced", f"Commit {job.sha[:8]} {outcome}", pull=pull)
        gate.refresh(pull)


def show(pull: Pull, job: EnvironmentJob) -> bool:
    """True if the environment changed, so that the caller must refresh the gate."""
    state = _SHOWN_AS[JobState(job.state)]
    shown = {
        "source": EnvironmentSource.RECIPE,
        "state": state,
        "url": f"{job.origin}/" if job.is_ready else "",
        "sha": job.sha,
        "is_startable": job.state in (JobState.OFFERED, JobState.STOPPED),
    }
    named: dict[str, Any] = {
        "repository_id": pull.repository_id,
        "number": pull.number,
        "name": RECIPE_ENVIRONMENT,
    }
    if Environment.objects.filter(**named, **shown).exists():
        return False
    fresh = {"assumed_sha": "", "probed_sha": "", "announced_at": clock.now()}
    Environment.objects.update_or_create(**named, defaults=shown | fresh)
    return True


def withdraw(pull: Pull) -> bool:
    """Like `show`, for a pull that has no job any more."""
    shown = Environment.objects.filter(
        repository=pull.repository_id, number=pull.number, source=EnvironmentSource.RECIPE
    ).exclude(state=EnvironmentState.GONE)
    return bool(shown.update(state=EnvironmentState.GONE, url="", is_startable=False))


def enqueue_scheduling() -> None:
    """One job does all the scheduling, so its lease keeps two from filling the same room."""
    outbox.enqueue(outbox.Job.SCHEDULE_ENVIRONMENTS, "all", repository_id=None)

"""Making the moves that the scheduling rules call for."""

import secrets

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import outbox
from reviewhub.models import EnvironmentJob, PendingJob, Runner
from reviewhub.recipes.actions import archives, states
from reviewhub.recipes.domain.addresses import origin_of
from reviewhub.recipes.domain.scheduling import JobMove, JobState, Purpose
from reviewhub.recipes.queries import archives as archive_queries
from reviewhub.recipes.queries.scheduling import due_moves


def enqueue_if_due() -> None:
    """Runs on a timer, and writes nothing unless something has to change."""
    for runner in Runner.objects.filter(missed_at=None).select_related("token"):
        if not runner.is_alive:
            unheard = Runner.objects.filter(pk=runner.pk, seen_at=runner.seen_at)
            unheard.update(missed_at=clock.now())
    if due_moves() or archive_queries.unneeded().exists():
        states.enqueue_scheduling()


@transaction.atomic
def make_move(*, move: JobMove, lease: PendingJob) -> bool:
    """False if the job has changed since the plan was made."""
    job = states.locked(move.job.id, repository_id=move.job.repository_id)
    outbox.require_lease(lease)
    if job is None or job.state != move.job.state:
        return False
    if (job.is_requested, job.used_at) != (move.job.is_requested, move.job.used_at):
        return False
    if move.runner_id is None:
        states.set_state(job, move.state, failure=move.failure)
    elif runner := Runner.objects.filter(pk=move.runner_id).first():
        _assign(job, runner)
    return True


def _assign(job: EnvironmentJob, runner: Runner) -> None:
    # A new row, so that a runner's late report on an earlier start cannot be taken for this one.
    job.delete()
    name = "trial" if job.pull is None else f"pull-{job.pull.number}"
    name += "-before" if job.purpose == Purpose.BEFORE else ""
    job.label = f"{name}-{secrets.token_hex(6)}"
    job.runner, job.origin, job.log = runner, origin_of(runner.address, job.label), ""
    states.set_state(job, JobState.BUILDING)
    if job.sha:
        archives.attach(job)
    else:
        outbox.enqueue(outbox.Job.FIND_COMMIT, job.pk, repository_id=job.repository_id)

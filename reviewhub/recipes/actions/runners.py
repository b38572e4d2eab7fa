"""Recording what a runner says of itself and its jobs."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.text import storable
from reviewhub.models import ApiToken, EnvironmentJob, Runner
from reviewhub.recipes.actions import states
from reviewhub.recipes.domain.addresses import address_fault
from reviewhub.recipes.domain.masking import masked
from reviewhub.recipes.domain.protocol import RunnerHeartbeat, RunnerJobReport
from reviewhub.recipes.domain.scheduling import JobState
from reviewhub.recipes.queries import jobs as queries
from reviewhub.recipes.queries.recipes import secrets_of

# A heartbeat that brings no news is written down only this often.
NOTE_SEEN_EVERY = timedelta(seconds=10)
NOTE_USE_EVERY = timedelta(minutes=1)
STATIC_CAPACITY = 50
LONGEST_SENTENCE = 300
FAILED = "It could not be built and started."
CRASHED = "It started, and then stopped by itself."


def record_heartbeat(*, token: ApiToken, heartbeat: RunnerHeartbeat) -> list[EnvironmentJob]:
    """Returns the jobs that the runner should have."""
    runner = _record_runner(token, heartbeat)
    if runner.refusal:
        raise Refused(runner.refusal)
    reports = {report.id: report for report in heartbeat.jobs}
    jobs = queries.given_to(token, runner.external_id)
    return [job for job in jobs if _record_report(job, reports.get(job.pk))]


@transaction.atomic
def announce_static_address(*, address: str) -> None:
    """Where the server itself serves static recipes. Empty if it does not."""
    if address and (fault := address_fault(address, base_url=settings.BASE_URL)):
        raise Refused(fault)
    server = Runner.objects.filter(token=None)
    if not address:
        server.delete()
    elif not server.update(address=address):
        Runner.objects.create(name="This server", address=address, capacity=STATIC_CAPACITY)
    if EnvironmentJob.objects.exists():
        states.enqueue_scheduling()


def _record_runner(token: ApiToken, heartbeat: RunnerHeartbeat) -> Runner:
    address = storable(heartbeat.address)
    said = {
        "name": storable(heartbeat.name),
        "address": address,
        "capacity": heartbeat.capacity,
        "engine": storable(heartbeat.engine),
        "unenforced": [storable(each)[:LONGEST_SENTENCE] for each in heartbeat.unenforced],
        "refusal": address_fault(address, base_url=settings.BASE_URL),
    }
    runner, is_new = token.runners.get_or_create(external_id=heartbeat.runner_id, defaults=said)
    has_changed = any(getattr(runner, name) != value for name, value in said.items())
    is_back = not runner.refusal and (runner.missed_at is not None or not runner.is_alive)
    if has_changed or is_back or clock.age(runner.seen_at) >= NOTE_SEEN_EVERY:
        token.runners.filter(pk=runner.pk).update(**said, seen_at=clock.now(), missed_at=None)
    if is_new or has_changed or is_back:
        states.enqueue_scheduling()
    runner.refusal = str(said["refusal"])
    return runner


def _record_report(job: EnvironmentJob, report: RunnerJobReport | None) -> bool:
    """False if the runner should drop the job. One that it leaves out is yet to be built."""
    state = JobState(report.state) if report else JobState.BUILDING
    log = report.log if report else None
    if state != job.state or log is not None:
        return _record_progress(job, state, log)
    if report:
        record_use(job=job, idle_seconds=report.idle_seconds)
    return True


def record_use(*, job: EnvironmentJob, idle_seconds: float) -> None:
    if job.used_at:
        idle = min(idle_seconds, clock.age(job.used_at).total_seconds())
        used_at = clock.now() - timedelta(seconds=idle)
        if used_at - job.used_at >= NOTE_USE_EVERY:
            EnvironmentJob.objects.filter(pk=job.pk, label=job.label).update(used_at=used_at)


@transaction.atomic
def _record_progress(stale: EnvironmentJob, state: JobState, log: str | None) -> bool:
    job = states.locked(stale.pk, repository_id=stale.repository_id)
    if job is None or job.runner_id != stale.runner_id:
        return False
    if log is not None:
        # A fork has no secrets, and masking would tell it which of its guesses was one.
        secrets = {} if job.is_fork else secrets_of(job.repository_id)
        job.log = masked(storable(log), secrets.values())
    if state == job.state:
        job.save(update_fields=["log"])
    else:
        failure = CRASHED if job.is_ready else FAILED
        states.set_state(job, state, failure=failure if state is JobState.FAILED else "")
    return state is not JobState.FAILED

"""Which environments run, where, and when they stop."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

SILENT_AFTER = timedelta(seconds=30)
# From when the silence was noticed.
LOST_AFTER = timedelta(seconds=15)
IDLE_AFTER = timedelta(minutes=30)
# One that was started ahead of time has to last until its reviewer comes.
UNOPENED_IDLE_AFTER = timedelta(hours=24)
# After this long without use, it gives way to one that is wanted more.
QUIET_AFTER = timedelta(minutes=5)
LONGEST_WAIT = timedelta(minutes=10)
# On top of the recipe's own limit, which the runner enforces.
BUILD_ALLOWANCE = timedelta(minutes=15)

NO_RUNNER = "No runner was alive for this repository."
NO_ROOM = "No runner had room for it."
TOO_SLOW = "It did not start in time."


class Purpose(StrEnum):
    HEAD = "head"
    BEFORE = "before"
    TRIAL = "trial"
    SECOND_CHECK = "second_check"


class JobState(StrEnum):
    # A fork's commit that no lead has allowed.
    HELD = "held"
    # Not started, and may be started ahead of time.
    OFFERED = "offered"
    WAITING = "waiting"
    BUILDING = "building"
    READY = "ready"
    # Idle. Only Start brings it back.
    STOPPED = "stopped"
    FAILED = "failed"
    # Asked for, but no runner took it. It may still be started ahead of time.
    UNSERVED = "unserved"


RUNNING = (JobState.BUILDING, JobState.READY)
AHEAD_OF_TIME = (JobState.OFFERED, JobState.UNSERVED)


@dataclass(frozen=True, slots=True)
class RunnerFacts:
    id: int
    capacity: int
    repositories: frozenset[int]
    is_server: bool = False
    # A silent runner gets no new jobs, and keeps its own until it is lost.
    is_alive: bool = True


@dataclass(frozen=True, slots=True)
class JobFacts:
    id: int
    repository_id: int
    state: JobState
    since: datetime
    # None if it is not running, or its runner is lost or has moved.
    runner_id: int | None = None
    is_requested: bool = False
    used_at: datetime | None = None
    is_in_visit: bool = False
    needs_check: bool = False
    # The tier's rank, then the score.
    risk: tuple[int, float] = (0, 0)
    needs_engine: bool = True
    build_minutes: int = 15

    @property
    def is_spare(self) -> bool:
        return not self.is_requested and self.used_at is None

    @property
    def priority(self) -> tuple[bool, tuple[int, float]]:
        return self.needs_check, self.risk


@dataclass(frozen=True, slots=True)
class JobMove:
    job: JobFacts
    state: JobState
    runner_id: int | None = None
    failure: str = ""


def plan(
    jobs: Sequence[JobFacts], runners: Sequence[RunnerFacts], *, now: datetime
) -> list[JobMove]:
    """To be made in order. What is asked for goes first, then the riskiest that need a check."""
    by_id = {runner.id: runner for runner in runners}
    moves: list[JobMove] = []
    running: dict[int, list[JobFacts]] = {runner.id: [] for runner in runners}
    resting = []
    for job in jobs:
        if job.state not in RUNNING:
            resting.append(job)
        elif move := _ending(job, by_id.get(job.runner_id or 0), now):
            moves.append(move)
            resting.append(replace(job, state=move.state, since=now, runner_id=None))
        else:
            running[job.runner_id or 0].append(job)

    for job in _in_turn(resting):
        able = _able(job, runners)
        roomiest = max(able, key=lambda each: each.capacity - len(running[each.id]), default=None)
        if roomiest and len(running[roomiest.id]) < roomiest.capacity:
            runner_id = roomiest.id
        elif other := _displaced(job, [each for one in able for each in running[one.id]], now):
            runner_id = other.runner_id or 0
            running[runner_id].remove(other)
            moves.append(JobMove(other, JobState.OFFERED if other.is_spare else JobState.STOPPED))
        else:
            if job.state is JobState.WAITING and (not able or now - job.since >= LONGEST_WAIT):
                moves.append(JobMove(job, JobState.UNSERVED, None, NO_ROOM if able else NO_RUNNER))
            continue
        moves.append(JobMove(job, JobState.BUILDING, runner_id))
        started = replace(job, state=JobState.BUILDING, runner_id=runner_id, is_requested=True)
        running[runner_id].append(started)
    return moves


def _ending(job: JobFacts, runner: RunnerFacts | None, now: datetime) -> JobMove | None:
    if runner is None or job.repository_id not in runner.repositories:
        return JobMove(job, JobState.OFFERED if job.is_spare else JobState.WAITING)
    if job.state is JobState.BUILDING:
        is_late = now - job.since >= timedelta(minutes=job.build_minutes) + BUILD_ALLOWANCE
        return JobMove(job, JobState.FAILED, failure=TOO_SLOW) if is_late else None
    limit = UNOPENED_IDLE_AFTER if job.used_at is None and job.needs_check else IDLE_AFTER
    return JobMove(job, JobState.STOPPED) if _is_unused_for(job, limit, now) else None


def _is_unused_for(job: JobFacts, span: timedelta, now: datetime) -> bool:
    last = max(job.since, job.used_at or job.since)
    return job.state is JobState.READY and not job.is_in_visit and now - last >= span


def _in_turn(jobs: Sequence[JobFacts]) -> list[JobFacts]:
    asked = [job for job in jobs if job.state is JobState.WAITING]
    ahead = [job for job in jobs if job.state in AHEAD_OF_TIME and job.needs_check]
    return [
        *sorted(asked, key=lambda job: job.since),
        *sorted(ahead, key=lambda job: job.risk, reverse=True),
    ]


def _able(job: JobFacts, runners: Iterable[RunnerFacts]) -> list[RunnerFacts]:
    alive = [each for each in runners if each.is_alive and each.capacity]
    allowed = [each for each in alive if job.repository_id in each.repositories]
    server = [each for each in allowed if each.is_server and not job.needs_engine]
    return server or [each for each in allowed if not each.is_server]


def _displaced(job: JobFacts, running: Sequence[JobFacts], now: datetime) -> JobFacts | None:
    is_asked = job.state is JobState.WAITING

    def gives_way(other: JobFacts) -> bool:
        if other.is_spare and not other.is_in_visit:
            return is_asked or other.priority < job.priority
        return _is_unused_for(other, QUIET_AFTER, now) and (is_asked or not other.needs_check)

    return min(
        filter(gives_way, running),
        key=lambda other: (other.needs_check, not other.is_spare, other.risk),
        default=None,
    )

"""Keeps the jobs and replays that each heartbeat's reply lists, and removes all others."""

import asyncio
import logging
import secrets
import time
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from reviewhub.recipes.domain.protocol import (
    RunnerHeartbeat,
    RunnerJob,
    RunnerJobReport,
    RunnerJobState,
)
from reviewhub.replays.domain.protocol import RunnerReplay, RunnerReplayRequest, RunOutcome
from reviewhub.runner.browser import Browser
from reviewhub.runner.build_cache import BuildCache
from reviewhub.runner.engine import Engine
from reviewhub.runner.environment import ContainedEnvironment
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.proxy.server import Proxy
from reviewhub.runner.proxy.static import StaticFiles
from reviewhub.runner.proxy.upstream import Upstream
from reviewhub.runner.replay import ReplayJob
from reviewhub.runner.server_api import ServerApi, ServerUnavailable

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
# A job may end a little before the next, which wants its layers, is listed.
CACHE_SECONDS = 30
# The server stops idle environments. While it is away, the runner does, after this long.
ABANDONED_SECONDS = 3600
# So that a heartbeat stays within the server's limit on a body.
_MAX_LOGS = 5


@dataclass
class _Assignment:
    job: RunnerJob
    environment: ContainedEnvironment
    task: asyncio.Task[None] = field(init=False)
    state: RunnerJobState = RunnerJobState.BUILDING
    target: Upstream | StaticFiles | None = None
    # What the server is known to have.
    told: tuple[RunnerJobState, str] | None = None

    @property
    def has_news(self) -> bool:
        # A ready service's log changes with every request.
        if self.told and self.told[0] is self.state is RunnerJobState.READY:
            return False
        return self.told != (self.state, self.environment.log.text)


class Reconciler:
    def __init__(
        self,
        *,
        engine: Engine,
        server: ServerApi,
        proxy: Proxy,
        identity: RunnerHeartbeat,
        directory: Path,
        replay_capacity: int,
    ) -> None:
        self._engine, self._server, self._proxy = engine, server, proxy
        self._identity, self._directory = identity, directory
        self._assignments: dict[int, _Assignment] = {}
        self._replays: dict[int, tuple[ReplayJob, asyncio.Task[None]]] = {}
        self._replay_request = RunnerReplayRequest(
            runner_id=identity.runner_id, capacity=replay_capacity
        )
        self._browser = Browser(engine)
        self._cache = BuildCache()
        self._removals: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._stopping = asyncio.Event()
        # Held while images are removed, so that no build starts on one of them.
        self._images = asyncio.Lock()

    async def run(self) -> None:
        """Until it is cancelled or refused. It then removes every job."""
        heard_at, complaint = time.monotonic(), None
        try:
            while True:
                self._changed.clear()
                try:
                    await self._beat()
                except ServerUnavailable as error:
                    if complaint != str(error):
                        logger.warning("%s Trying again.", error)
                    complaint = str(error)
                    if time.monotonic() - heard_at > ABANDONED_SECONDS:
                        self._remove_idle()
                else:
                    if complaint != "":
                        logger.info("Taking jobs from %s.", self._server.base_url)
                    heard_at, complaint = time.monotonic(), ""
                with suppress(TimeoutError):
                    async with asyncio.timeout(HEARTBEAT_SECONDS):
                        await self._changed.wait()
        finally:
            self._stopping.set()
            for job_id in list(self._assignments):
                self._remove(job_id)
            self._keep_replays([])
            await asyncio.gather(*self._removals, self._browser.close())

    async def _beat(self) -> None:
        waiting = [each for each in self._assignments.values() if each.has_news]
        waiting.sort(key=lambda each: each.state is RunnerJobState.BUILDING)
        news = {
            each.job.id: (each.state, each.environment.log.text) for each in waiting[:_MAX_LOGS]
        }
        reports = [
            RunnerJobReport(
                id=job_id,
                # A new state waits for its log, which says why.
                state=(news.get(job_id) or each.told or (RunnerJobState.BUILDING,))[0],
                log=news[job_id][1] if job_id in news else None,
                idle_seconds=self._proxy.idle_seconds(job_id),
            )
            for job_id, each in self._assignments.items()
        ]
        said = {"jobs": reports, "cached_pulls": self._cache.pull_ids}
        reply = await self._server.heartbeat(self._identity.model_copy(update=said))
        self._cache.keep_only(reply.open_pulls)
        for job_id, told in news.items():
            self._assignments[job_id].told = told
        for job_id in self._assignments.keys() - {job.id for job in reply.jobs}:
            self._remove(job_id)
        for job in reply.jobs:
            self._keep(job)
        listed = await self._server.replays(self._replay_request) if reply.has_replays else []
        self._keep_replays(listed)

    def _keep_replays(self, listed: list[RunnerReplay]) -> None:
        for run_id in self._replays.keys() - {each.id for each in listed}:
            replay, task = self._replays.pop(run_id)
            task.cancel()
            self._in_background(
                self._clean_up(f"Replay {run_id}", task, replay, replay.environment)
            )
        for given in listed:
            if given.id not in self._replays:
                logger.info("Replay %s: starting.", given.id)
                replay = ReplayJob(self._engine, given, self._directory)
                self._replays[given.id] = replay, asyncio.create_task(self._play(replay))

    async def _play(self, replay: ReplayJob) -> None:
        run_id, runner_id = replay.given.id, self._identity.runner_id
        source = f"replays/{run_id}/source?runner_id={runner_id}"
        outcome = await replay.play(self._browser, partial(self._start, source=source))
        logger.info("Replay %s: %s.", run_id, outcome.result)
        while True:
            try:
                await self._server.report_replay(run_id, runner_id, outcome)
            except JobFailed as error:
                outcome = RunOutcome.not_played(str(error))
            except ServerUnavailable:
                pass
            else:
                self._changed.set()
                return
            await asyncio.sleep(HEARTBEAT_SECONDS)

    def _keep(self, job: RunnerJob) -> None:
        if assignment := self._assignments.get(job.id):
            assignment.job = job
            if assignment.target:
                self._proxy.add(job, assignment.target)
            return
        logger.info("Job %s: building %s.", job.id, job.sha[:7])
        assignment = _Assignment(job, ContainedEnvironment(self._engine, job, self._directory))
        assignment.task = asyncio.create_task(self._work_on(assignment))
        self._assignments[job.id] = assignment

    async def _work_on(self, assignment: _Assignment) -> None:
        environment, job_id = assignment.environment, assignment.job.id
        try:
            source = f"jobs/{job_id}/source?runner_id={self._identity.runner_id}"
            await self._start(environment, source)
            self._cache.supersede(environment)
            if environment.socket:
                assignment.target = Upstream(environment.socket)
            elif environment.folder:
                is_app = bool(assignment.job.recipe.build)
                assignment.target = StaticFiles(environment.folder, is_app=is_app)
            if assignment.target:
                self._proxy.add(assignment.job, assignment.target)
            self._report(assignment, RunnerJobState.READY)
            await environment.watch()
        except JobFailed as error:
            environment.log.say(str(error))
        except Exception as error:
            # Such as a full disk. One job's fault must not end the others.
            logger.exception("Job %s met a fault of the runner.", job_id)
            environment.log.say(f"The runner failed ({type(error).__name__}). Its log says more.")
        assignment.target = None
        self._proxy.remove(job_id)
        self._report(assignment, RunnerJobState.FAILED)
        with suppress(JobFailed):
            await environment.stop()

    async def _start(self, environment: ContainedEnvironment, source: str) -> None:
        archive = self._directory / f"{secrets.token_hex(8)}.tar.gz"
        try:
            while True:
                with suppress(ServerUnavailable):
                    await self._server.download(source, archive)
                    break
                await asyncio.sleep(HEARTBEAT_SECONDS)
            async with self._images:
                pass
            await environment.start(archive)
        finally:
            archive.unlink(missing_ok=True)

    def _report(self, assignment: _Assignment, state: RunnerJobState) -> None:
        logger.info("Job %s: %s.", assignment.job.id, state)
        assignment.state = state
        self._changed.set()

    def _remove_idle(self) -> None:
        for job_id in list(self._assignments):
            if self._proxy.idle_seconds(job_id) > ABANDONED_SECONDS:
                self._remove(job_id)

    def _remove(self, job_id: int) -> None:
        assignment = self._assignments.pop(job_id)
        assignment.task.cancel()
        self._proxy.remove(job_id)
        environment = assignment.environment
        self._cache.add(environment)
        self._in_background(
            self._clean_up(f"Job {job_id}", assignment.task, environment, environment)
        )

    def _in_background(self, clean_up: Coroutine[None, None, None]) -> None:
        removal = asyncio.create_task(clean_up)
        self._removals.add(removal)
        removal.add_done_callback(self._removals.discard)

    async def _clean_up(
        self,
        name: str,
        task: asyncio.Task[None],
        work: ContainedEnvironment | ReplayJob,
        built: ContainedEnvironment | None,
    ) -> None:
        await asyncio.wait([task])
        # The engine may be restarting. What is still there at exit goes at the next start.
        while True:
            try:
                await work.stop()
                logger.info("%s: removed.", name)
                if built:
                    await self._remove_images(built)
                return
            except (JobFailed, OSError) as error:
                logger.warning("%s could not be removed: %s", name, error)
                if await self._stops_within(30):
                    return

    async def _remove_images(self, ended: ContainedEnvironment) -> None:
        images, wait = ended.images, CACHE_SECONDS
        while not await self._stops_within(wait):
            wait = HEARTBEAT_SECONDS
            if ended in self._cache:
                continue
            async with self._images:
                peers = {
                    environment: is_building
                    for environment, is_building in self._environments()
                    if environment.images.scope_label == images.scope_label
                }
                if not any(peers.values()):
                    unshared = set(images.tags).difference(*(each.images.tags for each in peers))
                    # A Dockerfile's earlier stages have no tag, and the next push wants them.
                    await self._engine.remove_images(
                        images.scope_label, only=unshared, spare_hours=24 if peers else 0
                    )
                    return

    def _environments(self) -> Iterator[tuple[ContainedEnvironment, bool]]:
        """Each with whether it is being built."""
        for cached in self._cache:
            yield cached, False
        for each in self._assignments.values():
            yield each.environment, each.state is RunnerJobState.BUILDING
        for replay, _ in self._replays.values():
            if replay.environment:
                yield replay.environment, replay.is_building

    async def _stops_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)
        return self._stopping.is_set()

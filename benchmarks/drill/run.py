"""One drill, from set-up to the oracle's findings."""

import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.drill import plan, stored
from benchmarks.drill.forge_faults import Courier, FaultyForge
from benchmarks.drill.ledger import Ledger
from benchmarks.drill.oracle import Oracle
from benchmarks.drill.outages import Outages
from benchmarks.drill.pace import Pace
from benchmarks.drill.people import People
from benchmarks.drill.servers import Servers, copy_logs
from benchmarks.drill.story import Story
from tests.forges.fake import FakeDriver, FakeForge
from tests.forges.gitea_layer import GiteaLayer

STORIES_AT_ONCE = 200
LAST_BACKLOG = 20
# The last poll's work is over once the forge has had no call for this long.
QUIET_SECONDS = 5
LONGEST_WORK_SECONDS = 30


class Drill:
    def __init__(self, options, mode):
        self.options, self.mode = options, mode
        self.ledger, self.stopping = Ledger(), threading.Event()
        self.pace = Pace(self.stopping)
        self.checks, self.breaches = {}, []

    def run(self):
        """Fills `checks` with lines to print, and `breaches` with what went wrong."""
        with ExitStack() as cleanup:
            self._set_up(cleanup)
            threads = cleanup.enter_context(ThreadPoolExecutor(STORIES_AT_ONCE + 2))
            cleanup.callback(self.stopping.set)
            helpers = [
                threads.submit(self._courier.run, self.stopping),
                threads.submit(self.pace.watch, self._servers),
            ]
            list(threads.map(self.people.sign_in, (*plan.REVIEWERS, plan.REQUESTER, plan.LEAD)))
            self._play(threads)
            recovered_at = time.time()
            self._await_sweep(recovered_at)
            swept_at = time.time()
            self.stopping.set()
            for helper in helpers:
                helper.result()
            self._verify(recovered_at, swept_at)

    def _set_up(self, cleanup):
        options = self.options
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="drill-")))
        if options.logs:
            cleanup.callback(copy_logs, directory, options.logs / self.mode)
        fake = FakeForge(GiteaLayer)
        cleanup.callback(fake.stop)
        self.forge = FakeDriver(fake)
        self.forge.require_gate()
        self._faults = FaultyForge(fake, self.ledger, options.seed)
        cleanup.callback(self._faults.heal)
        self._servers = Servers(directory, options.poll_seconds, on_postgres=self.mode == "celery")
        cleanup.callback(self._servers.stop)
        url, secret, token = self._servers.set_up(self.forge)
        self._servers.start_missing()
        self._courier = Courier(self.forge, self.ledger, options.seed, url=url, secret=secret)
        self.people = People(self._servers, self.ledger, self.stopping, ci_token=token)
        cleanup.callback(self.people.close)

    def _play(self, threads):
        seed, events, kills = self.options.seed, self.options.events, self.options.kills
        outages = Outages(
            self._servers, self._faults, self.ledger, seed, events=events, kills=kills
        )
        self._faults.is_faulty = True
        playing = {
            threads.submit(Story(self, steps, f"{seed}_{index}").play)
            for index, steps in enumerate(
                plan.stories(seed, events=events, pulls=self.options.pulls)
            )
        }
        while playing:
            outages.strike_if_due()
            for story in [each for each in playing if each.done()]:
                story.result()
                playing.remove(story)
            time.sleep(0.05)
        # Recovery is then timed on what the faults left, not on how far behind the machine was.
        self.pace.await_backlog(LAST_BACKLOG)
        outages.finish()

    def _await_sweep(self, recovered_at):
        """One polling cycle, and then only for as long as work is visibly being done."""
        cycle_ends_at = recovered_at + self.options.poll_seconds
        time.sleep(self.options.poll_seconds)
        due = Oracle(self.ledger, stored.read(self._servers)).due()
        while self._wrong(due, time.time()) and time.time() < cycle_ends_at + LONGEST_WORK_SECONDS:
            if time.time() > max(cycle_ends_at, self._faults.last_call_at) + QUIET_SECONDS:
                break
            time.sleep(0.1)

    def _wrong(self, due, at):
        writes = [each for each in list(self.ledger.writes) if each.was_applied and each.at <= at]
        shown = {write.sha: write.state for write in writes}
        return {sha: shown.get(sha, "nothing") for sha in due if shown.get(sha) != due[sha]}

    def _verify(self, recovered_at, swept_at):
        ledger = self.ledger
        oracle = Oracle(ledger, stored.read(self._servers))
        lost, unearned, due = oracle.lost(), oracle.unearned(), oracle.due()
        wrong = self._wrong(due, swept_at)
        for act in ledger.acts:
            if act.is_acknowledged:
                ledger.count("Acknowledged", act.kind)
        for _ in ledger.acknowledged_webhooks:
            ledger.count("Acknowledged", "webhook")
        later = [recovered_at, *(each.at for each in ledger.writes if each.at > recovered_at)]
        last_wrong = max((n for n, at in enumerate(later) if self._wrong(due, at)), default=-1)
        is_settled = not wrong and last_wrong + 1 < len(later)
        self.checks = {
            "Acknowledged but lost": len(lost),
            "Statuses sent": len(ledger.writes),
            "Successes sent": sum(write.state == "success" for write in ledger.writes),
            "Successes overtaken in flight": len(oracle.unearned(in_flight=0)) - len(unearned),
            "Successes not earned": len(unearned),
            "Open commits": len(due),
            "Statuses wrong at recovery": len(self._wrong(due, recovered_at)),
            "Statuses wrong a sweep later": len(wrong),
            "Seconds from recovery until all were right": (
                f"{later[last_wrong + 1] - recovered_at:.1f}" if is_settled else "never"
            ),
        }
        self.breaches = [
            *(f"Lost: {each}" for each in lost),
            *(f"Success not earned: {self._name(write.sha)}" for write in unearned),
            *(f"{self._name(sha)} shows {shown}, not {due[sha]}" for sha, shown in wrong.items()),
            *(f"{role} ended by itself" for role in self._servers.ended_by_themselves()),
        ]

    def _name(self, sha):
        numbers = sorted({place.number for place in self.ledger.changes if place.sha == sha})
        return f"{sha[:8]} ({', '.join(f'#{number}' for number in numbers)})"

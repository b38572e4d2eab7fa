"""One drill, from set-up to the oracle's findings."""

import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks.drill import plan, recipes, stored
from benchmarks.drill.admin import Admin
from benchmarks.drill.forge_faults import Courier, FaultyForge
from benchmarks.drill.job_oracle import JobOracle, never_run
from benchmarks.drill.ledger import Ledger
from benchmarks.drill.oracle import Oracle
from benchmarks.drill.outages import Outages
from benchmarks.drill.pace import Pace
from benchmarks.drill.people import People
from benchmarks.drill.recipes import RecipeStory
from benchmarks.drill.runner import StandInRunner
from benchmarks.drill.second_checkers import SecondCheckers
from benchmarks.drill.servers import Servers, copy_logs
from benchmarks.drill.story import Story
from tests.accounts.posting_forge import PostingForge
from tests.forges.fake import FakeDriver, FakeForge
from tests.forges.gitea_layer import GiteaLayer

STORIES_AT_ONCE = 200
OTHER_THREADS = plan.MAX_RECIPE_PULLS + 6
LAST_BACKLOG = 20
# The last poll's work is over once the forge has had no call for this long.
QUIET_SECONDS = 5
LONGEST_WORK_SECONDS = 30
# ReviewHub gives a write that may yet land two minutes before it sends it again.
LONGEST_RETRY_SECONDS = 180


class Repository(NamedTuple):
    forge: FakeDriver
    ledger: Ledger
    people: People
    courier: Courier


class Drill:
    def __init__(self, options, mode):
        self.options, self.mode = options, mode
        self.ledger, self._recipe_ledger = Ledger(), Ledger()
        self.stopping, self._played = threading.Event(), threading.Event()
        self.pace = Pace(self.stopping)
        self.checks, self.breaches = {}, []

    def run(self):
        """Fills `checks` with lines to print, and `breaches` with what went wrong."""
        with ExitStack() as cleanup:
            self._set_up(cleanup)
            threads = cleanup.enter_context(ThreadPoolExecutor(STORIES_AT_ONCE + OTHER_THREADS))
            cleanup.callback(self.stopping.set)
            list(threads.map(self.people.sign_in, plan.PEOPLE))
            self._admin.set_up()
            second_checkers = SecondCheckers(self._servers, self._repositories, self._played)
            helpers = [
                *(threads.submit(each.courier.run, self.stopping) for each in self._repositories),
                threads.submit(self.pace.watch, self._servers),
                threads.submit(second_checkers.run, self.stopping),
                threads.submit(StandInRunner(self._second).run, self.stopping),
            ]
            self._play(threads)
            recovered_at = time.time()
            self._await_sweep(recovered_at)
            swept_at = time.time()
            checks, breaches = self._await_jobs()
            self.stopping.set()
            for helper in helpers:
                helper.result()
            self._verify(recovered_at, swept_at)
            self.checks |= checks
            self.breaches += breaches

    def counts(self):
        with_recipe = self._recipe_ledger.counts.items()
        return self.ledger.counts | {f"{group}, with a recipe": each for group, each in with_recipe}

    def _set_up(self, cleanup):
        options = self.options
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="drill-")))
        if options.logs:
            cleanup.callback(copy_logs, directory, options.logs / self.mode)
        fake = FakeForge(GiteaLayer)
        cleanup.callback(fake.stop)
        ledgers = {FakeDriver(fake): self.ledger, FakeDriver(fake): self._recipe_ledger}
        for forge in ledgers:
            forge.require_gate()
            forge.add_branch("main", {"CODEOWNERS": plan.CODE_OWNERS})
        oauth = PostingForge(forge, plan.REVIEWERS[0])
        by_path = {forge.path: ledger for forge, ledger in ledgers.items()}
        self._faults = FaultyForge(fake, by_path, options.seed, kills=options.kills)
        cleanup.callback(self._faults.heal)
        self._servers = Servers(directory, options.poll_seconds, on_postgres=self.mode == "celery")
        cleanup.callback(self._servers.stop)
        tokens = self._servers.set_up(requester_login=FakeDriver.author)
        stored.note_runs(self._servers)
        hooks = self._servers.connect(*ledgers)
        self._servers.start_missing()
        self.people = People(self._servers, self.ledger, self.stopping, tokens=tokens)
        cleanup.callback(self.people.close)
        self._repositories = self._first, self._second = [
            Repository(
                forge,
                ledger,
                self.people.writing_in(ledger),
                Courier(forge, ledger, options.seed, url=url, secret=secret),
            )
            for (forge, ledger), (url, secret) in zip(ledgers.items(), hooks, strict=True)
        ]
        recipe_id = stored.repository_id(self._servers, self._second.forge.path)
        self._admin = Admin(self, repository_id=recipe_id, host=oauth.host)

    def _play(self, threads):
        seed, events, kills = self.options.seed, self.options.events, self.options.kills
        outages = Outages(
            self._servers, self._faults, self.ledger, seed, events=events, kills=kills
        )
        self._faults.is_faulty = True
        pulls = self.options.pulls
        stories = [
            self._admin,
            *(
                RecipeStory(self, self._second, steps, f"recipe{index}")
                for index, steps in enumerate(plan.recipe_stories(pulls=pulls))
            ),
            *(
                Story(self, self._first, steps, f"{seed}_{index}")
                for index, steps in enumerate(plan.stories(seed, events=events, pulls=pulls))
            ),
        ]
        playing = {threads.submit(story.play) for story in stories}
        while playing:
            outages.strike_if_due()
            for story in [each for each in playing if each.done()]:
                story.result()
                playing.remove(story)
            time.sleep(0.05)
        self._played.set()
        # Recovery is then timed on what the faults left, not on how far behind the machine was.
        self.pace.await_backlog(LAST_BACKLOG)
        outages.finish()

    def _await_sweep(self, recovered_at):
        """One polling cycle, and then only for as long as work is visibly being done."""
        cycle_ends_at = recovered_at + self.options.poll_seconds
        time.sleep(self.options.poll_seconds)
        due = _due(self._oracles())
        while self._wrong(due, time.time()) and time.time() < cycle_ends_at + LONGEST_WORK_SECONDS:
            if time.time() > max(cycle_ends_at, self._faults.last_call_at) + QUIET_SECONDS:
                break
            time.sleep(0.1)

    def _await_jobs(self):
        """Lines to print and breaches, once the other jobs are done or patience has run out."""
        deadline = time.time() + LONGEST_RETRY_SECONDS
        ledgers = {each.forge.path: each.ledger for each in self._repositories}
        while True:
            jobs = JobOracle(ledgers, self._recipe_ledger, stored.work(self._servers))
            if not jobs.unfinished() or time.time() > deadline:
                break
            time.sleep(1)
        comments, issues = recipes.posted(self._second.forge)
        runs = self.ledger.counts["Jobs run"] = stored.runs(self._servers)
        unserved = recipes.unserved(self._second, self.pace)
        breaches = [*jobs.unfinished(), *jobs.not_once(comments, issues), *never_run(runs)]
        return jobs.counts(), breaches + unserved

    def _oracles(self):
        return [
            Oracle(each.ledger, stored.read(self._servers, each.forge.path))
            for each in self._repositories
        ]

    def _writes(self):
        return [write for each in self._repositories for write in list(each.ledger.writes)]

    def _wrong(self, due, at):
        writes = [each for each in self._writes() if each.was_applied and each.at <= at]
        shown = {write.sha: write.state for write in writes}
        return {sha: shown.get(sha, "nothing") for sha in due if shown.get(sha) != due[sha]}

    def _verify(self, recovered_at, swept_at):
        oracles, writes = self._oracles(), self._writes()
        lost = [each for oracle in oracles for each in oracle.lost()]
        unearned = [each for oracle in oracles for each in oracle.unearned()]
        overtaken = sum(len(oracle.unearned(in_flight=0)) for oracle in oracles) - len(unearned)
        due = _due(oracles)
        wrong = self._wrong(due, swept_at)
        for ledger in (self.ledger, self._recipe_ledger):
            for act in ledger.acts:
                if act.is_acknowledged:
                    ledger.count("Acknowledged", act.kind)
            for _ in ledger.acknowledged_webhooks:
                ledger.count("Acknowledged", "webhook")
        later = [recovered_at, *sorted(each.at for each in writes if each.at > recovered_at)]
        last_wrong = max((n for n, at in enumerate(later) if self._wrong(due, at)), default=-1)
        is_settled = not wrong and last_wrong + 1 < len(later)
        self.checks = {
            "Acknowledged but lost": len(lost),
            "Statuses sent": len(writes),
            "Successes sent": sum(write.state == "success" for write in writes),
            "Successes overtaken in flight": overtaken,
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
        pulls = {
            f"{each.forge.path}#{place.number}"
            for each in self._repositories
            for place in each.ledger.changes
            if place.sha == sha
        }
        return f"{sha[:8]} ({', '.join(sorted(pulls))})"


def _due(oracles):
    return {sha: state for oracle in oracles for sha, state in oracle.due().items()}

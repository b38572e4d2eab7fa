"""Takes the measures that were asked for, and collects them for the tables."""

import sys
from collections import defaultdict
from contextlib import closing

from benchmarks.speed import (
    environments,
    footprint,
    history,
    on_a_forge,
    pages,
    sample,
    slow_clients,
    tables,
)
from benchmarks.speed.browser import Browser
from benchmarks.speed.hub import DATABASES, private_hub
from benchmarks.speed.tables import marked

_SERVED = (*pages.ROWS, "weight", "budget", "sign-off", "memory", "slow-clients")
_WITHOUT_SAMPLE = ("workers", "history", "environments")
MEASURES = (*_SERVED, "scoring", *_WITHOUT_SAMPLE)


class Benchmark:
    def __init__(self, options):
        self._options, self._wanted = options, set(options.measure)
        self._others = defaultdict(dict)

    def tables(self):
        """Yields each as soon as it is whole."""
        by_size = {}
        for pulls in self._options.size if self._wanted - set(_WITHOUT_SAMPLE) else ():
            medians = {each: self._on_sample(each, pulls) for each in self._options.database}
            if self._wanted.intersection(pages.ROWS):
                by_size[pulls] = medians
                yield tables.ratios(pulls, medians)
                if fewer := by_size.get(pulls / 10):
                    yield tables.growth(pulls, fewer, medians)
        if "workers" in self._wanted and "postgresql" in self._options.database:
            print("Measuring Celery's workers", file=sys.stderr)
            for name, beside_serve in (("workers", False), ("workers-and-serve", True)):
                one, two = (
                    on_a_forge.backlog_seconds(count, beside_serve=beside_serve) for count in (1, 2)
                )
                words = f"{one / two:.2f}× ({one:.1f} s, {two:.1f} s)"
                self._others[name, 0]["postgresql"] = marked(words, one / two >= 1.7)
        if self._others:
            yield tables.others(self._others)
        if "history" in self._wanted:
            print("Measuring `reviewhub history`", file=sys.stderr)
            yield tables.history(*history.measure())
        if "environments" in self._wanted:
            print("Measuring a runner", file=sys.stderr)
            yield tables.environments(*environments.measure())

    def _on_sample(self, database, pulls):
        medians, found = {}, {}
        with private_hub(database) as hub:
            sample.install(hub, pulls=pulls, keep=self._options.keep)
            print(f"Measuring {pulls:,} pulls on {DATABASES[database]}", file=sys.stderr)
            hook = hub.inside("prepare")
            if self._wanted.intersection(_SERVED):
                server = hub.serve_sample()
                hub.settle()
                with closing(Browser(hub)) as browser:
                    medians = self._time_pages(hub, browser, hook)
                    found = dict(self._after_the_load(hub, browser, server, hook))
                hub.stop_processes()
            if "scoring" in self._wanted:
                scored = hub.inside("score_again")
                words = f"{scored['pulls']:,} in {scored['seconds']:.1f} s"
                found["scoring"] = marked(words, scored["seconds"] / scored["pulls"] < 60 / 10_000)
        for measure, words in found.items():
            self._others[measure, pulls][database] = words
        return medians

    def _time_pages(self, hub, browser, hook):
        needs_load = "memory" in self._wanted and not hub.postgres
        rows = [row for row in pages.ROWS if row in self._wanted]
        if not rows and needs_load:
            rows = pages.ROWS
        return pages.Pages(hub, browser, hook).medians(rows, self._options.rounds) if rows else {}

    def _after_the_load(self, hub, browser, server, hook):
        if "weight" in self._wanted:
            kilobytes = footprint.queue_kilobytes(browser)
            yield "weight", marked(f"{kilobytes:.0f} KB", kilobytes < 100)
        if "sign-off" in self._wanted:
            with on_a_forge.connected_forge(hub) as (forge, deliver):
                usual, longest = on_a_forge.sign_off_seconds(hub, browser, forge, deliver)
            yield "sign-off", marked(f"{usual:.2f} s (longest {longest:.2f} s)", usual < 1)
        if "memory" in self._wanted and not hub.postgres and sys.platform == "linux":
            shared_once, summed = footprint.megabytes(server.pid)
            yield "memory", marked(f"{shared_once:.0f} MB (RSS {summed:.0f} MB)", shared_once < 300)
        if "budget" in self._wanted:
            seconds = pages.Pages(hub, browser, hook).medians(["budget"], rounds=5)["budget"]
            yield "budget", f"{seconds:.1f} s"
        if "slow-clients" in self._wanted:
            timed = pages.Pages(hub, browser, hook)
            ratio, name = slow_clients.worst_ratio(hub, browser, timed, self._options.rounds)
            yield "slow-clients", marked(f"{ratio:.2f}× (`{name}`)", ratio <= 3)

"""Times the pages and their baselines, in shuffled rounds, and checks every answer."""

import html
import re
from collections import defaultdict
from itertools import cycle
from random import Random
from statistics import median
from typing import NamedTuple

from benchmarks.speed import webhook

ROWS = ("queue", "pull", "report", "report_catches", "report_time", "report_misses", "webhook")
BASELINES = ("ping", "admin")
PAGE_ROWS = 50
WARM_UP_ROUNDS = 3

_OPEN_PULLS = """
    SELECT p.id, p.number, p.title, p.head_sha, r.external_id, r.path
    FROM reviewhub_pull p JOIN reviewhub_repository r ON r.id = p.repository_id
    WHERE p.state = 'open' ORDER BY p.id
"""


class OpenPull(NamedTuple):
    id: int
    number: int
    title: str
    sha: str
    repository_id: int
    path: str


class Pages:
    """Each row's method makes one request and returns its answer."""

    def __init__(self, hub, browser, hook):
        self._hub, self._browser, self._hook = hub, browser, hook
        self._dice = Random(1)
        pulls = [OpenPull(*row) for row in hub.rows(_OPEN_PULLS)]
        self._dice.shuffle(pulls)
        self._pulls = cycle(pulls)
        # Only a sample far below the usual size cannot fill a page.
        self._fewest_rows = PAGE_ROWS if len(pulls) >= 2 * PAGE_ROWS else 1

    def medians(self, rows, rounds):
        """Seconds by row, with the baselines among them."""
        times, names = defaultdict(list), [*BASELINES, *rows]
        for _ in range(WARM_UP_ROUNDS + rounds):
            self._dice.shuffle(names)
            for name in names:
                # Or /ping would pay for the last request's work, and for waking an idle server.
                self._hub.settle()
                self.ping()
                times[name].append(getattr(self, name)().seconds)
        self._hub.settle()
        self._hub.check_no_job_failed()
        return {name: median(each[WARM_UP_ROUNDS:]) for name, each in times.items()}

    def ping(self):
        return self._browser.get("/ping", status=204)

    def queue(self):
        answer = self._browser.get("/")
        self._check_rows("queue", set(re.findall(r'id="pull-(\d+)"', answer.text)))
        return answer

    def admin(self):
        answer = self._browser.get("/stock-admin/reviewhub/pull/?state__exact=open")
        self._check_rows("admin", re.findall(r'class="field-title"', answer.text))
        return answer

    def pull(self):
        pull = next(self._pulls)
        answer = self._browser.get(f"/pulls/{pull.id}/")
        is_whole = 'name="revision"' in answer.text and "</html>" in answer.text
        assert is_whole, f"The page of pull {pull.id} has no form"
        assert pull.title in html.unescape(answer.text), f"Pull {pull.id} lacks its title"
        return answer

    def report(self):
        answer = self._report_tab("", "trend")
        assert 'id="latest-catches"' in answer.text, "The report lacks its latest catches"
        return answer

    def report_catches(self):
        return self._report_tab("catches/", "catch-rate", "kinds")

    def report_time(self):
        return self._report_tab("time/", "open-rate", "minutes", "backlog")

    def report_misses(self):
        return self._report_tab("misses/", "ranking")

    def budget(self):
        return self._report_tab("budget/", "budget-curve")

    def webhook(self):
        guid, headers, body = webhook.delivery(next(self._pulls), self._hook["secret"])
        answer = self._browser.deliver(self._hook["address"], headers, body)
        stored = self._hub.rows("SELECT payload FROM reviewhub_delivery WHERE guid = ?", guid)
        assert stored == [(body.decode(),)], "A webhook was acknowledged before it was stored"
        return answer

    def _report_tab(self, path, *charts):
        answer = self._browser.get(f"/reports/{path}?weeks=12")
        for chart in charts:
            section = answer.text.partition(f'id="{chart}"')[2].partition("</section>")[0]
            assert "<svg" in section, f"The report has not drawn {chart}"
        return answer

    def _check_rows(self, name, rows):
        assert self._fewest_rows <= len(rows) <= PAGE_ROWS, f"The {name} has {len(rows)} rows"

"""How often each rule fired, and how often those pulls had a bug."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.domain.statistics import Rate
from reviewhub.models import Pull
from reviewhub.policy.queries.bugs import had_a_bug

SPAN = timedelta(days=180)
# Reasons are JSON, which the two databases search differently, so they are counted here.
MOST_PULLS = 10_000


@dataclass(frozen=True, slots=True)
class RuleRecord:
    had_bug: Rate

    @property
    def fired(self) -> int:
        return self.had_bug.of


def by_rule() -> Mapping[str, RuleRecord]:
    """Over the newest pulls opened in the span. Indexing by any other name gives a blank record."""
    pulls = Pull.objects.filter(opened_at__gte=clock.now() - SPAN).order_by("-opened_at")
    rows = pulls.annotate(had_bug=had_a_bug()).values_list("reasons", "had_bug")[:MOST_PULLS]
    fired: Counter[str] = Counter()
    buggy: Counter[str] = Counter()
    for reasons, had_bug in rows.iterator():
        names = {reason["rule"] for reason in reasons if reason.get("rule")}
        fired.update(names)
        if had_bug:
            buggy.update(names)
    records = {name: RuleRecord(Rate(buggy[name], count)) for name, count in fired.items()}
    return defaultdict(lambda: RuleRecord(Rate(0, 0)), records)

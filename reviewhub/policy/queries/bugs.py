"""Which findings and escapes count as bugs, and how often each rule's pulls had one."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import Suite
from reviewhub.escapes.domain.escapes import EscapeState
from reviewhub.models import Escape, Finding, Pull
from reviewhub.reports.domain.statistics import Rate
from reviewhub.reviews.domain.findings import FindingState, Severity

# The commit's suite as it stands now, since it may end after the finding or the check.
ON_GREEN = Q(revision__commit__suite=Suite.GREEN)
SPAN = timedelta(days=180)
# Reasons are JSON, which the two databases search differently, so they are counted here.
MAX_PULLS = 10_000


def standing_bugs() -> QuerySet[Finding]:
    """Blockers and bugs that were not dismissed."""
    serious = Finding.objects.filter(severity__in=[Severity.BLOCKER, Severity.BUG])
    return serious.exclude(state=FindingState.DISMISSED)


def confirmed_escapes() -> QuerySet[Escape]:
    return Escape.objects.filter(state=EscapeState.CONFIRMED)


def had_a_bug() -> Q:
    """For a query of pulls: one was found before the merge, or after it."""
    found_before = Exists(standing_bugs().filter(pull=OuterRef("pk")))
    return Q(found_before) | Q(Exists(confirmed_escapes().filter(pull=OuterRef("pk"))))


@dataclass(frozen=True, slots=True)
class RuleRecord:
    had_bug: Rate

    @property
    def fired(self) -> int:
        return self.had_bug.of


def by_rule() -> Mapping[str, RuleRecord]:
    """Covers the newest pulls opened in the span. An unknown rule name gives an empty record."""
    pulls = Pull.objects.filter(opened_at__gte=clock.now() - SPAN).order_by("-opened_at")
    rows = pulls.annotate(had_bug=had_a_bug()).values_list("reasons", "had_bug")[:MAX_PULLS]
    fired: Counter[str] = Counter()
    buggy: Counter[str] = Counter()
    for reasons, had_bug in rows.iterator():
        names = {reason["rule"] for reason in reasons if reason.get("rule")}
        fired.update(names)
        if had_bug:
            buggy.update(names)
    records = {name: RuleRecord(Rate(buggy[name], count)) for name, count in fired.items()}
    return defaultdict(lambda: RuleRecord(Rate(0, 0)), records)

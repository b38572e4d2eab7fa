"""Bugs that the sample team found after a merge."""

from dataclasses import replace
from datetime import datetime, timedelta

from reviewhub.config import clock
from reviewhub.core.actions import outbox
from reviewhub.core.domain.changed_lines import ChangedLine
from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.demo.past_work import TOPICS
from reviewhub.demo.team import SampleTeam
from reviewhub.escapes.actions import escapes
from reviewhub.escapes.domain.escapes import EscapeSource
from reviewhub.escapes.domain.tracing import TRACED_FOR
from reviewhub.escapes.queries.escapes import today
from reviewhub.gate.domain.stages import Outcome
from reviewhub.models import Pull, RevisionLines
from reviewhub.reviews.domain.findings import Severity

# How the pull was reviewed, about how many days ago it merged, and how many days the bug then hid.
_CONFIRMED = (
    (Outcome.UNVISITED, 140, 5, Severity.BUG),
    (Outcome.BYPASSED, 110, 2, Severity.BLOCKER),
    (Outcome.NOT_REQUIRED, 70, 12, Severity.BUG),
    (Outcome.VISITED, 60, 19, Severity.BUG),
    (Outcome.UNVISITED, 50, 3, Severity.BLOCKER),
    (Outcome.BYPASSED, 45, 8, Severity.BUG),
)
# A reviewer records these, so they wait for a lead.
_SUGGESTED = ((Outcome.UNVISITED, 15, 6, Severity.BUG), (Outcome.VISITED, 10, 4, Severity.BUG))
_SYMPTOMS = {
    "basket": "The basket's total lags one change behind",
    "vouchers": "Two vouchers together make the total negative",
    "checkout": "A double click places the order twice",
    "invoices": "Invoices in euros show a dollar sign",
    "login": "An address with a capital letter cannot sign in",
    "wishes": "Sold-out items vanish from wish lists",
    "orders": "Orders placed near midnight show the wrong day",
    "products": "A product with no picture has a blank page",
    "stock": "Reserved items are counted as in stock",
    "picking": "Split orders are picked twice",
    "labels": "Accents are missing from printed labels",
    "returns": "A partial return refunds the whole order",
    "prices": "Prices over 999 are imported without their thousands",
    "sales": "Refunds are exported as sales",
}
# By the words of a fix's title: the line that it replaced, and with what.
_FIXES = {
    "rounding": (
        "    return int(amount * rate * 100) / 100",
        "    return (amount * rate).quantize(CENT, ROUND_HALF_UP)",
    ),
    "time zones": (
        "    day = order.placed_at.date()",
        "    day = order.placed_at.astimezone(shop.zone).date()",
    ),
}


def play(team: SampleTeam, *, now: datetime) -> None:
    titles: set[str] = set()
    for script, actor in ((_CONFIRMED, team.lead), (_SUGGESTED, team.reviewers[1])):
        for outcome, days_ago, days_hidden, severity in script:
            merged_at, pull = _merge_nearest(now - timedelta(days=days_ago), outcome, titles)
            titles.add(title := _symptom(pull))
            with clock.fixed_at(min(merged_at + timedelta(days=days_hidden), now)):
                escapes.record(
                    pull=pull,
                    title=title,
                    found_on=today(),
                    severity=severity,
                    source=EscapeSource.BROWSER,
                    actor=actor,
                )
    _trace_a_fix()


def _trace_a_fix() -> None:
    """Gives the latest fix that can have one a line to replace, and has it traced."""
    merged = Pull.objects.filter(state=PullState.MERGED).order_by("-ended_at")
    for fix in merged.filter(title__startswith="Fix "):
        file = fix.current.file_changes[0]
        earlier = merged.filter(ended_at__range=(fix.opened_at - TRACED_FOR, fix.opened_at))
        alike = earlier.filter(revision__files__0__path=file.path, escapes=None)
        if cause := alike.exclude(agent="").first():
            wrong, right = next(lines for words, lines in _FIXES.items() if words in fix.title)
            _store(cause, file, ChangedLine(True, 12, wrong))
            _store(fix, file, ChangedLine(False, 12, wrong), ChangedLine(True, 12, right))
            outbox.enqueue(outbox.Job.TRACE_FIX, fix.pk, repository_id=fix.repository_id)
            return


def _store(pull: Pull, file: FileChange, *lines: ChangedLine) -> None:
    compressed = RevisionLines.compress([replace(file, lines=lines)])
    RevisionLines.objects.filter(revision=pull.current).update(compressed=compressed)


def _merge_nearest(moment: datetime, outcome: Outcome, told: set[str]) -> tuple[datetime, Pull]:
    alike = Pull.objects.filter(state=PullState.MERGED, outcome=outcome).exclude(agent="")
    merges = [
        (pull.ended_at, pull)
        for pull in alike.filter(escapes=None).select_related("revision")
        if pull.ended_at and not pull.current.file_changes[0].path.startswith("docs/")
    ]
    return min(merges, key=lambda merge: (_symptom(merge[1]) in told, abs(merge[0] - moment)))


def _symptom(pull: Pull) -> str:
    topic = next(topic for topic in TOPICS if topic.name in pull.title)
    if pull.current.file_changes[0].path.startswith("config/"):
        return f"Requests for {topic.name} hang until the time-out"
    return _SYMPTOMS[topic.module]

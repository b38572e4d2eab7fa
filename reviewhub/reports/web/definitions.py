"""The title and columns of each list behind a number."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from reviewhub.core.domain.tiers import LOCAL_RUNS, Grade
from reviewhub.gate.domain.stages import Outcome
from reviewhub.reports.domain.figures import (
    COUNTED_LATER,
    ESCAPE_DAYS,
    HASTY_SECONDS,
    Caught,
    Figure,
)
from reviewhub.reports.domain.hidden_bugs import DRAWN, UNCHECKED
from reviewhub.reports.domain.report import CAUGHT, OPENED_GRADES
from reviewhub.reports.queries.rows import Merged, Selection
from reviewhub.reports.web import labels


@dataclass(frozen=True, slots=True)
class Unit:
    name: str
    # How much of an entry's value makes one.
    size: int = 1


@dataclass(frozen=True, slots=True)
class Definition:
    heading: str
    meaning: str
    # The headings of the columns that a list has beyond the pull's own.
    part: str = ""
    part_names: Mapping[str, str] = field(default_factory=dict)
    unit: Unit | None = None
    detail: str = ""
    person: str = "Reviewer"


_SCORE = Unit("Risk score")
_REVIEWED = "How it was reviewed"
_CATCH = (
    "A catch is a blocker or bug, not dismissed, raised on a revision whose suite ended green. It "
    "is confirmed once fixed or accepted, or if it is a blocker and its pull was closed unmerged."
)


def _catches(part: str, names: Mapping[str, str]) -> Definition:
    return Definition("Catches", _CATCH, part, names, detail="Finding")


_OF_FIGURE = {
    Figure.CATCH_RATE: Definition(
        "Checked pulls",
        "Pulls with a catch, or with a check submitted on a green suite. Each counts once, on the "
        "day of the first of these.",
        "Result",
        labels.CHECKED_PULLS,
    ),
    Figure.CATCHES: _catches("State", labels.CATCHES),
    Figure.CATCH_KINDS: _catches("Kind", labels.KINDS),
    Figure.CATCH_SEVERITIES: _catches("Severity", labels.SEVERITIES),
    Figure.CATCH_PLACES: _catches("Seen", labels.PLACES),
    Figure.CATCH_TESTS: Definition(
        "Catches that became tests",
        "Catches whose replay is a contract, draft or signed. Each counts on the day of the catch.",
        detail="Finding",
    ),
    Figure.FINDINGS_NOT_GREEN: Definition(
        "Findings on revisions that were not green",
        "Blockers and bugs raised where the suite was red, unfinished or absent. They are not "
        "catches.",
        "Suite",
        labels.SUITES,
        detail="Finding",
    ),
    Figure.CONTRACT_FAILURES: Definition(
        "Pulls where only a contract failed", "A contract failed and no other test did.", person=""
    ),
    Figure.OPEN_RATE: Definition(
        "Sign-offs with an environment on offer",
        "The open rate is the share of these that came after a visit. A carried sign-off counts "
        "once.",
        "Visit",
        labels.GRADES,
    ),
    Figure.SIGN_OFFS_WITHOUT_ENVIRONMENT: Definition(
        "Sign-offs with no environment",
        "There was nothing to open, so the open rate leaves them out.",
        "Visit",
        labels.GRADES,
    ),
    Figure.CHECKS: Definition(
        "Submitted checks",
        "A check's time is the time with its page in focus plus the time in the environment.",
        "Visit",
        labels.GRADES,
        Unit("Minutes", 60),
    ),
    Figure.MERGES: Definition(
        "Merged pulls", "Each counts on the day of its merge.", _REVIEWED, labels.OUTCOMES
    ),
    Figure.ESCAPED_MERGES: Definition(
        "Merged pulls with an escape",
        f"A confirmed escape was found within {ESCAPE_DAYS} days of the merge.",
        _REVIEWED,
        labels.OUTCOMES,
    ),
    Figure.ESCAPES: Definition(
        "Escapes",
        "Confirmed bugs found after a merge. Each counts on the day it was found.",
        _REVIEWED,
        labels.OUTCOMES,
        detail="Escape",
    ),
    Figure.BACKLOG_IN: Definition(
        "Pulls that needed a check", "Each counts on the day it came to need one.", person=""
    ),
    Figure.BACKLOG_OUT: Definition(
        "Pulls cleared", "Each counts on the day it stopped needing a check.", person=""
    ),
    Figure.FIRST_CHECKS: Definition(
        "Waits for a first check",
        "The wait runs from needing a check to the start of the first.",
        unit=Unit("Hours", 3600),
        person="",
    ),
    Figure.RANKED_PULLS: Definition(
        "Ranked pulls", "Pulls that were merged or closed in the period.", unit=_SCORE, person=""
    ),
    Figure.RANKED_BUGS: Definition(
        "Known bugs",
        "Blockers and bugs that were not dismissed, and confirmed escapes, in pulls that were "
        "merged or closed in the period.",
        unit=_SCORE,
        detail="Bug",
        person="",
    ),
    Figure.SAMPLE: Definition(
        "Pulls of a sampled tier",
        "Merged pulls of a tier in which only a random draw is checked, and drawn pulls that "
        "were closed with a catch.",
        "Draw",
        labels.SAMPLED,
        person="",
    ),
    Figure.HASTY_SIGN_OFFS: Definition(
        f"Sign-offs in under {HASTY_SECONDS} seconds",
        "The time is that with the pull's page in focus plus that in the environment.",
        "Visit",
        labels.GRADES,
        Unit("Seconds"),
    ),
    Figure.WAIVERS: Definition(
        "Waivers", "A lead let the pull pass without its check.", detail="Reason", person="Lead"
    ),
}

# Selections that have a name of their own.
_HEADINGS: dict[tuple[Figure, frozenset[str]], str] = {
    (Figure.CATCH_RATE, frozenset(CAUGHT)): "Pulls with a catch",
    (Figure.CATCH_RATE, frozenset({Caught.CONFIRMED})): "Pulls with a confirmed catch",
    (Figure.CATCHES, frozenset({Caught.CONFIRMED})): "Confirmed catches",
    (Figure.CATCHES, frozenset({Caught.UNCONFIRMED})): "Catches not yet confirmed",
    (Figure.OPEN_RATE, frozenset(OPENED_GRADES)): "Sign-offs after a visit",
    (Figure.OPEN_RATE, frozenset({Grade.NONE, *LOCAL_RUNS})): "Sign-offs without a visit",
    (Figure.MERGES, frozenset({Outcome.BYPASSED})): "Bypasses",
    (Figure.SAMPLE, frozenset(DRAWN)): "Pulls drawn at random",
    (Figure.SAMPLE, frozenset(UNCHECKED)): "Pulls merged unchecked",
}
_MERGED = {
    None: f" Only merges at least {ESCAPE_DAYS} days old are listed.",
    Merged.RECENT: f" These are under {ESCAPE_DAYS} days old, so the escape rate leaves them out.",
    Merged.ANY: "",
}


def of(selection: Selection) -> Definition:
    """Raises ValueError for a part that the figure does not have."""
    whole = _OF_FIGURE[selection.figure]
    heading, meaning = whole.heading, whole.meaning
    for part in selection.parts:
        if part not in whole.part_names:
            known = ", ".join(whole.part_names) or "empty for this figure"
            raise ValueError(f"'part' must be {known}, not {part!r}.")
    if selection.parts:
        names = "; ".join(whole.part_names[part].lower() for part in selection.parts)
        heading = _HEADINGS.get((selection.figure, frozenset(selection.parts)), "")
        heading = heading or f"{whole.heading}: {names}"
    if selection.parts == (Outcome.BYPASSED,):
        meaning = f"A bypass is a merge made before the gate had passed. {meaning}"
    if selection.figure in COUNTED_LATER:
        meaning += _MERGED[selection.merged]
    if selection.min_score is not None:
        meaning += f" Only those with a risk score of {selection.min_score} or more are listed."
    return replace(whole, heading=heading, meaning=meaning)

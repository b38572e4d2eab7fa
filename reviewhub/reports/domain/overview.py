"""What the report opens with: three figures, and the next steps that follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from reviewhub.gate.domain.stages import Outcome
from reviewhub.reports.domain import answers
from reviewhub.reports.domain.advice import MIN_CASES, Advice, Conclusion
from reviewhub.reports.domain.figures import ESCAPE_DAYS, Caught, Figure
from reviewhub.reports.domain.report import Figures, Report, Withheld
from reviewhub.reports.domain.sentences import Counted, Sentence, duration, fraction, share, so_many
from reviewhub.reports.domain.statistics import Rate

MAX_STEPS = 3


@dataclass(frozen=True, slots=True)
class KeyFigure:
    name: str
    question: str
    value: str
    unit: str
    evidence: Sentence


class StepTarget(Enum):
    """Where a next step is taken, if not in a list of rows."""

    TIERS = auto()
    CHECKLIST = auto()
    ESCAPES = auto()
    BUDGET = auto()


@dataclass(frozen=True, slots=True)
class NextStep:
    reason: str
    button: str
    place: StepTarget | Counted


def key_figures(report: Report) -> list[KeyFigure]:
    return [_caught(report.figures), _cost(report), _got_past(report)]


def next_steps(
    report: Report, advice: Sequence[Advice], *, suggested_escapes: int, about_budget: str = ""
) -> Iterator[NextStep]:
    """Most pressing first: the budget, what makes the figures untrue, then what they call for."""
    figures = report.figures
    if about_budget:
        yield NextStep(about_budget, "See the proposal", StepTarget.BUDGET)
    yield from _against_missed_bugs(advice)
    if suggested_escapes:
        reason = f"{so_many(suggested_escapes, 'bug')} may have got past. Confirm or dismiss each."
        yield NextStep(reason, "Review escapes", StepTarget.ESCAPES)
    if figures.bypasses:
        reason = f"{so_many(figures.bypasses, 'pull')} merged while the gate was closed."
        rows = Counted("", Figure.MERGES, (Outcome.BYPASSED,), merged="any")
        yield NextStep(reason, "See the bypasses", rows)
    yield from _against_wasted_time(advice)
    if waiting := figures.count(Figure.CATCHES, Caught.UNCONFIRMED):
        reason = f"Nobody has fixed or accepted {so_many(waiting, 'catch', 'catches')}."
        yield NextStep(reason, "Follow up", Counted("", Figure.CATCHES, (Caught.UNCONFIRMED,)))
    if not (report.tracks_escapes or suggested_escapes):
        reason = "Record bugs found after a merge, to learn what gets past."
        yield NextStep(reason, "Go to escapes", StepTarget.ESCAPES)


def _against_missed_bugs(advice: Sequence[Advice]) -> Iterator[NextStep]:
    for each in advice:
        if each.is_seldom_opened:
            reason = f"Most {each.record.tier}-tier pulls are signed off without being opened."
            yield NextStep(reason, "Require a visit", StepTarget.TIERS)
        elif each.is_hasty:
            reason = f"Most {each.record.tier}-tier checks are too quick to find a bug."
            yield NextStep(reason, "See the quick ones", Counted("", Figure.HASTY_SIGN_OFFS))
    for each in advice:
        if each.conclusion is Conclusion.CHECK_MORE:
            reason = f"Spot checks keep finding bugs in the {each.record.tier} tier."
            yield NextStep(reason, "Check more of them", StepTarget.TIERS)


def _against_wasted_time(advice: Sequence[Advice]) -> Iterator[NextStep]:
    for each in advice:
        is_spare = not (each.is_sampled or each.is_rubber_stamp)
        if each.conclusion is Conclusion.CONSIDER_SAMPLING and is_spare:
            reason = f"Checks in the {each.record.tier} tier seldom find anything."
            yield NextStep(reason, "Check fewer of them", StepTarget.TIERS)
        if each.is_scope_creep:
            reason = f"Checks in the {each.record.tier} tier run long."
            yield NextStep(reason, "Shorten the checklist", StepTarget.CHECKLIST)


def _caught(figures: Figures) -> KeyFigure:
    question, rate = "What do people catch that tests miss?", figures.catch_rate
    value, unit = _rounded(rate, "checked pulls") if rate.of else ("No checks", "")
    return KeyFigure("caught", question, value, unit, answers.catching(figures).evidence)


def _cost(report: Report) -> KeyFigure:
    question, figures = "What does that cost?", report.figures
    if Withheld.MEDIAN_TIME in figures.withheld:
        return KeyFigure("cost", question, answers.LEADS_ONLY, "", (answers.TOO_FEW,))
    if figures.median_check_seconds is None:
        return KeyFigure("cost", question, "Nothing", "", ("No check was submitted.",))
    checks = Counted(so_many(figures.checks, "check"), Figure.CHECKS)
    said: Sentence = ("The median of ", checks, ".")
    if figures.total_minutes is not None:
        weekly = _about(figures.check_seconds / report.weeks_in_use)
        said += (f" In all, they took about {weekly} a week",)
        per_catch = figures.minutes_per_catch
        said += (".",) if per_catch is None else (f", or {_about(per_catch * 60)} a catch.",)
    median = figures.median_check_seconds
    # To a tenth of a minute.
    value = duration(median if median < 60 else round(median / 6) * 6)
    return KeyFigure("cost", question, value, "a check", said)


def _got_past(report: Report) -> KeyFigure:
    question, said = "What got past?", Sentence()
    if not report.tracks_escapes:
        said += ("No bug found after a merge has been confirmed yet.",)
        return KeyFigure("got-past", question, "Not tracked", "", said)
    rate, so_far = report.figures.escape_rate(), report.figures.escape_rate_so_far()
    if rate.of:
        had = f" had a bug found within {ESCAPE_DAYS} days: {share(rate)}. "
        said += (fraction(rate, Figure.MERGES), had)
    if so_far.of:
        recent = Counted(f"{so_far.count:,} of {so_far.of:,}", Figure.MERGES, merged="recent")
        said += (f"Of merges under {ESCAPE_DAYS} days old, ", recent, " so far.")
    if rate.of:
        return KeyFigure("got-past", question, *_rounded(rate, "merged pulls"), said)
    if so_far.of:
        return KeyFigure("got-past", question, f"{so_far.count:,} so far", "", said)
    return KeyFigure("got-past", question, "No merges", "", ("No pull was merged.",))


def _rounded(rate: Rate, noun: str) -> tuple[str, str]:
    """A few cases are given as a count, which claims less than a percentage does."""
    if rate.of < MIN_CASES:
        return f"{rate.count} of {rate.of}", noun
    return f"{rate.value or 0:.1%}", f"of {noun}"


def _about(seconds: float) -> str:
    return duration(round(seconds) if seconds < 60 else round(seconds / 60) * 60)

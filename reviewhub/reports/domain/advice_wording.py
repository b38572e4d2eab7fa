"""Advice in plain words: its evidence, what to do, and its warnings."""

import math
from dataclasses import dataclass

from reviewhub.core.domain.tiers import LOCAL_RUNS, Grade
from reviewhub.reports.domain.advice import (
    MIN_CASES,
    Advice,
    Conclusion,
    conclude,
    settled_at,
)
from reviewhub.reports.domain.figures import ADVICE_DAYS, Caught, Figure
from reviewhub.reports.domain.sentences import Counted, Sentence, duration, fraction, share, so_many

_TIMED_GRADES = tuple(grade for grade in Grade if grade not in LOCAL_RUNS)
# A team that has only just begun has no pace to judge by.
_WEEKS_FOR_A_PACE = 4


@dataclass(frozen=True, slots=True)
class Caution:
    name: str
    evidence: Sentence


def evidence(advice: Advice) -> Sentence:
    rate = advice.rate
    if not rate.of:
        return ("No pull was checked on a green suite.",)
    break_even = f"the {advice.break_even * 100:g}% at which checking pays"
    if rate.low > advice.break_even:
        place = f"That is above {break_even}."
    elif rate.high < advice.break_even:
        place = f"That is below {break_even}."
    else:
        place = f"That could be either side of {break_even}."
    counted = fraction(rate, Figure.CATCH_RATE)
    return (counted, f" checked pulls had a confirmed catch: {share(rate)}. {place}")


def next_step(advice: Advice) -> Sentence:
    match advice.conclusion:
        case Conclusion.EARNING:
            return ("Keep checking these pulls.",)
        case Conclusion.CHECK_MORE:
            return ("Most of these merge unchecked. Draw a larger sample, or ask for a sign-off.",)
        case Conclusion.CONSIDER_SAMPLING if advice.is_rubber_stamp:
            return ("Deal with the warning first: a check that is not really made finds nothing.",)
        case Conclusion.CONSIDER_SAMPLING if advice.is_sampled:
            return ("This tier needs no sign-off already. Keep a small sample, to see a change.",)
        case Conclusion.CONSIDER_SAMPLING if advice.is_highest:
            return ("The highest tier cannot be sampled. Raise its score, to put fewer in it.",)
        case Conclusion.CONSIDER_SAMPLING:
            return ("Check a random share of these, and spend the time on riskier pulls.",)
        case Conclusion.INCONCLUSIVE:
            return (_what_would_settle(advice), *_awaiting_confirmation(advice))


def cautions(advice: Advice) -> list[Caution]:
    record, found = advice.record, []
    checks = Counted(so_many(record.timed_checks, "check"), Figure.CHECKS, _TIMED_GRADES)
    median = ("The median of ", checks, f" is {duration(record.median_check_seconds or 0)}")
    if advice.is_rubber_stamp:
        said: Sentence = ()
        if advice.is_seldom_opened:
            opened = fraction(advice.open_rate, Figure.OPEN_RATE)
            said += (opened, f" sign-offs came after a visit: {share(advice.open_rate)}. ")
        if advice.is_hasty:
            said += (*median, ". ")
        found.append(Caution("Rubber stamp", (*said, "Such checks are likely to miss bugs.")))
    if advice.is_scope_creep:
        said = (*median, ". A check tries the change; it need not review all of its code.")
        found.append(Caution("Scope creep", said))
    return found


def _what_would_settle(advice: Advice) -> str:
    rate = advice.rate
    if not rate.of:
        return "Check a few of these, and this will say whether they are worth the time."
    settled = settled_at(rate, advice.break_even)
    if settled is None:
        return "These checks about break even. Keep them if a bug here would be costly."
    needed = settled.of - rate.of
    more = so_many(needed, "more check")
    # Older checks drop out of the advice, so a slow team never gathers enough.
    if settled.of > advice.pulls_per_week * ADVICE_DAYS / 7:
        if rate.count and rate.low > advice.break_even:
            return f"Keep checking: these look worth the time. It would take {more} to be sure."
        if rate.of < min(MIN_CASES, advice.pulls_per_week * _WEEKS_FOR_A_PACE):
            return "Keep checking: it is too early to tell."
        return (
            f"It would take about {more} to tell, which is too many at your pace."
            " Go by what a bug here would cost."
        )
    outcome = "they are worth the time"
    if conclude(settled, advice.break_even) is not Conclusion.EARNING:
        outcome = "a sample is enough"
    weeks = so_many(math.ceil(needed / advice.pulls_per_week), "week")
    return f"Keep checking. At your pace, about {weeks} ({more}) should show that {outcome}."


def _awaiting_confirmation(advice: Advice) -> Sentence:
    figures = advice.record.figures
    if not (pulls := figures.count(Figure.CATCH_RATE, Caught.UNCONFIRMED)):
        return ()
    counted = Counted(so_many(pulls, "pull"), Figure.CATCH_RATE, (Caught.UNCONFIRMED,))
    if conclude(figures.catch_rate, advice.break_even) is Conclusion.EARNING:
        return (" Confirming the catches in ", counted, " would settle it today.")
    return (" Catches in ", counted, " do not count until they are fixed or accepted.")

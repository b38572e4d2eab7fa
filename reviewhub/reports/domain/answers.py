"""Three questions about the check, answered in plain words."""

from dataclasses import dataclass
from enum import StrEnum

from reviewhub.reports.domain.advice import (
    LONGEST_MEDIAN_SECONDS,
    LOWEST_OPEN_RATE,
    MIN_CASES,
    Conclusion,
    conclude,
)
from reviewhub.reports.domain.figures import HASTY_SECONDS, Caught, Figure
from reviewhub.reports.domain.report import Figures, Withheld
from reviewhub.reports.domain.sentences import Counted, Sentence, duration, fraction, share, so_many

NEARLY_ALWAYS = 0.9
POOLED = "Checked pulls are the riskier ones, so this says nothing of the pulls nobody checked."
LEADS_ONLY = "Leads only"
TOO_FEW = "So few other people checked these pulls that the figure would be about one of them."


class AnswerTone(StrEnum):
    GOOD = "good"
    WARN = "warn"
    QUIET = "quiet"


@dataclass(frozen=True, slots=True)
class ReportAnswer:
    name: str
    question: str
    headline: str
    tone: AnswerTone
    evidence: Sentence
    caveat: str = ""


def answers(figures: Figures, break_even: float) -> tuple[ReportAnswer, ReportAnswer, ReportAnswer]:
    return catching(figures), proportion(figures, break_even), opening(figures)


def catching(figures: Figures) -> ReportAnswer:
    rate, said = figures.catch_rate, Sentence()
    if figures.confirmed_catches or figures.confirmed_catch_rate.count:
        headline, tone = "Yes", AnswerTone.GOOD
    elif figures.catches or rate.count:
        headline, tone = "Perhaps: no catch is confirmed", AnswerTone.QUIET
    elif rate.of >= MIN_CASES:
        headline, tone = "Nothing in this period", AnswerTone.QUIET
    else:
        headline, tone = "Too early to say", AnswerTone.QUIET
    if rate.of:
        pulls = fraction(rate, Figure.CATCH_RATE)
        said += (pulls, f" checked pulls had a bug that a green suite missed: {share(rate)}.")
    else:
        said += ("No pull was first checked on a green suite in this period.",)
    if figures.catches:
        catches = Counted(so_many(figures.catches, "catch", "catches"), Figure.CATCHES)
        confirmed = f"{figures.confirmed_catches:,} confirmed"
        said += (" People made ", catches, ", ")
        said += (Counted(confirmed, Figure.CATCHES, (Caught.CONFIRMED,)), ".")
    question = "Is the check catching anything?"
    return ReportAnswer("catching", question, headline, tone, said, POOLED if rate.of else "")


def proportion(figures: Figures, break_even: float) -> ReportAnswer:
    question, median = "Is the time in proportion?", figures.median_check_seconds
    if Withheld.MEDIAN_TIME in figures.withheld:
        return ReportAnswer("proportion", question, LEADS_ONLY, AnswerTone.QUIET, (TOO_FEW,))
    if median is None:
        said: Sentence = ("No check was submitted in this period.",)
        return ReportAnswer("proportion", question, "Too early to say", AnswerTone.QUIET, said)
    is_enough = figures.checks >= MIN_CASES
    conclusion = conclude(figures.confirmed_catch_rate, break_even)
    level = f"the break-even rate of {break_even * 100:g}%"
    if is_enough and median > LONGEST_MEDIAN_SECONDS:
        headline, tone = "Checks run long", AnswerTone.WARN
        caveat = f"The median is over {duration(LONGEST_MEDIAN_SECONDS)}."
    elif is_enough and median < HASTY_SECONDS:
        headline, tone = "Checks are too quick", AnswerTone.WARN
        caveat = f"The median is under {duration(HASTY_SECONDS)}."
    elif conclusion is Conclusion.EARNING:
        headline, tone, caveat = "Yes", AnswerTone.GOOD, f"Confirmed catches are above {level}."
    elif conclusion is Conclusion.CONSIDER_SAMPLING:
        headline, tone, caveat = (
            "Probably not",
            AnswerTone.WARN,
            f"Confirmed catches are below {level}.",
        )
    else:
        headline, tone = "Too early to say", AnswerTone.QUIET
        caveat = f"It takes more checks to tell whether catches are above {level}."
    checks = Counted(so_many(figures.checks, "check"), Figure.CHECKS)
    spent = duration(round(figures.check_seconds))
    total = "" if figures.total_minutes is None else f"{spent}, with "
    said = (checks, f" took {total}a median of {duration(median)}.")
    if figures.minutes_per_catch is not None:
        said += (f" That is {duration(figures.minutes_per_catch * 60)} per catch.",)
    return ReportAnswer("proportion", question, headline, tone, said, caveat)


def opening(figures: Figures) -> ReportAnswer:
    question, rate = "Are people really opening the environment?", figures.open_rate
    if Withheld.OPEN_RATE in figures.withheld:
        return ReportAnswer("opening", question, LEADS_ONLY, AnswerTone.QUIET, (TOO_FEW,))
    if rate.value is None:
        headline, tone = "Too early to say", AnswerTone.QUIET
        said: Sentence = ("Nobody signed off with an environment on offer in this period.",)
    else:
        if rate.value < LOWEST_OPEN_RATE:
            headline, tone = "Mostly not", AnswerTone.WARN
        elif rate.value < NEARLY_ALWAYS:
            headline, tone = "Not always", AnswerTone.QUIET
        else:
            headline, tone = "Yes", AnswerTone.GOOD
        if rate.of < MIN_CASES:
            headline, tone = f"{headline}, so far", AnswerTone.QUIET
        opened = fraction(rate, Figure.OPEN_RATE)
        said = (opened, f" sign-offs came after a visit: {share(rate)}.")
    if apart := figures.sign_offs_without_environment:
        counted = Counted(so_many(apart, "sign-off"), Figure.SIGN_OFFS_WITHOUT_ENVIRONMENT)
        said += (" That leaves out ", counted, " with no environment.")
    return ReportAnswer("opening", question, headline, tone, said)

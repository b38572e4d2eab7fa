"""The report's numbers in plain words."""

from collections.abc import Iterable
from datetime import date

from reviewhub.reports.domain.report import Riskiest
from reviewhub.reports.domain.statistics import Rate

# Under this many cases a rate is drawn hollow, and a headline gives the count first.
SMALL_SAMPLE = 20


def fraction(rate: Rate) -> str:
    return f"{rate.count:,} of {rate.of:,}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def interval(rate: Rate) -> str:
    return f"{rate.low * 100:.1f} to {rate.high * 100:.1f}"


def in_full(rate: Rate) -> str:
    if rate.value is None:
        return "no data"
    return f"{fraction(rate)}, {percent(rate.value)} ({interval(rate)})"


def minutes(amount: float) -> str:
    return f"{round(amount, 2):,g} min"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def riskiest(cuts: Iterable[Riskiest]) -> dict[str, Riskiest]:
    """Named by the share of pulls that each really holds. Ties can make two cuts the same."""
    named = {}
    for cut in cuts:
        share = (cut.pulls.value or 0) * 100
        named[f"Riskiest {share:.{2 if share < 1 else 0}f}%"] = cut
    return named


def days(since: date, until: date) -> str:
    last = f"{until.day} {until:%b %Y}"
    if since == until:
        return last
    year = "" if since.year == until.year else f" {since.year}"
    return f"{since.day} {since:%b}{year} to {last}"

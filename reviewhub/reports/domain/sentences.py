"""Sentences whose numbers carry their selection, so that a page can link each to its rows."""

from dataclasses import dataclass

from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.statistics import Rate


@dataclass(frozen=True, slots=True)
class Counted:
    text: str
    figure: Figure
    parts: tuple[str, ...] = ()
    # Which merges, where not those old enough to count: "recent" or "any".
    merged: str = ""

    def __str__(self) -> str:
        return self.text


Sentence = tuple[str | Counted, ...]


def plain(sentence: Sentence) -> str:
    return "".join(map(str, sentence))


def so_many(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def fraction(rate: Rate, figure: Figure) -> Counted:
    return Counted(f"{rate.count:,} of {rate.of:,}", figure)


def share(rate: Rate) -> str:
    """Never without its interval, or 0 of 2 would read as a certain 0%."""
    return f"{rate.value or 0:.1%} (95% interval {rate.low * 100:.1f} to {rate.high:.1%})"


def duration(seconds: float) -> str:
    amount, unit = (seconds, "second") if seconds < 60 else (seconds / 60, "minute")
    if seconds >= 2 * 3600:
        amount, unit = round(seconds / 3600, 1), "hour"
    number = f"{amount:,.{2 if amount < 20 else 0}f}"
    number = number.rstrip("0").rstrip(".") if "." in number else number
    return f"{number} {unit}{'' if number == '1' else 's'}"

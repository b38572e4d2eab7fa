"""One week of the report, as a few lines of plain text."""

from collections.abc import Sequence
from datetime import date, timedelta

from reviewhub.reports.domain import advice_wording, answers
from reviewhub.reports.domain.advice import Advice
from reviewhub.reports.domain.figures import ADVICE_DAYS, Figure
from reviewhub.reports.domain.hidden_bugs import HiddenBugs
from reviewhub.reports.domain.report import Figures
from reviewhub.reports.domain.sentences import plain, so_many


def last_finished_week(today: date) -> date:
    """Its Monday."""
    return today - timedelta(days=today.weekday() + 7)


def subject(since: date, until: date) -> str:
    return f"Human checks, {since.day} {since:%b} to {until.day} {until:%b %Y}"


def week_lines(figures: Figures, break_even: float) -> list[str]:
    said = answers.answers(figures, break_even)
    lines = [
        f"{each.question} {each.headline}. {plain(each.evidence)} {each.caveat}".strip()
        for each in said
        if each.headline != answers.LEADS_ONLY
    ]
    came, cleared = figures.count(Figure.BACKLOG_IN), figures.count(Figure.BACKLOG_OUT)
    lines.append(f"Backlog: {came:,} came to need a check, {cleared:,} cleared.")
    if escapes := figures.count(Figure.ESCAPES):
        lines.append(f"Found after the merge: {so_many(escapes, 'escape')}.")
    if (hidden := HiddenBugs.of(figures)).is_estimated:
        lines.append(f"Among {so_many(hidden.unchecked, 'unchecked pull')}: {hidden.headline}.")
    return lines


def advice_lines(advice: Sequence[Advice]) -> list[str]:
    lines = []
    for each in advice:
        if each.rate.of:
            tier, rate = each.record.tier, each.rate
            line = f"- {tier}: {each.conclusion} ({rate.count:,} of {rate.of:,})."
            cautions = advice_wording.cautions(each)
            lines.append(" ".join([line, *(f"Warning: {one.name.lower()}." for one in cautions)]))
    heading = f"Advice, from pulls with a confirmed catch in {ADVICE_DAYS} days:"
    return [heading, *lines] if lines else []

"""The text of notices and of the weekly digest, and validation of chat addresses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from textwrap import shorten

from reviewhub.reports.domain import advice_wording, answers
from reviewhub.reports.domain.advice import Advice
from reviewhub.reports.domain.figures import ADVICE_DAYS, Figure
from reviewhub.reports.domain.hidden_bugs import HiddenBugs
from reviewhub.reports.domain.report import Figures
from reviewhub.reports.domain.sentences import plain, so_many

# No query: apprise's options can name a file or another address to fetch.
_REST = r"(?:[A-Za-z0-9_.:@#/=+-]|%3[Dd])+"
_HOSTED = {
    "Slack": r"slack://|https://hooks\.slack\.com/services/",
    "Discord": r"discord://|https://discord(?:app)?\.com/api/webhooks/",
    "Telegram": r"tgram://",
    "Google Chat": r"gchat://",
    "Webex": r"wxteams://|webex://",
}
HOSTED_SERVICES = ", ".join(_HOSTED)


class NoticeTopic(StrEnum):
    READY = "ready"
    FIX = "fix"
    TURN = "turn"
    UNSENT = "unsent"
    SECOND_CHECK = "second_check"
    SECOND_CHECKS_ON = "second_checks_on"
    DIGEST = "digest"
    TEST = "test"


class Medium(StrEnum):
    EMAIL = "email"
    CHAT = "chat"


class NoticeState(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    DROPPED = "dropped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Message:
    """Plain text. Only the links are ours; the rest may hold anyone's words."""

    subject: str
    lines: tuple[str, ...]
    link: str
    opt_out_link: str


def one_line(text: str) -> str:
    printable = "".join(each if each.isprintable() else " " for each in text)
    return shorten(printable, 200, placeholder="…")


def hosted_service(address: str) -> str | None:
    """A service that apprise reaches at a fixed host, whatever the address says."""
    return next(
        (name for name, start in _HOSTED.items() if re.fullmatch(f"(?:{start}){_REST}", address)),
        None,
    )


def any_service(address: str) -> str | None:
    shape = re.fullmatch(r"([A-Za-z0-9]{1,32})://\S+", address)
    return hosted_service(address) or (shape[1].lower() if shape else None)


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

"""One pull as the queue shows it, with the few words that say whose turn it is."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from operator import itemgetter
from typing import Any, NamedTuple

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.web.filters import age
from reviewhub.environments.domain.environments import Standing
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.domain.stages import ReviewerState, Stage, is_long_wait
from reviewhub.queue.queries.filter_options import Named
from reviewhub.queue.queries.inbox import Inbox
from reviewhub.queue.queries.rows import QueueRow
from reviewhub.replays.domain.rounds import ReplayStanding

_DRAWN = "Drawn at random for a spot check"


@dataclass(frozen=True, slots=True)
class QueueViewer:
    inbox: Inbox
    repositories: Mapping[int, Named]


class Tone(StrEnum):
    YOURS = "yours"
    TAKEN = "taken"
    LATE = "late"
    QUIET = "quiet"


class RowNote(NamedTuple):
    text: str
    tone: Tone


class QueueLine(NamedTuple):
    """All that a row shows, and nothing else: it is the key of the row's cached markup."""

    id: int
    title: str
    reference: str
    people: str
    tier: str
    score: str
    reasons: str
    suite: str
    environment: str
    verdict: str
    verdict_reason: str
    minutes: int
    age: str
    is_draft: bool
    may_start: bool
    notes: list[RowNote]


def lines_for(rows: Iterable[QueueRow], reader: QueueViewer) -> list[QueueLine]:
    now, lines = clock.now(), []
    for row in rows:
        name, host, uses_recipe = reader.repositories[row.repository_id]
        line = QueueLine(
            id=row.id,
            title=row.title,
            reference=f"{name}#{row.number}",
            people=" for ".join(filter(None, (row.agent, row.requester))),
            tier=row.tier,
            score=f"{row.score:.0f}" if row.tier else "",
            reasons=_DRAWN if row.is_drawn else _top_reasons(row.reasons),
            suite=row.suite,
            environment=_by_recipe(row) if uses_recipe else row.environment,
            verdict=row.verdict,
            verdict_reason=row.verdict_reason,
            minutes=round(row.effort_minutes),
            age=age(row.opened_at),
            is_draft=row.is_draft,
            may_start=row.state == PullState.OPEN and row.stage != Stage.DONE,
            notes=list(notes_on(row, reader.inbox, host=host, now=now)),
        )
        lines.append(line)
    return lines


def _by_recipe(row: QueueRow) -> str:
    """Only a shell recipe leaves an open pull with no environment."""
    if row.environment == Standing.NONE and row.state == PullState.OPEN:
        return "local"
    return "on_demand" if row.environment == Standing.STOPPED else row.environment


_OF_REVIEWER_STATE = {
    ReviewerState.FIX_IS_BACK: RowNote("Back with a fix", Tone.YOURS),
    ReviewerState.SIGN_OFF_ENDED: RowNote("Changed since you signed", Tone.YOURS),
    ReviewerState.SIGNED: RowNote("You signed", Tone.QUIET),
    ReviewerState.NOT_COUNTED: RowNote("Your sign-off does not count", Tone.LATE),
}
_OF_STAGE: dict[str, RowNote] = {
    Stage.WAITING_ON_AGENT: RowNote("Waiting on the agent", Tone.QUIET),
    Stage.WAITING_ON_ENVIRONMENT: RowNote("Waiting on an environment", Tone.QUIET),
}

_OF_REPLAY: dict[tuple[str, str], RowNote] = {
    (Stage.WAITING_ON_ENVIRONMENT, ReplayStanding.RUNNING): RowNote(
        "Replaying the fix", Tone.QUIET
    ),
    (Stage.WAITING_ON_AGENT, ReplayStanding.SENT_BACK): RowNote(
        "Still wrong: back with the agent", Tone.QUIET
    ),
}


def notes_on(row: QueueRow, inbox: Inbox, *, host: str, now: datetime) -> Iterator[RowNote]:
    if note := _OF_REVIEWER_STATE.get(inbox.reviewer_state(row.id)):
        yield note
    elif row.verdict == Verdict.BLOCKED and row.stage == Stage.READY:
        # Someone else's blocker, with a push since.
        yield RowNote("Back with a fix", Tone.QUIET)
    if row.id in inbox.taken:
        yield RowNote("Taken by you", Tone.YOURS)
    elif row.id in inbox.named and not inbox.reviewer_state(row.id).is_back:
        yield RowNote("You are named", Tone.YOURS)
    if others := inbox.taken_by_others.get(row.id):
        yield RowNote(f"Being checked by {', '.join(others)}", Tone.TAKEN)
    if note := _OF_REPLAY.get((row.stage, row.replay_standing)) or _OF_STAGE.get(row.stage):
        yield note
    if is_long_wait(row.stage, since=row.stage_since, now=now):
        yield RowNote(f"Waiting {age(row.stage_since)} for a check", Tone.LATE)
    needs_another = row.needs_independence and row.stage != Stage.DONE
    if needs_another and inbox.is_own(row, host=host):
        yield RowNote("Yours: needs someone else", Tone.QUIET)


def _top_reasons(reasons: list[dict[str, Any]]) -> str:
    """The first reason, which set the tier, then the other with the most points."""
    raising = (reason for reason in reasons[1:] if reason["points"] >= 0)
    ranked = sorted(raising, key=itemgetter("points"), reverse=True)
    rules = [reason for reason in ranked if reason.get("rule")]
    has_rule = any(reason.get("rule") for reason in reasons[:1])
    others = ranked if has_rule else rules or ranked
    return " · ".join(reason["text"] for reason in reasons[:1] + others[:1])

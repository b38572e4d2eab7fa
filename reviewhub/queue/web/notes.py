"""The few words beside a pull's title that say whose turn it is, and why."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from reviewhub.core.web.filters import age
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.domain.stages import Footing, Stage, is_long_wait
from reviewhub.queue.queries.inbox import Inbox
from reviewhub.queue.queries.queue_rows import Row


class Tone(StrEnum):
    YOURS = "yours"
    TAKEN = "taken"
    LATE = "late"
    QUIET = "quiet"


class Note(NamedTuple):
    text: str
    tone: Tone


_OF_FOOTING = {
    Footing.FIX_IS_BACK: Note("Back with a fix", Tone.YOURS),
    Footing.SIGN_OFF_ENDED: Note("Changed since you signed", Tone.YOURS),
    Footing.SIGNED: Note("You signed", Tone.QUIET),
    Footing.NOT_COUNTED: Note("Your sign-off does not count", Tone.LATE),
}
_OF_STAGE: dict[str, Note] = {
    Stage.WAITING_ON_AGENT: Note("Waiting on the agent", Tone.QUIET),
    Stage.WAITING_ON_ENVIRONMENT: Note("Waiting on an environment", Tone.QUIET),
}


def notes_on(row: Row, inbox: Inbox, *, host: str, now: datetime) -> Iterator[Note]:
    if note := _OF_FOOTING.get(inbox.footing(row.id)):
        yield note
    elif row.verdict == Verdict.BLOCKED and row.stage == Stage.READY:
        # Someone else's blocker, with a push since.
        yield Note("Back with a fix", Tone.QUIET)
    if row.id in inbox.taken:
        yield Note("Taken by you", Tone.YOURS)
    if others := inbox.taken_by_others.get(row.id):
        yield Note(f"Being checked by {', '.join(others)}", Tone.TAKEN)
    if note := _OF_STAGE.get(row.stage):
        yield note
    if is_long_wait(row.stage, since=row.stage_since, now=now):
        yield Note(f"Waiting {age(row.stage_since)} for a check", Tone.LATE)
    needs_another = row.needs_independence and row.stage != Stage.DONE
    if needs_another and inbox.is_own(row, host=host):
        yield Note("Yours: needs someone else", Tone.QUIET)

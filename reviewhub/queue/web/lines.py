"""One pull as the queue shows it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from reviewhub.config import clock
from reviewhub.queue.queries.filter_options import Named
from reviewhub.queue.queries.inbox import Inbox
from reviewhub.queue.queries.queue_rows import Row
from reviewhub.queue.web.notes import Note, notes_on

_DRAWN = "Drawn at random for a spot check"


@dataclass(frozen=True, slots=True)
class Reader:
    inbox: Inbox
    repositories: Mapping[int, Named]


@dataclass(frozen=True, slots=True)
class Line:
    row: Row
    reference: str
    people: str
    score: str
    reasons: str
    minutes: int
    notes: list[Note]


def lines_for(rows: Iterable[Row], reader: Reader) -> list[Line]:
    now, lines = clock.now(), []
    for row in rows:
        name, host = reader.repositories[row.repository_id]
        line = Line(
            row=row,
            reference=f"{name}#{row.number}",
            people=" for ".join(filter(None, (row.agent, row.requester))),
            score=f"{row.score:.0f}" if row.tier else "",
            reasons=_DRAWN if row.is_drawn else _top_reasons(row.reasons),
            minutes=round(row.effort_minutes),
            notes=list(notes_on(row, reader.inbox, host=host, now=now)),
        )
        lines.append(line)
    return lines


def _top_reasons(reasons: list[dict[str, Any]]) -> str:
    """The first, which is whatever set the tier, then the weightiest other."""
    raising = (reason for reason in reasons[1:] if reason["points"] >= 0)
    ranked = sorted(raising, key=itemgetter("points"), reverse=True)
    rules = [reason for reason in ranked if reason.get("rule")]
    has_rule = any(reason.get("rule") for reason in reasons[:1])
    others = ranked if has_rule else rules or ranked
    return " · ".join(reason["text"] for reason in reasons[:1] + others[:1])

"""One pull as the queue shows it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from reviewhub.config import clock
from reviewhub.queries.filter_options import Named
from reviewhub.queries.inbox import Inbox
from reviewhub.queries.queue_rows import Row
from reviewhub.web.filters import age
from reviewhub.web.queue.notes import Note, notes_on

_DRAWN = "Drawn at random for a spot check"


@dataclass(frozen=True, slots=True)
class Reader:
    inbox: Inbox
    repositories: Mapping[int, Named]


def list_items(rows: Iterable[Row], reader: Reader) -> SafeString:
    now, items = clock.now(), []
    for row in rows:
        name, host = reader.repositories[row.repository_id]
        notes = tuple(notes_on(row, reader.inbox, host=host, now=now))
        items.append(_rendered(row, name, age(row.opened_at), notes))
    return mark_safe("".join(items))


@lru_cache(maxsize=2048)
def _rendered(row: Row, repository: str, its_age: str, notes: tuple[Note, ...]) -> str:
    """Every open tab asks for the same rows again. The key is all that the template sees."""
    shown = {
        "reference": f"{repository}#{row.number}",
        "people": " for ".join(filter(None, (row.agent, row.requester))),
        "score": f"{row.score:.0f}" if row.tier else "",
        "reasons": _DRAWN if row.is_drawn else _top_reasons(row.reasons_json),
        "age": its_age,
        "minutes": round(row.effort_minutes),
        "notes": notes,
    }
    return render_to_string("queue/line.html", row._asdict() | shown)


def _top_reasons(reasons_json: str) -> str:
    """The first, which is whatever set the tier, then the weightiest other."""
    reasons = json.loads(reasons_json)
    raising = (reason for reason in reasons[1:] if reason["points"] >= 0)
    ranked = sorted(raising, key=itemgetter("points"), reverse=True)
    rules = [reason for reason in ranked if reason.get("rule")]
    has_rule = any(reason.get("rule") for reason in reasons[:1])
    others = ranked if has_rule else rules or ranked
    return " · ".join(reason["text"] for reason in reasons[:1] + others[:1])

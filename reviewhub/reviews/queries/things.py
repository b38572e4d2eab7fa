"""The things to try that one viewer sees on a pull, beside their checklist."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Value

from reviewhub.core.queries import access
from reviewhub.escapes.queries.past_catches import CatchSource
from reviewhub.intent.domain.intent import Intent
from reviewhub.models import Pull
from reviewhub.policy.queries.bugs import confirmed_escapes, standing_bugs
from reviewhub.reviews.domain import intent_items, things, things_to_try
from reviewhub.reviews.domain.things import Thing
from reviewhub.reviews.queries.own_check import ShownQuestion


@dataclass(frozen=True, slots=True)
class ThingsToTry:
    # The keys of the ticket's required questions, which lead the list, and the pages they name.
    asked: dict[str, str]
    shown: tuple[Thing, ...]
    folded: tuple[Thing, ...]

    def __bool__(self) -> bool:
        return bool(self.asked or self.shown or self.folded)


def for_viewer(
    viewer: access.Viewer, pull: Pull, intent: Intent, questions: Sequence[ShownQuestion]
) -> ThingsToTry:
    """`intent` holds only what the viewer may read. Nothing from a ticket is stored."""
    revision, repository = pull.current, pull.repository
    paths = [file["path"] for file in revision.files]
    stored = revision.things
    found = [Thing(**each) for each in (*stored.get("words", ()), *stored.get("diff", ()))]
    if not stored:
        # It was last read by a release that stored none.
        found = things_to_try.in_words(pull.title, pull.body, revision.file_changes)
    found += things_to_try.from_team(repository.path_checks, paths)
    found += _past_bugs(viewer, stored.get("bugs", []))
    description = f"{pull.title} {pull.body}"
    every = things_to_try.gather(intent, description, found, paths, repository.path_pages)

    pages = {thing.text: thing.page for thing in every}
    asked = {
        each.text: each.key
        for each in questions
        if each.required and each.source.startswith(intent_items.FROM_TICKET)
    }
    selection = things.select(every, asked=asked)
    return ThingsToTry(
        {key: pages.get(text, "") for text, key in asked.items()}, selection.shown, selection.folded
    )


def _past_bugs(viewer: access.Viewer, stored: list[dict[str, Any]]) -> Iterator[Thing]:
    """One query, for those that still stand."""
    if not stored:
        return
    catches, escapes = (
        rows.filter(pk__in=[bug["id"] for bug in stored if bug["source"] == source])
        .filter(access.not_hidden(viewer))
        .order_by()
        .values_list("title", "pk", Value(source.value))
        for source, rows in (
            (CatchSource.FINDING, standing_bugs()),
            (CatchSource.ESCAPE, confirmed_escapes()),
        )
    )
    titles = {(source, key): title for title, key, source in catches.union(escapes)}
    for bug in stored:
        if title := titles.get((bug["source"], bug["id"])):
            escaped = bug["source"] == CatchSource.ESCAPE
            yield things_to_try.from_past_bug(title, bug["number"], bug["path"], escaped=escaped)

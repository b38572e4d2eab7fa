"""The probe's draft as lines in the finding's form, and what the reviewer made of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.http import QueryDict
from pydantic import ValidationError

from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.reviews.domain.expectations import Expectation, ExpectationKind, tidy
from reviewhub.reviews.domain.recordings import PointedElement, Recording
from reviewhub.reviews.domain.visits import TEXT_LIMIT
from reviewhub.reviews.queries import drafts
from reviewhub.reviews.queries.page import PullView


@dataclass(frozen=True, slots=True)
class DraftLine:
    group: str
    key: str
    text: str
    value: str | None = None
    is_kept: bool = True


@dataclass(frozen=True, slots=True)
class ShownDraft:
    id: str
    revision_id: int
    recording: str
    is_cut: bool
    lines: list[DraftLine]
    element: PointedElement | None
    should_show: str
    should_be_absent: bool
    longest_value: int = TEXT_LIMIT


def shown(page: PullView, typed: QueryDict) -> ShownDraft | None:
    """`typed` is a form that came back refused, whose edits must not be lost."""
    # Only a visit with the probe makes a draft, so other pages are spared the query.
    if not (page.has_probe and (page.own.visits or page.own.previous)):
        return None
    draft = drafts.own(reviewer_id=page.viewer.pk, pull_id=page.pull.pk)
    if draft is None:
        return None
    recording = draft.recording
    lines = list(_lines(recording))
    element = recording.element
    should_show, should_be_absent = element.text if element else "", False
    if typed.get("draft_id") == draft.id and "recording" in typed:
        should_show = typed.get("should_show", should_show)
        should_be_absent = "should_be_absent" in typed
        kept, values = typed.getlist("keep"), _values(typed)
        lines = [
            replace(line, is_kept=line.key in kept, value=values.get(line.key, line.value))
            for line in lines
        ]
    sent_back = recording.model_dump_json(exclude_defaults=True)
    return ShownDraft(
        draft.id,
        draft.revision_id,
        sent_back,
        recording.is_cut,
        lines,
        element,
        should_show,
        should_be_absent,
    )


def edited(posted: QueryDict) -> tuple[Recording | None, Expectation | None]:
    if "recording" not in posted:
        return None, None
    try:
        recording = Recording.model_validate_json(posted.get("recording", ""))
        kept = recording.edited(posted.getlist("keep"), _values(posted))
    except ValidationError as error:
        raise Refused(cause_of(error)) from None
    return kept, typed_expectation(posted, recording.element)


def typed_expectation(posted: QueryDict, element: PointedElement | None) -> Expectation | None:
    """The field starts with what the element showed. Left so, it expects nothing."""
    if "should_be_absent" in posted:
        return Expectation(should=ExpectationKind.BE_ABSENT)
    if "should_show" not in posted:
        return None
    text = cleaned(posted.get("should_show", ""), name="What it should show", limit=TEXT_LIMIT)
    if element and tidy(text) == tidy(element.text):
        return None
    return Expectation(should=ExpectationKind.SHOW, text=tidy(text))


def cause_of(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    return f"The draft cannot be used. {first['msg']}{f' ({place})' if place else ''}."


def _values(posted: QueryDict) -> dict[str, str]:
    names = (name for name in posted if name.startswith("value-"))
    return {name.removeprefix("value-"): posted.get(name, "") for name in names}


def _lines(recording: Recording) -> Iterator[DraftLine]:
    for index, step in enumerate(recording.steps):
        yield DraftLine("Steps", f"steps-{index}", step.lead, step.typed)
    if recording.element:
        yield DraftLine("Where", "element", f"Pointed at {recording.element}")
    if recording.page:
        yield DraftLine("Where", "page", f"On {recording.page}")
    if recording.window:
        yield DraftLine("Where", "window", f"In a window of {recording.window}")
    for index, error in enumerate(recording.errors):
        yield DraftLine("Script errors", f"errors-{index}", error)
    for index, failure in enumerate(recording.failed_requests):
        yield DraftLine("Failed requests", f"failed_requests-{index}", failure)

"""Reading posted fields. Text is left for the actions to check."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.checks import Answer
from reviewhub.core.web.listing import optional_id
from reviewhub.reviews import adapters
from reviewhub.reviews.actions.checks import Reply
from reviewhub.reviews.domain.findings import (
    MAX_SCREENSHOTS,
    TOO_MANY_SCREENSHOTS,
    FindingKind,
    FindingState,
    Picture,
    SeenIn,
    Severity,
)


def required_id(fields: QueryDict, name: str) -> int:
    if (number := optional_id(fields, name)) is None:
        raise Refused(f"The form did not say which {name} it is for. Send it again.")
    return number


def _choice(
    name: str, among: type[StrEnum], *, default: StrEnum | None = None, required: bool = False
) -> forms.Field:
    cause = f"The {name} must be one of: {', '.join(among)}."
    return forms.TypedChoiceField(
        choices=[(each, each) for each in among],
        coerce=among,
        empty_value=default,
        required=required,
        error_messages={"required": cause, "invalid_choice": cause},
    )


def _seconds(name: str) -> forms.Field:
    cause = f"The field “{name}” must be a number of seconds."
    messages = {"invalid": cause, "min_value": cause}
    return forms.FloatField(required=False, min_value=0, error_messages=messages)


class FindingForm(forms.Form):
    severity = _choice("severity", Severity, default=Severity.BLOCKER)
    kind = _choice("kind", FindingKind, default=FindingKind.OTHER)
    seen_in = _choice("seen_in", SeenIn)


class ResolutionForm(forms.Form):
    state = _choice("state", FindingState, required=True)


class TimeForm(forms.Form):
    focus = _seconds("focus")
    away = _seconds("away")
    earlier = _seconds("earlier")
    before = forms.BooleanField(required=False)


def cleaned(form: forms.Form) -> dict[str, Any]:
    for causes in form.errors.values():
        raise Refused(str(causes[0]))
    return form.cleaned_data


def replies(fields: QueryDict) -> dict[str, Reply]:
    """By item key. A reason left behind by an earlier N/A is dropped."""
    form = forms.Form(fields)
    form.fields = {name: _choice("answer", Answer) for name in fields if name.startswith("answer-")}
    found = {}
    for name, answer in cleaned(form).items():
        key = name.removeprefix("answer-")
        if answer:
            note = fields.get(f"note-{key}", "") if answer is Answer.NOT_APPLICABLE else ""
            found[key] = Reply(answer, note, _replaced(fields, f"was-{key}"))
    return found


def _replaced(fields: QueryDict, name: str) -> frozenset[Reply] | None:
    """Each value is a `Question.stored`."""
    if name not in fields:
        return None
    parts = (value.partition(":") for value in fields.getlist(name))
    return frozenset(
        Reply(Answer(answer), note.strip()) for answer, _, note in parts if answer in list(Answer)
    )


def pictures(files: Sequence[UploadedFile]) -> list[Picture]:
    # Counted before any is decoded, which is the costly part.
    if len(files) > MAX_SCREENSHOTS:
        raise Refused(TOO_MANY_SCREENSHOTS)
    return [_picture(file) for file in files]


def _picture(file: UploadedFile) -> Picture:
    try:
        return adapters.read_picture(file)
    except adapters.BadImage as cause:
        raise Refused(f"“{file.name}” {cause}. The finding was not reported.") from None


def declaration(fields: QueryDict) -> bool | None:
    """Whether the signer asked for the change; None if they did not say."""
    return {"yes": True, "no": False}.get(fields.get("asked_for_it", ""))

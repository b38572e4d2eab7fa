"""Reading posted fields. Text is left for the actions to check."""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import TypeVar

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from reviewhub.actions.checks import Reply
from reviewhub.actions.errors import Refused
from reviewhub.adapters import images
from reviewhub.domain.checks import Answer
from reviewhub.domain.screenshots import MOST_PER_FINDING, TOO_MANY, Picture

Choice = TypeVar("Choice", bound=StrEnum)


def optional_id(fields: QueryDict, name: str) -> int | None:
    text = fields.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None


def required_id(fields: QueryDict, name: str) -> int:
    if (number := optional_id(fields, name)) is None:
        raise Refused(f"The form did not say which {name} it is for. Send it again.")
    return number


def seconds(fields: QueryDict, name: str) -> float:
    try:
        number = float(fields.get(name) or 0)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise Refused(f"The field “{name}” must be a number of seconds.")
    return number


def choice(fields: QueryDict, name: str, among: type[Choice]) -> Choice:
    try:
        return among(fields.get(name, ""))
    except ValueError:
        raise Refused(f"The {name.partition('-')[0]} must be one of: {', '.join(among)}.") from None


def optional_choice(fields: QueryDict, name: str, among: type[Choice]) -> Choice | None:
    return choice(fields, name, among) if fields.get(name) else None


def replies(fields: QueryDict) -> dict[str, Reply]:
    """By item key. A reason left behind by an earlier N/A is dropped."""
    found = {}
    for name in fields:
        kind, _, key = name.partition("-")
        if kind == "answer" and (answer := optional_choice(fields, name, Answer)):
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
    if len(files) > MOST_PER_FINDING:
        raise Refused(TOO_MANY)
    return [_picture(file) for file in files]


def _picture(file: UploadedFile) -> Picture:
    try:
        return images.read_picture(file)
    except images.BadImage as cause:
        raise Refused(f"“{file.name}” {cause}. The finding was not reported.") from None


def declaration(fields: QueryDict) -> bool | None:
    """Whether the signer asked for the change; None if they did not say."""
    return {"yes": True, "no": False}.get(fields.get("asked_for_it", ""))

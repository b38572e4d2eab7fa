"""Forms that read filters from a URL. A bad value raises ValueError with a one-line cause."""

from collections.abc import Mapping
from datetime import date
from enum import StrEnum
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from reviewhub.core.queries import access, repositories

TEXT_LIMIT = 800


class ParameterForm(forms.Form):
    @classmethod
    def read(cls, params: Mapping[str, str]) -> dict[str, Any]:
        """Only the fields validate, since making a form would copy them all for each request."""
        cleaned = {}
        for name, field in cls.base_fields.items():
            given = " ".join(params.get(name, "").split())
            try:
                cleaned[name] = field.clean(given)
            except forms.ValidationError:
                shown = f", not {given!r}" if 0 < len(given) <= TEXT_LIMIT else ""
                raise ValueError(f"'{name}' must be {field.help_text}{shown}.") from None
        return cleaned


class _AnyCaseChoice(forms.TypedChoiceField):
    def to_python(self, value: Any) -> str:
        return str(value).lower()


def text() -> forms.Field:
    wanted = f"plain text of at most {TEXT_LIMIT} characters"
    return forms.CharField(required=False, max_length=TEXT_LIMIT, help_text=wanted)


def flag() -> forms.Field:
    yes, no = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
    return _AnyCaseChoice(
        choices=[(word, word) for word in yes + no],
        coerce=lambda word: word in yes,
        empty_value=False,  # type: ignore[arg-type]
        required=False,
        help_text="1 or 0",
    )


def choice(
    among: type[StrEnum], *, default: StrEnum | None = None, required: bool = False
) -> forms.Field:
    return _AnyCaseChoice(
        choices=[(each, each) for each in among],
        coerce=among,
        empty_value=default,
        required=required,
        help_text=f"one of {', '.join(among)}",
    )


def number(least: int, most: int) -> forms.Field:
    wanted = f"a whole number from {least} to {most}"
    return forms.IntegerField(required=False, min_value=least, max_value=most, help_text=wanted)


def day() -> forms.Field:
    return forms.DateField(
        required=False,
        input_formats=["%Y-%m-%d", "%Y%m%d"],
        # Far enough from the calendar's ends that no period around a date overflows it.
        validators=[MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))],
        help_text="a date such as 2026-01-31, in the years 1970 to 2999",
    )


def repository_id(name: str, viewer: access.Viewer) -> int | None:
    try:
        return repositories.named(name, access.repositories(viewer)).pk if name else None
    except LookupError as error:
        raise ValueError(str(error)) from None

"""Lists that are edited on one page: a form for each row, and blank rows to add with."""

from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.http import QueryDict


class RemovableForm(forms.Form):
    remove = forms.BooleanField(required=False)

    @property
    def is_removed(self) -> bool:
        return bool(self["remove"].value())

    @property
    def is_kept(self) -> bool:
        return not self.is_removed and (bool(self.initial) or self.has_changed())

    def clean(self) -> dict[str, Any] | None:
        if self.is_removed:
            self.errors.clear()
        return self.cleaned_data


class RowForm(RemovableForm):
    # What named the row when the page was opened.
    was = forms.CharField(required=False, widget=forms.HiddenInput)


def as_opened(
    data: QueryDict | None, rows: list[dict[str, Any]], *, prefix: str, key: str
) -> list[dict[str, Any]]:
    """Rows are matched by name, since after a conflict their positions are the other admin's."""
    if data is None:
        return [row | {"was": row[key]} for row in rows]
    known = {row[key]: row for row in rows}
    opened: list[dict[str, Any]] = []
    while was := data.get(f"{prefix}-{len(opened)}-was"):
        opened.append(known.get(was, {key: was}) | {"was": was})
    return opened


class InheritForm(forms.Form):
    inherit = forms.BooleanField(
        label="Go back to inheriting",
        required=False,
        help_text="Drops this repository's own list, so that it follows all repositories again.",
    )

    @property
    def is_chosen(self) -> bool:
        return bool(self["inherit"].value())


def refuse_repeats(
    rows: Iterable[forms.Form], field: str, message: Callable[[object], str]
) -> None:
    """The error goes to the row that was typed in, where there is one."""
    seen = set()
    for row in sorted(rows, key=lambda row: field in row.changed_data):
        value = row.cleaned_data.get(field)
        if value is not None and value in seen:
            row.add_error(field, message(value))
        seen.add(value)

"""Filters and pages that live in the URL."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, QueryDict

PAGE_SIZE = 50
_ID = forms.IntegerField(min_value=0, max_value=2**63 - 1)


@dataclass(frozen=True, slots=True)
class PageAddress:
    path: str
    params: Mapping[str, str]

    @classmethod
    def of(cls, request: HttpRequest, names: Iterable[str]) -> "PageAddress":
        given = {name: request.GET.get(name, "").strip() for name in names}
        return cls(request.path, {name: value for name, value in given.items() if value})

    def but(self, **changes: str) -> "PageAddress":
        """The same query with these parameters changed. An empty value removes its parameter."""
        changed = {**self.params, **changes}
        return PageAddress(self.path, {name: value for name, value in changed.items() if value})

    def __str__(self) -> str:
        return f"{self.path}?{urlencode(self.params)}" if self.params else self.path


def paginate(rows: Any, params: Mapping[str, Any]) -> "Page[Any]":
    """The nearest page that exists, since a list can shrink under its reader."""
    asked = params.get("page", "")[:12]
    return Paginator(rows, PAGE_SIZE).get_page(max(int(asked), 1) if asked.isdecimal() else 1)


def positions(page: "Page[Any]") -> slice:
    """Of the page's rows in the whole list."""
    return slice(max(page.start_index() - 1, 0), page.end_index())


@dataclass(frozen=True, slots=True)
class Select:
    name: str
    label: str
    # Each is a value and its label. The empty value is the default.
    options: tuple[tuple[str, str], ...]
    chosen: str


def select(address: PageAddress, name: str, default: str, options: Mapping[str, str]) -> Select:
    """A value from the URL is offered too, or the form would hide a filter that is in force."""
    chosen = address.params.get(name, "")
    offered = {"": default, **options}
    offered.setdefault(chosen, chosen)
    return Select(name, name.capitalize(), tuple(offered.items()), chosen)


def as_options(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


def as_labelled_options(values: Iterable[str]) -> dict[str, str]:
    return {str(value): value.replace("_", " ").capitalize() for value in values}


def optional_id(fields: QueryDict, name: str) -> int | None:
    try:
        return int(_ID.clean(fields.get(name)))
    except forms.ValidationError:
        return None

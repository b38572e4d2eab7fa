"""The engine of the `.jinja` templates, which are those too large for Django's to render quickly.

Their filters are Django's and ours, under the same names.
"""

from collections.abc import Mapping, MutableMapping
from functools import cache, lru_cache
from typing import Any

from django.conf import settings
from django.template import defaultfilters
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from jinja2 import ChainableUndefined, Environment, FileSystemLoader

from reviewhub.web import filters

_FROM_DJANGO = ("capfirst", "date", "pluralize", "title", "truncatechars", "urlencode")
_ANY_ID = 987654321


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Every include copies these, and a dict is copied faster than Jinja's ChainMap."""
        return {**self.globals, **(d or {})}


def render(name: str, context: Mapping[str, Any]) -> SafeString:
    return mark_safe(_environment().get_template(name).render(context))


def url(name: str, pk: int) -> str:
    """`reverse` for a route that takes one id."""
    before, after = _around_id(name)
    return f"{before}{pk:d}{after}"


@cache
def _around_id(name: str) -> tuple[str, str]:
    before, _, after = reverse(name, args=[_ANY_ID]).partition(str(_ANY_ID))
    return before, after


@cache
def _environment() -> Environment:
    directories: Any = settings.TEMPLATES[0]["DIRS"]
    environment = _Environment(
        loader=FileSystemLoader(directories),
        autoescape=True,
        auto_reload=False,
        # As in Django's templates, a part of nothing is nothing.
        undefined=ChainableUndefined,
    )
    environment.filters |= {name: getattr(defaultfilters, name) for name in _FROM_DJANGO}
    environment.filters["floatformat"] = lru_cache(maxsize=1024)(defaultfilters.floatformat)
    environment.filters |= filters.register.filters
    # Jinja's own, which nothing uses, are left out.
    environment.globals = {"url": url, "reverse": reverse, "django_template": render_to_string}
    return environment

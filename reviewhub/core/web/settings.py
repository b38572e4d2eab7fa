"""What every settings page does: admit admins only, and turn a refusal into a form's error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web.requests import SignedInRequest

READ = ("GET", "HEAD")
WRITE = ("POST",)


def admin_path(
    route: str, view: Callable[..., HttpResponse], methods: tuple[str, ...], *, name: str
) -> URLPattern:
    """Never cached, since some replies hold a secret that is shown once."""

    @wraps(view)
    def guarded(request: SignedInRequest, **arguments: int) -> HttpResponse:
        if not access.may_administer(request.user):
            raise PermissionDenied("Only an admin can open the settings.")
        return view(request, **arguments)

    return path(route, never_cache(require_http_methods(methods)(guarded)), name=name)


def sent(request: SignedInRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_shown_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        form.add_error(None, str(refusal))


def show(request: SignedInRequest, template: str, **context: object) -> HttpResponse:
    return render(request, f"settings/{template}.html", context, status=status_for(context))


def status_for(context: dict[str, object]) -> int:
    is_refused = any(isinstance(each, BaseForm) and each.errors for each in context.values())
    return 422 if is_refused else 200

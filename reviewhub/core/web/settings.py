"""Shared by the settings pages: the admin check, error messages and secrets shown once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

from cryptography.fernet import Fernet, InvalidToken
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models.fields import encryption_key

READ = ("GET", "HEAD")
WRITE = ("POST",)
LIFETIME_SECONDS = 300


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
    return render(request, template, context, status=status_for(context))


def status_for(context: dict[str, object]) -> int:
    is_refused = any(isinstance(each, BaseForm) and each.errors for each in context.values())
    return 422 if is_refused else 200


def keep(request: HttpRequest, name: str, secret: str) -> None:
    """Encrypted, since sessions are in the database."""
    request.session[f"shown_once:{name}"] = (
        Fernet(encryption_key()).encrypt(secret.encode()).decode()
    )


def take(request: HttpRequest, name: str) -> str:
    """Empty if there is none, or it has been shown."""
    kept = request.session.pop(f"shown_once:{name}", "") if request.method == "GET" else ""
    try:
        return Fernet(encryption_key()).decrypt(kept, ttl=LIFETIME_SECONDS).decode()
    except InvalidToken:
        return ""

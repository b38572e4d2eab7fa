"""Slowing password guesses without letting a stranger lock an account's owner out.

Failures count against the address they came from, and far more loosely against the account. A
browser that has signed in before is counted by itself, whatever others do (a "device cookie").
"""

import secrets
from datetime import timedelta

from allauth.core import ratelimit
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from reviewhub.core.web.limits import address_of
from reviewhub.models import User

COOKIE = "reviewhub_browser"
COOKIE_LIFETIME = timedelta(days=365)


def allows(request: HttpRequest, username: str) -> bool:
    return all(
        ratelimit.consume(request, action=action, key=key, dry_run=True)
        for action, key in _counters(request, username)
    )


def count_failure(request: HttpRequest, username: str) -> None:
    for action, key in _counters(request, username):
        ratelimit.consume(request, action=action, key=key)


def remember_browser(response: HttpResponse, user: User) -> None:
    response.set_signed_cookie(
        COOKIE,
        secrets.token_urlsafe(16),
        salt=str(user.pk),
        max_age=COOKIE_LIFETIME,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _counters(request: HttpRequest, username: str) -> list[tuple[str, str]]:
    """Each is an action in ACCOUNT_RATE_LIMITS, with its key."""
    user = User.objects.filter(username__iexact=username).first()
    # The password's hash is in the key, so setting a password starts every count afresh.
    account = f"{user.pk}:{user.password}" if user else f"unknown:{username.lower()}"
    if user and (browser := request.get_signed_cookie(COOKIE, None, salt=str(user.pk))):
        return [("wrong_password", f"{account}:{browser}")]
    return [
        ("wrong_password", f"{account}:{address_of(request)}"),
        ("wrong_password_from_strangers", account),
    ]

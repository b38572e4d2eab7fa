"""Tickets that admit one browser to one environment, which a proxy can check by itself."""

import secrets
from datetime import datetime, timedelta
from urllib.parse import urlencode

import jwt

ENTRANCE = "/.reviewhub/enter"
TICKET_LIFETIME = timedelta(minutes=2)


def entrance_url(origin: str, *, admission_key: str, page: str, now: datetime) -> str:
    """The proxy takes the ticket once, sets its cookie and forwards to `page`, a path."""
    claims = {"jti": secrets.token_urlsafe(16), "exp": now + TICKET_LIFETIME, "page": page}
    return f"{origin}{ENTRANCE}?{urlencode({'ticket': jwt.encode(claims, admission_key, 'HS256')})}"

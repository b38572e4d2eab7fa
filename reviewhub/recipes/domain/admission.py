"""Tickets that admit one browser to one environment, which a proxy can check by itself."""

import hmac
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import jwt

ENTRANCE = "/.reviewhub/enter"
TICKET_LIFETIME = timedelta(minutes=2)
COOKIE_LIFETIME = timedelta(hours=12)

# Browsers read a backslash as a slash and skip tabs, so either could lead to another host.
_LOCAL_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f]*")


@dataclass(frozen=True)
class AdmissionTicket:
    id: str
    page: str
    expires_at: datetime


def entrance_url(origin: str, *, admission_key: str, page: str, now: datetime) -> str:
    """The proxy takes the ticket once, sets its cookie and forwards to `page`, a path."""
    claims = {"jti": secrets.token_urlsafe(16), "exp": now + TICKET_LIFETIME, "page": page}
    return f"{origin}{ENTRANCE}?{urlencode({'ticket': jwt.encode(claims, admission_key, 'HS256')})}"


def read_ticket(text: str, *, admission_key: str, now: datetime) -> AdmissionTicket | None:
    """None if it is forged, expired or for another environment."""
    try:
        claims = jwt.decode(text, admission_key, ["HS256"], options={"verify_exp": False})
    except jwt.InvalidTokenError:
        return None
    page = claims["page"] if _LOCAL_PATH.fullmatch(claims["page"]) else "/"
    ticket = AdmissionTicket(claims["jti"], page, datetime.fromtimestamp(claims["exp"], UTC))
    return ticket if now < ticket.expires_at else None


def make_cookie(*, admission_key: str, now: datetime) -> str:
    return _signed(str(int((now + COOKIE_LIFETIME).timestamp())), admission_key)


def is_valid_cookie(value: str, *, admission_key: str, now: datetime) -> bool:
    expiry = value.partition(".")[0]
    return (
        value.isascii()
        and hmac.compare_digest(value, _signed(expiry, admission_key))
        and now.timestamp() < int(expiry)
    )


def _signed(expiry: str, admission_key: str) -> str:
    signature = hmac.digest(admission_key.encode(), f"cookie {expiry}".encode(), "sha256")
    return f"{expiry}.{signature.hex()}"

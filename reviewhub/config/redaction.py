"""Takes secrets out of text that is about to be logged."""

import re
import threading

HIDDEN = "[hidden]"
# Redacting shorter values would also hide ordinary words.
SHORTEST_KNOWN = 8
# Installation tokens rotate every hour, so the oldest values are evicted.
MAX_KNOWN = 5000

_known: dict[str, None] = {}
_adding = threading.Lock()

_ADDRESS = re.compile(r"\b([a-z][a-z0-9+]{0,20})://(\S+)", re.IGNORECASE)
# In a chat service's own scheme, the secret stands where the host would.
_SCHEMES_WITH_HOSTS = {"http", "https", "postgres", "postgresql", "redis", "rediss"}
_HOST = re.compile(r"[\w.\-\[\]:]*")
# The first group stays, and the rest of the match goes.
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)",
        r"(\?)[\w.%\[\]-]+=[^\s'\"]*",
        r"(?i)(\b(?:bearer|basic|token) )(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{8,}",
        r"(?i)((?:password|secret|token|api[_-]?key|authorization|cookie)(?:['\"]: |=))"
        r"(?:b?'[^']*'|\"[^\"]*\"|\S+)",
        r"(?i)(\b(?:authorization|cookie|[a-z]+-token): ).+",
        r"()\b(?:gh[oprsu]_|github_pat_|glpat-|lin_api_|xox[a-z]-|ATATT|eyJ)[\w.=-]{8,}",
        # Our own tokens and keys. A commit's id has no capitals, so it stays.
        r"()(?<![\w-])(?=[\w-]*[A-Z])(?=[\w-]*[a-z])[\w-]{43,}",
        # How requests, pydantic and PostgreSQL quote what they were given.
        r"(with url: |input_value=|DETAIL: ).+",
    )
]


def remember(secret: str) -> str:
    """Registers a secret to be redacted from this process's logs, and returns it."""
    if len(secret) >= SHORTEST_KNOWN and secret not in _known:
        with _adding:
            _known[secret] = None
            if len(_known) > MAX_KNOWN:
                del _known[next(iter(_known))]
    return secret


def redact(text: str) -> str:
    for secret in sorted(_known.copy(), key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    text = _ADDRESS.sub(_only_the_host, text)
    for shape in _SHAPES:
        text = shape.sub(rf"\1{HIDDEN}", text)
    return text


def _only_the_host(address: re.Match[str]) -> str:
    """A path can be a secret too: a chat webhook's is."""
    scheme, rest = address.groups()
    after_password = rest.rpartition("@")[2]
    host = _HOST.match(after_password)
    # An @ after a slash may end a password or lie in a path, so neither side is safe to show.
    is_unclear = "/" in rest.removesuffix(after_password)
    if scheme.lower() not in _SCHEMES_WITH_HOSTS or is_unclear or not host:
        return f"{scheme}://{HIDDEN}"
    return f"{scheme}://{host[0]}" + (f"/{HIDDEN}" if after_password[host.end() + 1 :] else "")

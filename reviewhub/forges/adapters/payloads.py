"""Checking a webhook's body, and picking values out of it whatever its shape."""

import hashlib
import hmac
import json
import re
from collections.abc import Mapping
from urllib.parse import unquote_to_bytes

from reviewhub.core.adapters.errors import BadSignature, MalformedDelivery
from reviewhub.core.adapters.text import storable

_SHA = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_FORM_PAYLOAD = re.compile(rb"(?:^|&)payload=([^&]*)")


def check_signature(signed: bytes, *, claimed: str, secret: str) -> None:
    claimed = storable(claimed).removeprefix("sha256=")
    expected = hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest()
    if not secret or not hmac.compare_digest(claimed.encode(), expected.encode()):
        raise BadSignature("The signature does not match the webhook's secret.")


def unwrapped(headers: Mapping[str, str], body: bytes) -> bytes:
    """The JSON inside a form; any other body as it is. `headers` has lower-case names."""
    is_form = headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
    field = _FORM_PAYLOAD.search(body) if is_form else None
    return unquote_to_bytes(field[1].replace(b"+", b" ")) if field else body


def json_object(document: bytes) -> str:
    try:
        payload = document.decode()
        is_object = isinstance(json.loads(payload), dict)
    except (ValueError, RecursionError):
        raise MalformedDelivery("The body is not valid JSON.") from None
    if not is_object:
        raise MalformedDelivery("The body is not a JSON object.")
    return payload


def at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def number_at(payload: object, *keys: str, below: int = 2**31) -> int | None:
    value = at(payload, *keys)
    return value if type(value) is int and 0 < value < below else None


def sha_at(payload: object, *keys: str) -> str:
    value = at(payload, *keys)
    return value if isinstance(value, str) and _SHA.fullmatch(value) else ""

"""Verifying a webhook's body, and parsing the events that Gitea and GitHub share."""

import hashlib
import hmac
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote_to_bytes

from reviewhub.core.adapters.errors import BadSignature, MalformedDelivery
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, Hint, StatusState
from reviewhub.core.domain.text import storable
from reviewhub.gate.domain.comments import is_as_written, is_marked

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


def shared_hints(repository_id: int, event: str, payload: Mapping[str, Any]) -> list[Hint]:
    if event == "repository":
        return [Hint(repository_id)]
    if event == "status":
        return _status_hints(repository_id, payload)
    if event in ("issues", "issue_comment"):
        return _issue_hints(repository_id, event, payload)
    number = number_at(payload, "pull_request", "number")
    if not event.startswith("pull_request") or number is None:
        return []
    # An ended pull's event can name its branch's tip, which need not be its head.
    is_ended = at(payload, "pull_request", "state") == "closed"
    sha = "" if is_ended else sha_at(payload, "pull_request", "head", "sha")
    return [Hint(repository_id, number, sha)]


def says_private(payload: Mapping[str, Any]) -> bool:
    """GitLab's levels are 0 for private, 10 for internal and 20 for public."""
    level = at(payload, "project", "visibility_level")
    return at(payload, "repository", "private") is True or level in (0, 10)


def _status_hints(repository_id: int, payload: Mapping[str, Any]) -> list[Hint]:
    sha, state = sha_at(payload, "sha"), payload.get("state")
    if not sha:
        return []
    if payload.get("context") == GATE_CONTEXT and state in tuple(StatusState):
        return [Hint(repository_id, sha=sha, gate_state=StatusState(str(state)))]
    return [Hint(repository_id, sha=sha)]


def _issue_hints(repository_id: int, event: str, payload: Mapping[str, Any]) -> list[Hint]:
    number = number_at(payload, "issue", "number")
    if number is None:
        return []
    if at(payload, "issue", "pull_request") is not None:
        if _echoes_our_comment(payload):
            return []
        return [Hint(repository_id, number, is_deployed=_edits_anothers_comment(payload))]
    return [Hint(repository_id, ticket_number=number)] if event == "issues" else []


def _edits_anothers_comment(payload: Mapping[str, Any]) -> bool:
    """Such an edit can bring news of a preview, and of nothing else."""
    body, before = at(payload, "comment", "body"), at(payload, "changes", "body", "from")
    if before is None and at(payload, "comment", "user", "type") == "Bot":
        before = body
    is_anothers = all(isinstance(text, str) and not is_marked(text) for text in (body, before))
    return payload.get("action") == "edited" and is_anothers


def _echoes_our_comment(payload: Mapping[str, Any]) -> bool:
    """Also true of someone else's copy of our comment, which can be ignored as well."""
    body = at(payload, "comment", "body")
    return payload.get("action") != "deleted" and isinstance(body, str) and is_as_written(body)

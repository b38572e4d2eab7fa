"""Webhooks from Gitea and Forgejo."""

import hashlib
from collections.abc import Mapping
from typing import Any

from reviewhub.core.adapters.text import storable
from reviewhub.core.domain.forge_facts import Hint
from reviewhub.forges.adapters.base import Received
from reviewhub.forges.adapters.hints import shared_hints
from reviewhub.forges.adapters.payloads import check_signature, json_object, number_at, unwrapped


class GiteaWebhooks:
    def receive(self, headers: Mapping[str, str], body: bytes, secret: str) -> Received:
        headers = {name.lower(): value for name, value in headers.items()}
        # Gitea signs the JSON inside a form, not the form.
        document = unwrapped(headers, body)
        claimed = _header(headers, "signature") or headers.get("x-hub-signature-256", "")
        check_signature(document, claimed=claimed, secret=secret)
        return Received(
            guid=_header(headers, "delivery") or hashlib.sha256(document).hexdigest(),
            event=_header(headers, "event"),
            payload=json_object(document),
        )

    def hints(self, event: str, payload: Mapping[str, Any]) -> list[Hint]:
        repository_id = number_at(payload, "repository", "id", below=2**63)
        return shared_hints(repository_id, event, payload) if repository_id else []


def _header(headers: Mapping[str, str], name: str) -> str:
    values = (headers.get(f"x-{sender}-{name}") for sender in ("gitea", "forgejo", "github"))
    return storable(next(filter(None, values), ""))[:64]

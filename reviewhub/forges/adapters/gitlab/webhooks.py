import hashlib
import hmac
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from reviewhub.core.adapters.errors import BadSignature
from reviewhub.core.domain.forge_facts import Hint
from reviewhub.core.domain.text import storable
from reviewhub.environments.domain.deployments import is_live_site
from reviewhub.forges.adapters.base import Received
from reviewhub.forges.adapters.webhooks import at, json_object, number_at, sha_at
from reviewhub.gate.domain.comments import is_as_written

_PREFIX = "whsec_"


def signing_token(secret: str) -> str:
    """A connection's webhook secret, in the form that GitLab signs with."""
    return _PREFIX + b64encode(_signing_key(secret)).decode()


class GitLabWebhooks:
    def receive(self, headers: Mapping[str, str], body: bytes, secret: str) -> Received:
        headers = {name.lower(): storable(value) for name, value in headers.items()}
        has_token = hmac.compare_digest(headers.get("x-gitlab-token", "").encode(), secret.encode())
        if not secret or not (has_token or _is_signed(headers, body, secret)):
            raise BadSignature("Neither the token nor the signature matches the webhook's secret.")
        # GitLab's two UUID headers do not identify a delivery across a resend.
        guid = headers.get("webhook-id") or headers.get("idempotency-key")
        return Received(
            guid=guid or hashlib.sha256(body).hexdigest(),
            event=headers.get("x-gitlab-event", ""),
            payload=json_object(body),
        )

    def hints(self, event: str, payload: Mapping[str, Any]) -> list[Hint]:
        project_id = number_at(payload, "project", "id", below=2**63) or number_at(
            payload, "project_id", below=2**63
        )
        if project_id is None:
            return []
        details = payload.get("object_attributes")
        match payload.get("object_kind"):
            case "merge_request" if number := number_at(details, "iid"):
                is_open = at(details, "state") == "opened"
                sha = sha_at(details, "last_commit", "id") if is_open else ""
                return [Hint(project_id, number, sha)]
            case "note" if number := number_at(payload, "merge_request", "iid"):
                text = at(details, "note")
                is_our_echo = isinstance(text, str) and is_as_written(text)
                is_edit = at(details, "action") == "update"
                return [] if is_our_echo else [Hint(project_id, number, is_deployed=is_edit)]
            case "issue" | "work_item" if number := number_at(details, "iid"):
                return [Hint(project_id, ticket_number=number)]
            case "pipeline":
                is_for_a_pull = bool(payload.get("merge_request"))
                return _commit_hints(project_id, details, may_be_test_merge=is_for_a_pull)
            case "build":
                is_for_a_pull = str(payload.get("ref")).startswith("refs/merge-requests/")
                return _commit_hints(project_id, payload, may_be_test_merge=is_for_a_pull)
            case "deployment" if not is_live_site(str(payload.get("environment"))):
                # Only this link holds the whole commit id.
                linked = {"sha": str(payload.get("commit_url")).rpartition("/")[2]}
                return [Hint(project_id, sha=sha_at(linked, "sha"), is_deployed=True)]
        return []


def _commit_hints(project_id: int, details: object, *, may_be_test_merge: bool) -> list[Hint]:
    if not (sha := sha_at(details, "sha")):
        return []
    # Such an event does not name the head. As with a deployment, an unknown commit starts a poll.
    test_merge = [Hint(project_id, sha=sha, is_deployed=True)] if may_be_test_merge else []
    return [Hint(project_id, sha=sha), *test_merge]


def _signing_key(secret: str) -> bytes:
    if secret.startswith(_PREFIX):
        with suppress(ValueError):
            return b64decode(secret.removeprefix(_PREFIX), validate=True)
    return hashlib.sha256(secret.encode()).digest()


def _is_signed(headers: Mapping[str, str], body: bytes, secret: str) -> bool:
    """The timestamp's age is not checked: a replay only makes us read the API again."""
    lead = f"{headers.get('webhook-id', '')}.{headers.get('webhook-timestamp', '')}."
    expected = b"v1," + b64encode(hmac.digest(_signing_key(secret), lead.encode() + body, "sha256"))
    claims = headers.get("webhook-signature", "").split()
    return any(hmac.compare_digest(claim.encode(), expected) for claim in claims)

import hashlib
from collections.abc import Mapping
from typing import Any

from reviewhub.core.domain.forge_facts import Hint
from reviewhub.core.domain.text import storable
from reviewhub.environments.domain.deployments import is_live_site
from reviewhub.forges.adapters.base import Received
from reviewhub.forges.adapters.webhooks import (
    at,
    check_signature,
    json_object,
    number_at,
    sha_at,
    shared_hints,
    unwrapped,
)


class GitHubWebhooks:
    def receive(self, headers: Mapping[str, str], body: bytes, secret: str) -> Received:
        headers = {name.lower(): storable(value) for name, value in headers.items()}
        # GitHub signs the body as sent, also when it is a form.
        check_signature(body, claimed=headers.get("x-hub-signature-256", ""), secret=secret)
        return Received(
            guid=headers.get("x-github-delivery") or hashlib.sha256(body).hexdigest(),
            event=headers.get("x-github-event", ""),
            payload=json_object(unwrapped(headers, body)),
        )

    def hints(self, event: str, payload: Mapping[str, Any]) -> list[Hint]:
        repository_id = number_at(payload, "repository", "id", below=2**63)
        if repository_id is None:
            return []
        # Only an App hears of a merge group, and the next poll may be far off.
        is_queued = event == "pull_request" and payload.get("action") in ("enqueued", "dequeued")
        if event == "merge_group" or is_queued:
            return [Hint(repository_id)]
        if event in ("check_run", "check_suite", "workflow_run"):
            # A suite is requested on every push, before it has anything to report.
            is_news = event == "check_run" or payload.get("action") != "requested"
            sha = sha_at(payload, event, "head_sha")
            return [Hint(repository_id, sha=sha)] if sha and is_news else []
        if event in ("deployment", "deployment_status"):
            sha = sha_at(payload, "deployment", "sha")
            is_live = is_live_site(str(at(payload, "deployment", "environment")))
            return [Hint(repository_id, sha=sha, is_deployed=True)] if sha and not is_live else []
        return shared_hints(repository_id, event, payload)

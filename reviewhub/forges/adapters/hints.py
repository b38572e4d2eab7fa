"""What to read again after the events that Gitea and GitHub word alike."""

from collections.abc import Mapping
from typing import Any

from reviewhub.core.domain.forge_facts import GATE_CONTEXT, Hint, StatusState
from reviewhub.forges.adapters.payloads import at, number_at, sha_at
from reviewhub.gate.domain.comments import is_as_written, is_marked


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
    """A stranger's copy passes too, and is no news either."""
    body = at(payload, "comment", "body")
    return payload.get("action") != "deleted" and isinstance(body, str) and is_as_written(body)

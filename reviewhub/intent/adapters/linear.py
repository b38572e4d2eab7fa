from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx
from pydantic import AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from reviewhub.config import clock
from reviewhub.core.adapters import errors
from reviewhub.core.adapters.errors import ForgeRefused, ForgeUnavailable, NotFound, RateLimited
from reviewhub.core.adapters.http import ForgeClient, HttpReply
from reviewhub.intent.adapters.base import TrackerAccess, TrackerTicket

API_URL = "https://api.linear.app/graphql"

_WORKSPACE_QUERY = "query { organization { urlKey } }"
_TEAMS_QUERY = "query($key: String!) { teams(filter: { key: { eq: $key } }) { nodes { key } } }"
_ISSUE_QUERY = "query($key: String!) { issue(id: $key) { identifier title description } }"


class _Workspace(BaseModel):
    name: str = Field(
        validation_alias=AliasPath("data", "organization", "urlKey"), pattern=r"^[\w.~-]+$"
    )


class _Teams(BaseModel):
    nodes: list[object] = Field(validation_alias=AliasPath("data", "teams", "nodes"))


class _Issue(BaseModel):
    identifier: str
    title: str
    description: str | None = None


class _IssueReply(BaseModel):
    issue: _Issue | None = Field(validation_alias=AliasPath("data", "issue"))


class _Error(BaseModel):
    message: str = ""
    type: str = Field("", validation_alias=AliasPath("extensions", "type"))
    code: str = Field("", validation_alias=AliasPath("extensions", "code"))


class _Errors(BaseModel):
    errors: list[_Error] = []


_WORKSPACE, _TEAMS, _ISSUE = TypeAdapter(_Workspace), TypeAdapter(_Teams), TypeAdapter(_IssueReply)


class Linear:
    def __init__(self, access: TrackerAccess, timeout_seconds: float) -> None:
        # An API key goes without "Bearer".
        self._client = _Client(
            access.api_url,
            token=access.token,
            headers={"Authorization": access.token},
            timeout_seconds=timeout_seconds,
        )

    def close(self) -> None:
        self._client.close()

    def web_url(self) -> str:
        return f"https://linear.app/{self._ask(_WORKSPACE_QUERY).read(_WORKSPACE).name}"

    def has_project(self, key: str) -> bool:
        return bool(self._ask(_TEAMS_QUERY, key=key).read(_TEAMS).nodes)

    def ticket(self, key: str) -> TrackerTicket | None:
        try:
            issue = self._ask(_ISSUE_QUERY, key=key).read(_ISSUE).issue
        except NotFound:
            return None
        if issue is None:
            return None
        return TrackerTicket(issue.identifier, issue.title, issue.description or "")

    def _ask(self, query: str, **variables: str) -> HttpReply:
        return self._client.post("", {"query": query, "variables": variables})


class _Client(ForgeClient):
    """Linear names the cause in the body, under HTTP 200 or 400, even for a rate limit."""

    def _send(
        self, method: str, url: httpx.URL, document: Mapping[str, Any] | None, etag: str
    ) -> HttpReply:
        reply = super()._send(method, url, document, etag)
        with suppress(ValidationError):
            for error in _Errors.model_validate_json(reply.body).errors:
                _raise(error, reply)
        return reply


def _raise(error: _Error, reply: HttpReply) -> None:
    if error.code == "RATELIMITED" or error.type == "ratelimited" or reply.status == 429:
        wait = _wait_seconds(reply.headers)
        raise RateLimited(f"Linear is limiting requests for {wait:.0f} s.", wait_seconds=wait)
    if error.type == "authentication error" or reply.status == 401:
        raise ForgeRefused("Linear refused the API key. Check that it has not been revoked.")
    if error.type == "forbidden" or error.message.startswith("Entity not found"):
        raise NotFound("Linear has no such thing, or the API key may not read it.")
    raise ForgeUnavailable(f"Linear answered with an error (HTTP {reply.status}).")


def _wait_seconds(headers: httpx.Headers) -> float:
    for budget in ("requests", "complexity"):
        reset = headers.get(f"x-ratelimit-{budget}-reset", "")
        if headers.get(f"x-ratelimit-{budget}-remaining") == "0" and reset.isdecimal():
            wait = float(reset) / 1000 - clock.now().timestamp()
            return min(max(wait, 1.0), errors.MAX_WAIT_SECONDS)
    return errors.wait_seconds(headers)

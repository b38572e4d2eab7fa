"""Jira Cloud (REST API 3) and Jira Data Center (REST API 2)."""

from base64 import b64encode
from contextlib import closing
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field, TypeAdapter

from reviewhub.core.adapters.errors import ForgeRefused, NotFound
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.intent.adapters import jira_documents, jira_wiki
from reviewhub.intent.adapters.base import TrackerAccess, TrackerTicket
from reviewhub.intent.domain.intent import TrackerKind

GATEWAY_PATH = "/ex/jira/"


class _Account(BaseModel):
    active: bool


class _Tenant(BaseModel):
    cloud_id: UUID = Field(alias="cloudId")


class _Issue(BaseModel):
    key: str
    fields: dict[str, Any]
    names: dict[str, str | None] = {}


_ACCOUNT, _TENANT, _ISSUE = TypeAdapter(_Account), TypeAdapter(_Tenant), TypeAdapter(_Issue)


class Jira:
    def __init__(self, access: TrackerAccess, timeout_seconds: float) -> None:
        self._web_url = access.web_url
        version, headers = 2, {}
        if access.kind is TrackerKind.JIRA_CLOUD:
            pair = b64encode(f"{access.email}:{access.token}".encode()).decode()
            version, headers = 3, {"Authorization": f"Basic {pair}"}
        self._client = ForgeClient(
            f"{access.api_url}/rest/api/{version}",
            token=access.token,
            headers=headers,
            timeout_seconds=timeout_seconds,
        )

    def close(self) -> None:
        self._client.close()

    def web_url(self) -> str:
        self._require_sign_in()
        return self._web_url

    def has_project(self, key: str) -> bool:
        try:
            self._client.get(f"/project/{key}")
        except NotFound:
            return False
        return True

    def ticket(self, key: str) -> TrackerTicket | None:
        # A field for acceptance criteria has another id on every site, so it is found by name.
        wanted = {"fields": "*all,-comment,-worklog,-attachment", "expand": "names"}
        try:
            issue = self._client.get(f"/issue/{key}", wanted).read(_ISSUE)
        except (NotFound, ForgeRefused):
            # Jira may take an expired token for an anonymous visitor, and hide everything.
            self._require_sign_in()
            return None
        parts = [_markdown(issue.fields.get("description"))]
        for field, name in sorted(issue.names.items()):
            is_criteria = (name or "").strip().lower() == "acceptance criteria"
            if is_criteria and (criteria := _markdown(issue.fields.get(field))):
                parts += ["## Acceptance criteria", criteria]
        title = str(issue.fields.get("summary") or "")
        return TrackerTicket(issue.key, title, "\n\n".join(filter(None, parts)))

    def _require_sign_in(self) -> None:
        self._client.get("/myself").read(_ACCOUNT)


def scoped_api_url(web_url: str, gateway_url: str, timeout_seconds: float) -> str:
    """A token with scopes works only through Atlassian's gateway, under the site's id."""
    with closing(ForgeClient(web_url, timeout_seconds=timeout_seconds)) as client:
        tenant = client.get("/_edge/tenant_info").read(_TENANT)
    return f"{gateway_url}{GATEWAY_PATH}{tenant.cloud_id}"


def _markdown(value: object) -> str:
    if isinstance(value, str):
        return jira_wiki.to_markdown(value)
    return jira_documents.to_markdown(value)

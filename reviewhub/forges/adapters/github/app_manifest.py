"""Registering a GitHub App from a manifest."""

import json
import secrets
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import quote

from pydantic import TypeAdapter

from reviewhub.core.adapters.errors import NotFound
from reviewhub.core.adapters.http import ForgeClient, github_api_url
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.gitea.replies import Id, User
from reviewhub.forges.adapters.github.app import AppPage
from reviewhub.forges.adapters.github.setup import EVENTS
from reviewhub.forges.domain import AppRegistration


@dataclass(frozen=True, slots=True)
class AppPermission:
    key: str
    title: str
    level: str
    purpose: str


PERMISSIONS = (
    AppPermission("statuses", "Commit statuses", "write", "Post the verdict"),
    AppPermission("pull_requests", "Pull requests", "write", "Read pulls, keep one comment"),
    AppPermission("checks", "Checks", "read", "Follow CI"),
    AppPermission("contents", "Contents", "read", "Read branches, the merge queue's included"),
    AppPermission("deployments", "Deployments", "read", "Find environments"),
    AppPermission("issues", "Issues", "write", "Read tickets and previews, file findings"),
    AppPermission("merge_queues", "Merge queues", "read", "Hear of a queued pull"),
    AppPermission("metadata", "Metadata", "read", "List repositories, follow a rename"),
)


class _Converted(AppPage):
    id: Id
    name: Text
    slug: Text
    owner: User | None = None
    pem: Text
    webhook_secret: Text | None = None


_CONVERTED = TypeAdapter(_Converted)


def manifest(*, home_url: str, created_url: str, installed_url: str, webhook_url: str) -> str:
    """Without `webhook_url`, the App gets no events."""
    document: dict[str, object] = {
        # Names are unique across GitHub. The admin can change this one before confirming.
        "name": f"ReviewHub {secrets.token_hex(3)}",
        "description": "Holds a merge until a person has tried the change.",
        "url": home_url,
        "redirect_url": created_url,
        "setup_url": installed_url,
        "setup_on_update": True,
        "public": False,
        "default_permissions": {each.key: each.level for each in PERMISSIONS},
    }
    if webhook_url:
        document["hook_attributes"] = {"url": webhook_url, "active": True}
        document["default_events"] = [*EVENTS, "merge_group"]
    return json.dumps(document)


def registration_url(web_url: str, *, organisation: str, state: str) -> str:
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{web_url}{owner}/settings/apps/new?state={state}"


def convert(web_url: str, code: str) -> AppRegistration:
    with closing(ForgeClient(github_api_url(web_url))) as client:
        try:
            reply = client.post(f"/app-manifests/{quote(code, safe='')}/conversions", {})
        except NotFound:
            raise NotFound(
                "GitHub's code has been used, or is over an hour old. "
                "Delete the App on GitHub if it is there, and create it again."
            ) from None
    app = reply.read(_CONVERTED)
    return AppRegistration(
        external_id=app.id,
        name=app.name,
        slug=app.slug,
        owner=app.owner.login if app.owner else "",
        page_url=app.page_url(web_url),
        private_key=app.pem,
        # An App with no webhook has no secret, and an empty one would let anybody sign.
        webhook_secret=app.webhook_secret or secrets.token_urlsafe(32),
    )

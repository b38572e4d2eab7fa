"""Vercel: the comment has the address, and the status tells the commit."""

import base64
import re

from pydantic import BaseModel, Field

from reviewhub.core.domain.forge_facts import Run
from reviewhub.core.domain.text import Text
from reviewhub.environments.adapters.markup import (
    RUN_STATES,
    Markup,
    MarkupPassage,
    state_in,
    words,
)
from reviewhub.environments.domain.environments import EnvironmentState as State
from reviewhub.environments.domain.previews import Host, Preview

_HEADER = re.compile(r"\s*\[vc\]: #[^:\s]*:(\S*)")
_CONTEXT = re.compile(r"Vercel(?: [-\u2013\u2014] (.+))?")
_SKIPPED = ("ignored", "skipped", "canceled")
_STATES = {
    **dict.fromkeys(("deployed", "ready", *_SKIPPED), State.READY),
    **dict.fromkeys(("failed", "error"), State.FAILED),
}


class _VercelProject(BaseModel):
    name: Text
    address: Text = Field("", alias="previewUrl")
    status: Text = Field("", alias="nextCommitStatus")


class _Header(BaseModel):
    projects: list[_VercelProject]


def read_comment(body: str) -> list[Preview]:
    if not (header := _HEADER.match(body)):
        return []
    rows = {}
    for row in Markup(body).records():
        if name := row.get("project") or row.get("name"):
            links = MarkupPassage(links=[link for cell in row.values() for link in cell.links])
            status = row.get("deployment") or row.get("status") or MarkupPassage()
            url = links.labelled("Preview") or links.labelled("Visit Preview")
            rows[name.text.strip()] = (status.text, url)
    for project in _projects(header[1]):
        status_text, url = rows.get(project.name, ("", ""))
        if project.address:
            url = project.address if "://" in project.address else f"https://{project.address}"
        rows[project.name] = (project.status or status_text, url)
    return [
        Preview(Host.VERCEL, name, state_in(said, _STATES), url, is_skipped=_is_skipped(said))
        for name, (said, url) in rows.items()
    ]


def read_run(run: Run) -> Preview | None:
    if not (context := _CONTEXT.fullmatch(run.name)) or run.state not in RUN_STATES:
        return None
    is_skipped = _is_skipped(run.description)
    return Preview(Host.VERCEL, context[1] or "", RUN_STATES[run.state], is_skipped=is_skipped)


def _projects(encoded: str) -> list[_VercelProject]:
    try:
        return _Header.model_validate_json(base64.b64decode(f"{encoded}==")).projects
    except ValueError:
        return []


def _is_skipped(said: str) -> bool:
    return any(word in _SKIPPED for word in words(said).split())

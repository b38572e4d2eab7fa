"""Cloudflare: Pages has a check run and a comment, Workers only a comment."""

import re

from reviewhub.core.domain.forge_facts import Run
from reviewhub.environments.adapters.markup import RUN_STATES, Markup, MarkupPassage, state_in
from reviewhub.environments.domain.environments import EnvironmentState as State
from reviewhub.environments.domain.previews import Host, Preview

APPS = ("cloudflare-workers-and-pages", "cloudflare-pages")

_RUN = re.compile(r"Cloudflare Pages(?:: (.+))?")
_HEADING = re.compile(r"Deploying (\S+) with")
_PROJECT = re.compile(r"https://[\w-]+\.([\w-]+)\.pages\.dev")
_STATES = {
    "failed": State.FAILED,
    **dict.fromkeys(("successful", "success", "ready", "deployed"), State.READY),
}


def read_comment(body: str) -> list[Preview]:
    if "Deploying" not in body or "Cloudflare" not in body:
        return []
    markup = Markup(body)
    if sha := markup.beside("latest commit").sha:
        # This address is fixed to the commit; the branch's moves.
        url = markup.beside("preview url").url
        heading = _HEADING.search(markup.whole.text)
        name = heading[1] if heading else _project(url) or "Cloudflare Pages"
        state = state_in(markup.beside("status").text, _STATES)
        return [Preview(Host.CLOUDFLARE, name, state, url, sha)]
    # Earlier builds are listed below the latest.
    workers = [worker for row in markup.records() if (worker := _worker(row))]
    return list({worker.name: worker for worker in reversed(workers)}.values())


def read_run(run: Run) -> Preview | None:
    named = _RUN.fullmatch(run.name)
    if not named or run.reporter not in APPS or run.state not in RUN_STATES:
        return None
    url = Markup(run.summary).beside("preview url").url
    return Preview(Host.CLOUDFLARE, named[1] or _project(url), RUN_STATES[run.state], url)


def _project(url: str) -> str:
    return found[1] if (found := _PROJECT.match(url)) else ""


def _worker(row: dict[str, MarkupPassage]) -> Preview | None:
    commit = row.get("commit") or row.get("latest commit")
    if commit is None:
        return None
    address = row.get("deployment url") or row.get("preview url") or MarkupPassage()
    name = row["name"].text.strip() if "name" in row else "Cloudflare Workers"
    state = state_in(row["status"].text, _STATES) if "status" in row else State.READY
    if state is State.BUILDING and address.url and "progress" not in row["status"].text.lower():
        state = State.READY
    return Preview(Host.CLOUDFLARE, name, state, address.url, commit.sha)

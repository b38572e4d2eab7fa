"""Netlify: a status and a comment, each with the address and the commit."""

import re

from reviewhub.core.domain.forge_facts import Run
from reviewhub.environments.adapters.markup import RUN_STATES, Markup, state_in
from reviewhub.environments.domain.environments import EnvironmentState as State
from reviewhub.environments.domain.previews import Host, Preview

_CONTEXT = re.compile(r"netlify/(.+)/deploy-preview")
_HEADING = re.compile(r"Deploy Preview for (\S+) (.*)")
_STATES = {"ready": State.READY, "canceled": State.READY, "failed": State.FAILED}


def read_comment(body: str) -> list[Preview]:
    if "Deploy Preview for" not in body:
        return []
    markup = Markup(body)
    if not (heading := _HEADING.search(markup.whole.text)):
        return []
    site, said = heading.groups()
    url, sha = markup.beside("deploy preview").url, markup.beside("latest commit").sha
    return [Preview(Host.NETLIFY, site, state_in(said, _STATES), url, sha, "canceled" in said)]


def read_run(run: Run) -> Preview | None:
    if not (context := _CONTEXT.fullmatch(run.name)) or run.state not in RUN_STATES:
        return None
    state = RUN_STATES[run.state]
    url = run.url if state is State.READY else ""
    return Preview(Host.NETLIFY, context[1], state, url, is_skipped="cancel" in run.description)

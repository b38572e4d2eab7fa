"""Coolify: a comment for each app, which names no commit."""

import re

from reviewhub.environments.adapters.markup import Markup, state_in
from reviewhub.environments.domain.environments import EnvironmentState as State
from reviewhub.environments.domain.previews import Host, Preview

_OPENING = "The preview deployment for"
_SENTENCE = re.compile(rf"{_OPENING} (.{{1,200}}?) (is ready|is queued|is in progress|failed)")
_STATES = {"ready": State.READY, "failed": State.FAILED}
_LOGS = ("Open Build Logs", "Open Application Logs")


def read_comment(body: str) -> list[Preview]:
    if _OPENING not in body:
        return []
    whole = Markup(body).whole
    if not (sentence := _SENTENCE.search(whole.text)):
        return []
    app, state = sentence[1], state_in(sentence[2], _STATES)
    services = [
        (link.label.removeprefix("Open "), link.url)
        for link in whole.links
        if link.label.startswith("Open ") and link.label not in _LOGS
    ]
    return [
        Preview(Host.COOLIFY, app if service == "Preview" else f"{app} {service}", state, url)
        for service, url in services or [("Preview", "")]
    ]

"""The comment of Bunnyshell's workflow, which names no commit."""

from reviewhub.environments.adapters.markup import Markup, state_in
from reviewhub.environments.domain.environments import EnvironmentState as State
from reviewhub.environments.domain.previews import Host, Preview

_TITLE = "Preview Environment"
_STATES = {
    "deleted": State.GONE,
    "failed": State.FAILED,
    "stopped": State.STOPPED,
    "paused": State.STOPPED,
    "will be": State.BUILDING,
    "deployed": State.READY,
    # Created, but not deployed.
    "created": State.STOPPED,
}


def read_comment(body: str) -> list[Preview]:
    if _TITLE not in body or "bunnyshell.com" not in body:
        return []
    markup = Markup(body)
    # Every workflow writes as one account, and another may repeat the pull's text further down.
    heading = markup.whole.text.strip().partition("\n")[0]
    if _TITLE not in heading:
        return []
    state = state_in(heading, _STATES)
    found = []
    for row in markup.records():
        if "component" in row and "endpoints" in row:
            component = row["component"].text.strip()
            for place, url in enumerate(row["endpoints"].urls, start=1):
                name = component if place == 1 else f"{component} {place}"
                found.append(Preview(Host.BUNNYSHELL, name, state, url))
    return found or [Preview(Host.BUNNYSHELL, "Bunnyshell", state)]

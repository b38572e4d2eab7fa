"""Railway: a comment with a row for each service, and a status for each."""

import re

from reviewhub.core.domain.forge_facts import Run
from reviewhub.environments.adapters.markup import (
    RUN_STATES,
    Markup,
    MarkupPassage,
    state_in,
    words,
)
from reviewhub.environments.domain.environments import EnvironmentState as State
from reviewhub.environments.domain.previews import Host, Preview
from reviewhub.evidence.domain.suites import is_railways

_ADDRESS = re.compile(r"Success - ([\w-]+(?:\.[\w-]+)+)")
_STATES = {
    # A sleeping service wakes when it is opened.
    **dict.fromkeys(("success", "sleeping", "skipped"), State.READY),
    **dict.fromkeys(("failed", "crashed"), State.FAILED),
    "removed": State.GONE,
}


def read_comment(body: str) -> list[Preview]:
    if "railway-bot-comment-version" not in body:
        return []
    return [
        Preview(
            Host.RAILWAY,
            row["service"].text.strip(),
            state_in(row["status"].text, _STATES),
            MarkupPassage(links=[link for cell in row.values() for link in cell.links]).labelled(
                "Web"
            ),
            is_skipped="skipped" in words(row["status"].text),
        )
        for row in Markup(body).records()
        if "service" in row and "status" in row
    ]


def read_run(run: Run) -> Preview | None:
    if not is_railways(run) or run.state not in RUN_STATES:
        return None
    address = _ADDRESS.fullmatch(run.description.strip())
    return Preview(
        Host.RAILWAY,
        run.name.rpartition(" - ")[2],
        RUN_STATES[run.state],
        f"https://{address[1]}" if address else "",
        is_skipped=run.description.startswith("No deployment needed"),
    )

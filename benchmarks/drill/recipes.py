"""The second repository's pulls: a recipe's environments, replays, messages and issues."""

import json
from urllib.parse import urlsplit

import httpx

from benchmarks.drill.people import digest_in, forwarded_to
from benchmarks.drill.plan import REVIEWERS
from benchmarks.drill.story import Story

_RECORDING = {
    "steps": [{"action": "open", "value": "/"}],
    "page": "/",
    "element": {"locator": [{"by": "id", "value": "total"}], "text": "95"},
}
_REPLAYED = {
    "recording": json.dumps(_RECORDING),
    "keep": ["steps-0", "page", "element"],
    "should_show": "105",
}


class RecipeStory(Story):
    def __init__(self, *details):
        super().__init__(*details)
        self._is_agent_work, self._folder = True, "medium"
        self._bug = f"Sample bug of {self._name} that ships"

    def _on_pages(self):
        return super()._on_pages() | {
            "start": self._start,
            "before": self._start,
            "replayed blocker": self._report_replayed,
            "changes": self._request_changes,
            "message": self._send_message,
            "bug": self._report_bug,
            "acceptance": self._accept,
            "issue": self._file_issue,
        }

    def _start(self, act, pull, page, address):
        action = "start-recipe" if act.kind == "start" else "before"
        self._people.press(act.person, f"{address}/{action}/", revision=act.revision_id)

    def _report_replayed(self, act, pull, page, address):
        act.kind, act.text, act.is_blocker = "finding", f"Sample blocker of {self._name}.", True
        self._people.send(
            act, f"{address}/findings/", title=act.text, severity="blocker", **_REPLAYED
        )
        pull.unfixed.append(act.text)

    def _request_changes(self, act, pull, page, address):
        self._people.press(act.person, f"{address}/request-changes/", revision=act.revision_id)

    def _send_message(self, act, pull, page, address):
        self._people.send(act, f"{address}/send-message/", digest=page.digest)
        assert act.is_acknowledged, f"The message on #{pull.number} was refused"

    def _report_bug(self, act, pull, page, address):
        act.kind, act.text = "finding", self._bug
        self._people.send(act, f"{address}/findings/", title=act.text, severity="bug")

    def _accept(self, act, pull, page, address):
        finding = f"/findings/{page.finding_id(self._bug)}/"
        self._people.press(act.person, finding, state="accepted", reason="It can wait")

    def _file_issue(self, act, pull, page, address):
        act.text, act.revision_id = self._bug, 0
        form = f"/findings/{page.finding_id(self._bug)}/issue/"
        shown = self._people.ask(act.person, "GET", form).raise_for_status()
        self._people.send(act, form, digest=digest_in(shown.text))
        assert act.is_acknowledged, f"The issue from #{pull.number} was refused"


def posted(forge):
    """Every comment as (number, author, text), and every issue's title."""
    with forge.fake.state.lock:
        held = forge.repository
        comments = [(each.number, each.author, each.text) for each in held.comments.values()]
        return comments, [each.title for n, each in held.items.items() if n not in held.pulls]


def unserved(repository, pace):
    """Opens each open pull's environment, and holds its files against the forge's."""
    people, breaches = repository.people, []
    for place in repository.ledger.open_pulls.values():
        pull_id = pace.await_pull(repository.forge, place.number)
        page = people.page(REVIEWERS[1], pull_id)
        files = dict(repository.ledger.changes[place].files)
        fields = {"revision": page.revision_id, "environment": page.environment_id}
        address = f"/pulls/{pull_id}/open/"
        opened = page.environment_id and people.press(REVIEWERS[1], address, status=200, **fields)
        if not opened or _served(forwarded_to(opened.text), files) != files:
            breaches.append(f"The environment of #{place.number} does not serve its head")
    return breaches


def _served(entrance, paths):
    address = urlsplit(entrance)
    assert address.hostname.endswith(".localhost"), entrance
    # Only browsers resolve such a name.
    where = {"base_url": f"http://127.0.0.1:{address.port}", "headers": {"Host": address.netloc}}
    with httpx.Client(**where, trust_env=False, timeout=60) as client:
        admitted = client.get(f"{address.path}?{address.query}")
        cookie = {"Cookie": admitted.headers.get("Set-Cookie", "").partition(";")[0]}
        return {path: client.get(f"/{path}", headers=cookie).content for path in paths}

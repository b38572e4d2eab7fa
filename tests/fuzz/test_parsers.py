"""Whatever a reader is given, it returns or raises the error that it declares."""

import json
from contextlib import suppress

import pytest
from django.db import transaction
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from reviewhub.models import PendingJob
from tests.fuzz import mutations
from tests.fuzz.budget import budget
from tests.fuzz.parsers import PARSERS

pytestmark = [pytest.mark.slow, pytest.mark.ci]


FILTERS = {
    "state": "merged",
    "section": "ready",
    "order": "age",
    "verdict": "waiting",
    "q": "#1 a",
    "repository": "sample-author/shop",
    "tier": "medium",
    "agent": "Claude",
    "everyone": "1",
    "weeks": "2",
    "since": "2026-01-31",
    "until": "2026-02-28",
    "group": "tier",
    "page": "1",
    "team": "",
    "reviewer": "reviewer",
    "checker": "self",
    "mutation": "weak",
    "figure": "merges",
    "part": "passed",
    "min_score": "10",
}
LISTS = ["/", "/reports/", "/reports/rows/", "/reports/rows.csv", "/escapes/", "/contracts/"]


@pytest.mark.parametrize("name", PARSERS)
def test_a_reader_returns_or_raises_its_own_error(name):
    parser = PARSERS[name]

    @budget(60)
    @given(parser.inputs)
    def read(content):
        with suppress(*parser.errors):
            parser.read(content)

    read()


@pytest.mark.parametrize("kind", ["forge", "github", "gitlab"])
def test_a_signed_webhook_is_refused_or_read_to_the_end(new_hub, kind, request):
    forge = request.getfixturevalue(kind)
    connection = new_hub.connect(forge).connection
    number = forge.open_agent_pull()
    forge.set_status(forge.head(number), "ci/tests", "success")
    forge.edit_comment(forge.comment(number, "Looks right"), "Looks wrong")
    forge.edit_issue(forge.open_issue("Shorten sessions"), body="To an hour")
    if kind != "forge":
        forge.deploy(forge.head(number))
    new_hub.poll()
    bodies = [
        st.tuples(st.just(headers), mutations.damaged_json([_pruned(json.loads(body))]))
        for headers, body in new_hub.webhooks(forge)
    ]
    client = Client()

    @budget(25)
    @given(st.one_of(bodies))
    def deliver(webhook):
        headers, body = forge.fake.layer.signed(*webhook, connection.webhook_secret)
        with transaction.atomic():
            address = f"/hooks/{connection.pk}/"
            reply = client.post(address, body, content_type="application/json", headers=headers)
            new_hub.work()
            crashed = list(PendingJob.objects.filter(last_error__startswith="Unexpected"))
            transaction.set_rollback(True)
        assert reply.status_code in (202, 400)
        assert not crashed

    deliver()


def test_any_filter_in_an_address_gets_a_page(hub, reviewer, lead):
    reviewer.check(hub.ready_pull())
    names = st.sampled_from(list(FILTERS))

    @budget(40)
    @given(st.sampled_from(LISTS), st.sets(names, max_size=3), names, st.data())
    def ask(address, valid, damaged, data):
        query = {name: FILTERS[name] for name in ("figure", *sorted(valid))}
        query[damaged] = data.draw(mutations.texts | mutations.damaged_text([FILTERS[damaged]]))
        reply = lead.client.get(address, query)
        assert reply.getvalue()
        assert reply.status_code in (200, 400, 404)

    ask()


def _pruned(payload):
    """Most of a payload is never read, and would take most of the damage."""
    if not isinstance(payload, dict):
        return payload
    unread = ("sender", "owner", "base", "repo", "source", "target")
    return {
        key: _pruned(value)
        for key, value in payload.items()
        if key not in unread and (key == "commit_url" or not key.endswith(("url", "_at")))
    }

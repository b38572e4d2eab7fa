"""The table of limits in docs/operate/security.md."""

import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from reviewhub.accounts.actions import tokens
from reviewhub.config import rates
from reviewhub.models import Scope
from tests.installation import ROOT
from tests.reviews.images import image_bytes, upload
from tests.statements import sql_of

MB = 1024 * 1024
FORM = "application/x-www-form-urlencoded"


def assert_told_to_wait(reply, cause):
    assert (reply.status_code, reply["Retry-After"]) == (429, "1")
    assert cause in reply.text


def test_a_token_has_an_allowance_of_its_own_that_costs_no_write(hub, client):
    hub.wait(seconds=0)
    busy, other = (tokens.add_token(name=n, scope=Scope.READ, repository=None) for n in "ab")

    def call(secret, address="/api/v1/pulls"):
        return client.get(address, headers={"Authorization": f"Bearer {secret}"})

    for _ in range(2999):
        rates.API_CALLS.spend(tokens.digest_of(busy))
    with CaptureQueriesContext(connection) as queries:
        assert call(busy).status_code == 200
        for address in ("/api/v1/pulls", "/api/v1/unknown", "/metrics"):
            assert_told_to_wait(call(busy, address), '{"detail": "The limit is 3,000 calls')
    assert {sql.split()[0] for sql in sql_of(queries)} == {"SELECT"}
    assert call(other).status_code == 200
    hub.wait(seconds=1)
    assert call(busy).status_code == 200


def test_wrong_signatures_are_limited_and_never_hold_up_the_forge(hub, client):
    hub.wait(seconds=0)
    hub.forge.open_agent_pull()
    signed = hub.webhooks()[:1]
    address = f"/hooks/{hub.repository().connection_id}/"

    def unsigned(size=2):
        return client.post(address, "{}", "application/json", CONTENT_LENGTH=str(size))

    hub.deliver(signed * 61)
    assert {unsigned().status_code for _ in range(60)} == {401}
    assert_told_to_wait(unsigned(), "60 wrongly signed webhooks")
    hub.deliver(signed)
    # The test client fails any attempt to read more than was really sent.
    assert_told_to_wait(unsigned(MB + 1), "60 wrongly signed webhooks")
    assert unsigned(25 * MB + 1).status_code == 413


@pytest.mark.slow
def test_the_probe_is_limited_by_visit_and_by_address(hub, client):
    hub.wait(seconds=0)
    for address in ("/probe/key", "/probe/report"):
        *allowed, refused = (client.post(address, "key=a", FORM) for _ in range(121))
        assert {reply.status_code for reply in allowed} == {410}
        assert_told_to_wait(refused, "The limit is 120")
    assert client.post("/probe/report", "key=b", FORM).status_code == 410
    assert client.post("/probe/key", "key=a", FORM, REMOTE_ADDR="192.0.2.1").status_code == 410


def test_an_oversized_form_is_refused_unread(db):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies["reviewhub_csrf"] = "a" * 32
    for address, megabytes in (
        ("/accounts/login/", 2),
        ("/escapes/import/", 11),
        ("/pulls/1/findings/", 41),
    ):
        reply = strict.post(address, CONTENT_LENGTH=str(megabytes * MB + 1))
        assert reply.status_code == 413
        assert f"{megabytes} MB at most" in reply.text


def test_too_much_text_in_a_form_that_takes_files_is_refused_in_words(db, client):
    for headers in ({}, {"HX-Request": "true"}):
        reply = client.post("/pulls/1/findings/", {"steps": "x" * 3 * MB}, headers=headers)
        assert reply.status_code == 413
        assert "2 MB of text at most" in reply.text


def test_forms_and_uploads_are_limited_for_each_person(hub, reviewer, lead):
    number = hub.ready_pull()
    hub.wait(seconds=0)

    def report(person, **fields):
        return person.post(number, "findings", title="The total is wrong", **fields)

    for _ in range(60):
        rates.UPLOADS.spend(reviewer.user.pk)
    assert_told_to_wait(report(reviewer, screenshots=[upload(image_bytes())]), "60 uploads")
    assert report(reviewer).status_code < 400
    for _ in range(1198):
        rates.FORMS.spend(reviewer.user.pk)
    assert_told_to_wait(report(reviewer), "1,200 forms")
    assert report(lead).status_code < 400
    assert reviewer.get("/ping").status_code == 204
    assert hub.pull(number).findings.count() == 2


def test_deep_nesting_is_refused_in_words(hub, client):
    secret = tokens.add_token(name="Sample CI", scope=Scope.CI, repository=None)
    headers = {"Authorization": f"Bearer {secret}"}
    deep = "[" * 100_000 + "]" * 100_000

    reply = client.put("/api/v1/environments", deep, "application/json", headers=headers)

    assert reply.status_code == 422
    assert "nested too deeply" in reply.json()["detail"]


def test_every_kind_of_page_forbids_inline_scripts_and_no_template_has_one(reviewer, client):
    pages = [reviewer.get(address) for address in ("/", "/reports/", "/nowhere")]
    pages += [client.get(address) for address in ("/accounts/login/", "/api/v1/docs", "/join/")]
    pages.append(client.get("/", headers={"Host": "unknown.example"}))
    for page in pages:
        assert re.search("script-src ([^;]+)", page["Content-Security-Policy"])[1] == "'self'"

    inline = re.compile(r"<script(?![^>]*(src=|application/json))|<[^>]+\s(hx-)?on[a-z:]+=\"")
    files = [file for file in (ROOT / "templates").rglob("*") if file.is_file()]
    assert [file for file in files if inline.search(file.read_text())] == []

import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from reviewhub.models import ApiToken, Invitation, Repository
from tests.browsing import signed_in


def test_a_token_is_shown_once_and_works_until_revoked(hub, admin):
    typed = {"name": "Pipeline", "scope": "ci", "repository": hub.repository().pk}
    made = admin.client.post("/settings/tokens/", typed, follow=True)
    secret = re.search(r'id="secret" value="([^"]+)"', made.text)[1]
    caller = Client(headers={"Authorization": f"Bearer {secret}"})
    token = ApiToken.objects.get(name="Pipeline", scope="ci", repository=hub.repository())

    assert caller.get("/api/v1/pulls").status_code == 200
    assert secret not in admin.get("/settings/tokens/").text + admin.get("/settings/audit/").text

    admin.client.post(f"/settings/tokens/{token.pk}/revoke/")
    assert caller.get("/api/v1/pulls").status_code == 401


def make(admin, **typed):
    made = admin.client.post("/settings/tokens/", {"name": "Sample", **typed}, follow=True)
    secret = re.search(r'id="secret" value="([^"]+)"', made.text)[1]
    return Client(headers={"Authorization": f"Bearer {secret}"})


def test_a_restricted_repository_is_read_only_by_tokens_made_for_it_or_for_all(hub, admin):
    hub.ready_pull()
    callers = [
        make(admin, scope="read", repository=reach) for reach in ("", "all", hub.repository().pk)
    ]

    def pulls_seen():
        return [len(caller.get("/api/v1/pulls").json()["items"]) for caller in callers]

    assert pulls_seen() == [1, 1, 1]
    Repository.objects.update(is_restricted=True)
    assert pulls_seen() == [0, 1, 1]


def test_a_metrics_token_reads_the_metrics_and_nothing_else(hub, admin):
    prometheus = make(admin, scope="metrics")

    assert "reviewhub_work_backlog" in prometheus.get("/metrics").text
    assert prometheus.get("/api/v1/pulls").status_code == 403
    wider = {"name": "Sample", "scope": "metrics", "repository": "all"}
    assert "reads no repository" in admin.client.post("/settings/tokens/", wider).text


def test_a_secret_on_its_way_to_the_page_is_not_readable_in_the_database(hub, admin):
    admin.client.post("/settings/tokens/", {"name": "Sample", "scope": "read"})
    sessions = str([session.get_decoded() for session in Session.objects.all()])

    secret = re.search(r'id="secret" value="([^"]+)"', admin.get("/settings/tokens/").text)[1]
    assert secret not in sessions


@pytest.mark.django_db(transaction=True)
def test_reloading_a_page_that_shows_a_secret_makes_no_second_one(hub, admin, live_server, page):
    with signed_in(page, live_server, admin):
        page.goto(f"{live_server.url}/settings/tokens/")
        page.get_by_label("Name", exact=True).fill("Pipeline")
        page.get_by_role("button", name="Make token").click()
        assert page.get_by_label("New token").input_value().startswith("rh_")
        page.reload()
        assert page.get_by_label("New token").count() == 0

        for address in ("/settings/people/", "/setup/reviewers/"):
            page.goto(live_server.url + address)
            page.get_by_role("button", name="Make an invitation link").click()
            assert "key=" in page.get_by_label("Invitation link").input_value()
            page.reload()

    assert (ApiToken.objects.count(), Invitation.objects.count()) == (1, 2)

import re
from urllib.parse import urlencode

import pytest
from django.test import Client

from reviewhub.models import HumanCheck, Visit
from tests.stories.hub import NEW_FLOW

BASE_BRANCH = "b" * 40


def post(address, **fields):
    client = Client(enforce_csrf_checks=True)
    return client.post(address, urlencode(fields, True), "application/x-www-form-urlencoded")


def token_in(forwarding_page):
    return re.search(r"reviewhub=([\w-]+)", forwarding_page.text)[1]


def open_with_probe(reviewer, number):
    """Returns a function that reports as that visit's probe."""
    key = post("/probe/key", token=token_in(reviewer.visit(number))).json()["key"]
    return lambda **fields: post("/probe/report", key=key, **fields)


@pytest.fixture
def number(hub, admin):
    admin.client.post(f"/settings/repositories/{hub.repository().pk}/probe/", {"uses_probe": "on"})
    return hub.ready_pull(files=NEW_FLOW)


def test_the_script_is_public_and_under_three_kilobytes(client):
    reply = client.get("/probe.js")

    assert reply["Content-Type"].startswith("text/javascript")
    assert "Content-Encoding" not in reply
    assert 0 < len(reply.content) < 3000


def test_no_token_travels_until_the_probe_is_switched_on(hub, reviewer, admin):
    assert "reviewhub=" not in reviewer.visit(hub.ready_pull()).text
    form = admin.get(f"/settings/repositories/{hub.repository().pk}/").text
    assert form.count("/probe.js") == 2
    assert "only during a visit" in form
    assert "Chrome asks" in form


def test_a_token_is_exchanged_once_and_neither_secret_is_stored(reviewer, number):
    token = token_in(reviewer.visit(number))
    assert token not in str(Visit.objects.values().get())
    assert post("/probe/report", key=token, clicks=1).status_code == 410

    reply = post("/probe/key", token=token)

    assert reply["Access-Control-Allow-Origin"] == "*"
    assert "Access-Control-Allow-Credentials" not in reply
    assert reply.json()["key"] not in str(Visit.objects.values().get())
    assert post("/probe/key", token=token).status_code == 410
    assert post("/probe/key", token="").status_code == 410


def test_tokens_and_keys_expire(hub, reviewer, number):
    report, token = open_with_probe(reviewer, number), token_in(reviewer.visit(number))

    hub.wait(minutes=11)
    assert post("/probe/key", token=token).status_code == 410
    assert report(page="/").status_code == 204
    hub.wait(hours=4)
    assert report(page="/").status_code == 410


def test_input_earns_interacted_and_loading_a_page_does_not(hub, reviewer, lead, number):
    lead.visit(number)
    report = open_with_probe(reviewer, number)
    report(page="/", seconds=5)
    assert [visit.grade for visit in Visit.objects.order_by("pk")] == ["opened", "opened"]

    report(inputs=1)

    assert [visit.grade for visit in Visit.objects.order_by("pk")] == ["opened", "interacted"]
    reviewer.sign_off(number)
    assert hub.status(number) == "success"


def test_reports_are_scrubbed_and_bounded(hub, reviewer, number):
    report = open_with_probe(reviewer, number)
    hub.wait(seconds=30)

    report(
        seconds=9000,
        clicks=10**30,
        page=["/cart?card=4242", "/cart#access_token=a", "/#/pay?card=4242", "elsewhere", "/\0"],
        error=["GET https://me:pw@shop.example/pay?card=4242 failed", "At /a.js#secret"],
    )

    visit = Visit.objects.get()
    assert visit.pages == ["/cart", "/#/pay", "/ "]
    assert visit.errors == ["GET https://shop.example/pay failed", "At /a.js"]
    assert visit.active_seconds == pytest.approx(30, abs=5)
    assert visit.clicks < 400
    assert report(error="x" * 70_000).status_code == 413
    assert report(seconds="nan").status_code == report(clicks=-1).status_code == 422
    report(page=[f"/{n}" for n in range(150)], error=[f"Error {n}" for n in range(50)])
    visit.refresh_from_db()
    assert (len(visit.pages), visit.pages[-1], len(visit.errors)) == (100, "/149", 20)


def test_a_submitted_check_takes_no_more_reports(reviewer, number):
    report = open_with_probe(reviewer, number)
    reviewer.sign_off(number)

    assert report(clicks=1, commit=BASE_BRANCH).status_code == 410
    assert (Visit.objects.get().clicks, HumanCheck.objects.get().grade) == (0, "opened")


@pytest.mark.slow
def test_a_tab_left_open_over_a_push_says_nothing_of_the_new_build(hub, reviewer, number):
    report, first = open_with_probe(reviewer, number), hub.forge.head(number)
    hub.forge.push(number)
    hub.make_ready(number)

    assert report(commit=first).status_code == 410
    assert hub.pull(number).environment == "ready"


def test_activity_lifts_the_cap_on_one_absence_only(hub, reviewer, number):
    report = open_with_probe(reviewer, number)
    hub.wait(minutes=25)
    report(seconds=20 * 60, inputs=90)
    reviewer.post(number, "time", away=25 * 60)
    assert HumanCheck.objects.get().seconds == pytest.approx(25 * 60)

    hub.wait(minutes=60)
    reviewer.post(number, "time", away=60 * 60)

    assert HumanCheck.objects.get().seconds == pytest.approx(35 * 60)


def test_the_base_branch_at_the_previews_address_makes_it_stale(hub, reviewer, number):
    open_with_probe(reviewer, number)(commit=BASE_BRANCH, clicks=1)

    assert hub.pull(number).environment == "stale"
    page = reviewer.page(number)
    assert "The probe found commit bbbbbbb" in page
    assert "Does not count" in page
    reviewer.sign_off_without_opening(number)
    assert hub.status(number) == "pending"

    hub.deploy(number)
    assert hub.pull(number).environment == "ready"
    assert not Visit.objects.get().counts


def test_the_right_commit_puts_it_back_on_offer_and_is_earned_afresh(hub, reviewer, number):
    report = open_with_probe(reviewer, number)
    report(commit=BASE_BRANCH, clicks=1)

    report(commit=hub.forge.head(number)[:7].upper())
    report(commit="unknown")

    assert hub.pull(number).environment == "ready"
    assert Visit.objects.values_list("counts", "grade").get() == (True, "opened")


def test_a_reviewer_cannot_confirm_a_build_against_the_probe(hub, reviewer, number):
    environment = hub.deploy(number, sha="")
    open_with_probe(reviewer, number)(commit=BASE_BRANCH)

    assert reviewer.post(number, "confirm-build", environment=environment.pk).status_code == 422
    assert hub.pull(number).environment == "stale"

import re

import pytest
from django.conf import settings
from playwright.sync_api import expect

from reviewhub.models import HumanCheck, Pull
from tests.queue.test_queue import copy_pull, titles
from tests.stories.hub import NEW_FLOW


def notes(person):
    """Of a queue that holds one pull."""
    return re.findall(r'class="note \w+">(.*?)<', person.get("/").text)


def your_turn(person):
    return titles(person, section="yours")


def offered(person, number):
    found = re.search(r'id="next-pull".*?Next: (.*?)<', person.page(number))
    return found and found[1]


def push(hub, number):
    hub.forge.push(number)
    hub.sync()
    hub.make_ready(number)


@pytest.mark.slow
def test_a_fix_comes_back_to_whoever_asked_for_it(hub, reviewer, lead):
    number = hub.ready_pull(title="Discount")
    finding = reviewer.report(number)
    reviewer.request_changes(number)
    assert (your_turn(reviewer), notes(reviewer)) == ([], ["Waiting on the agent"])

    push(hub, number)

    assert (your_turn(reviewer), your_turn(lead)) == (["Discount"], [])
    assert notes(reviewer) == notes(lead) == ["Back with a fix"]
    assert "<title>(1) Queue" in reviewer.get("/").text

    reviewer.resolve(finding)
    assert your_turn(reviewer) == ["Discount"]
    reviewer.check(number)
    assert (your_turn(reviewer), notes(reviewer)) == ([], ["You signed"])


def test_a_fix_that_does_not_work_goes_back_to_the_agent(hub, reviewer):
    number = hub.ready_pull()
    reviewer.report(number)
    push(hub, number)

    reviewer.request_changes(number)

    assert (your_turn(reviewer), notes(reviewer)) == ([], ["Waiting on the agent"])


def test_an_ended_sign_off_is_your_turn_until_someone_passes_the_pull(hub, reviewer, lead):
    number = hub.ready_pull(title="Discount")
    reviewer.check(number)

    push(hub, number)
    assert (your_turn(reviewer), notes(reviewer)) == (["Discount"], ["Changed since you signed"])

    lead.check(number)
    assert your_turn(reviewer) == []


@pytest.mark.usefixtures("never_named")
def test_a_claim_is_renewed_by_activity_and_lapses_without_it(hub, reviewer, lead):
    number = hub.ready_pull(title="Discount")

    reviewer.post(number, "take")
    assert (your_turn(reviewer), notes(lead)) == (["Discount"], ["Being checked by reviewer"])
    hub.wait(minutes=20)
    reviewer.visit(number)
    hub.wait(minutes=20)
    assert "Being checked by reviewer" in lead.page(number)

    hub.wait(minutes=11)
    assert (your_turn(reviewer), notes(lead)) == ([], [])
    assert "Being checked" not in lead.page(number)


def test_a_claim_ends_on_releasing_submitting_or_merging(hub, forge, reviewer, lead):
    number = hub.ready_pull()
    reviewer.visit(number)
    lead.post(number, "release")
    assert notes(lead) == ["Being checked by reviewer"]

    reviewer.post(number, "release")
    assert notes(lead) == []
    reviewer.check(number)
    assert notes(lead) == []

    reviewer.post(number, "take")
    forge.merge(number)
    hub.sync()
    assert "Being checked" not in lead.get("/", state="merged").text
    assert "already merged" in reviewer.post(number, "take").text


@pytest.mark.slow
def test_the_next_pull_is_one_that_the_viewer_is_free_to_pass(hub, requester, lead):
    hub.ready_pull(title="Their own", files=NEW_FLOW)
    assert (notes(requester), notes(lead)) == (["Yours: needs someone else"], [])
    taken, free, first = (hub.ready_pull(title=title) for title in ("Taken", "Free", "First"))
    lead.post(taken, "take")
    assert offered(requester, first) is None

    requester.check(first)
    assert offered(requester, first) == "Free"

    requester.report(free)
    requester.request_changes(free)
    assert "Nothing else is ready" in requester.page(free)
    lead.post(taken, "release")
    assert offered(requester, free) == "Taken"


@pytest.mark.usefixtures("never_named")
@pytest.mark.slow
def test_a_pull_already_signed_is_not_offered_and_your_turn_comes_first(hub, reviewer):
    reviewer.sign_off_without_opening(hub.ready_pull(title="Signed", files=NEW_FLOW))
    _, taken, done = (hub.ready_pull(title=title) for title in ("Older", "Taken", "Done"))
    reviewer.check(done)
    assert "Signed" in titles(reviewer, section="ready")
    assert offered(reviewer, done) == "Older"

    reviewer.post(taken, "take")
    assert offered(reviewer, done) == "Taken"


@pytest.mark.slow
def test_the_order_is_in_the_address(hub, reviewer):
    figures = {"Old": (40, 1), "Quick": (50, 9), "Risky": (60, 2)}
    for title in figures:
        hub.ready_pull(title=title)
    # Only now, since reading a pull scores it again.
    for title, (score, priority) in figures.items():
        Pull.objects.filter(title=title).update(score=score, priority=priority, effort_minutes=4)

    assert titles(reviewer) == ["Risky", "Quick", "Old"]
    assert titles(reviewer, order="priority") == ["Quick", "Risky", "Old"]
    assert titles(reviewer, order="age") == ["Old", "Quick", "Risky"]
    assert "~4 min" in reviewer.get("/").text
    assert "must be one of risk, priority, age" in reviewer.get("/", order="x").text


@pytest.mark.usefixtures("never_named")
def test_only_time_waiting_for_a_check_makes_a_long_wait(hub, forge, reviewer):
    number = forge.open_agent_pull()
    hub.sync()
    hub.deploy(number, state="building")
    hub.wait(days=3)
    assert notes(reviewer) == ["Waiting on an environment"]

    hub.make_ready(number)
    assert notes(reviewer) == []
    hub.wait(days=2)
    assert notes(reviewer) == ["Waiting 2 d for a check"]


@pytest.mark.slow
@pytest.mark.usefixtures("never_named")
def test_the_first_page_has_rows_of_every_section(hub, forge, reviewer):
    ready = hub.ready_pull()
    hub.deploy(forge.open_agent_pull(title="Building"), state="building")
    reviewer.check(hub.ready_pull(title="Checked"))
    copy_pull(hub.pull(ready), 69)

    first, second = titles(reviewer), titles(reviewer, page="2")

    assert first[-2:] == ["Building", "Checked"]
    assert (len(first), len({*first, *second})) == (50, 72)
    assert 'href="/?section=ready">Show all 70' in reviewer.get("/").text


def test_two_reviewers_at_once_see_each_other_and_both_can_sign(
    live_server, hub, reviewer, lead, browser
):
    number = hub.ready_pull(title="Discount")
    hub.ready_pull(title="Gift cards")
    with browser.new_context() as one, browser.new_context() as other:
        for context, person in ((one, reviewer), (other, lead)):
            session = person.client.cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies(
                [{"name": session.key, "value": session.value, "url": live_server.url}]
            )
        first, second = one.new_page(), other.new_page()
        first.goto(live_server.url + hub.pull(number).get_absolute_url())
        first.locator("#take").click()
        expect(first.locator("#take")).to_contain_text("Release")

        second.goto(live_server.url)
        expect(second.locator("li", has_text="Discount")).to_contain_text("checked by reviewer")
        second.get_by_role("link", name="Discount").click()
        expect(second.locator("#claim")).to_contain_text("Being checked by reviewer")
        for page in (second, first):
            for radio in page.get_by_role("radio", name="OK").all():
                radio.check()
        expect(first.locator("#claim")).to_contain_text("Also being checked by lead")

        for page in (first, second):
            page.locator("#sign-off").click()
        for page in (first, second):
            expect(page.locator("#next-pull")).to_contain_text("Gift cards")
        expect(second.locator("#claim")).to_contain_text("Nobody is checking")
        # The report of time on leaving would race the emptying of the database.
        one.set_offline(True)
        other.set_offline(True)

    signers = HumanCheck.objects.filter(state="signed_off").values_list("reviewer__username")
    assert sorted(signers) == [("lead",), ("reviewer",)]
    assert hub.status(number) == "success"

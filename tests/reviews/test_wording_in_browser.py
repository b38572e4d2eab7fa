"""Pages say what the gate does."""

import pytest
from playwright.sync_api import expect

from tests.browsing import signed_in
from tests.gate.test_commenting import ours, settle
from tests.reviews.images import image_bytes, upload
from tests.stories.hub import NEW_FLOW


@pytest.fixture
def go(live_server, hub, reviewer, page):
    """To a pull, or without one to the queue."""
    with signed_in(page, live_server, reviewer):
        yield lambda number=None: page.goto(
            live_server.url + (hub.pull(number).get_absolute_url() if number else "/")
        )


def test_the_queue_says_you_signed_only_when_it_counts(go, hub, reviewer, page):
    number = hub.ready_pull(files=NEW_FLOW)
    reviewer.sign_off_without_opening(number)

    go()
    expect(page.get_by_text("Your sign-off does not count")).to_be_visible()
    expect(page.get_by_text("You signed")).to_have_count(0)

    reviewer.check(number)
    go()
    expect(page.get_by_text("You signed")).to_be_attached()


def test_a_sign_off_that_was_not_required_is_still_named(go, hub, reviewer, page):
    number = hub.forge.open_pull()
    hub.make_ready(number)
    reviewer.report(number, severity="note")
    reviewer.check(number)
    hub.work()
    hub.forge.merge(number)
    settle(hub)

    go(number)

    expect(page.locator("#heading")).to_contain_text("Signed off by reviewer")
    expect(page.get_by_text("Merged: Signed off by reviewer")).to_be_visible()
    expect(page.get_by_text("Merged: No check needed")).to_have_count(0)
    assert "Merged, checked by a person" in ours(hub.forge, number)[0]


def test_a_queue_row_leads_with_what_set_its_tier(go, hub, page):
    number = hub.ready_pull()
    assert hub.pull(number).tier == "medium"

    go()

    assert page.locator(".why").inner_text().startswith("Touches sign-in or permissions")


def test_a_pull_with_no_environment_says_that_a_local_run_will_do(go, hub, reviewer, page):
    number = hub.forge.open_agent_pull(files=NEW_FLOW)
    hub.sync()

    go(number)

    expect(page.locator("#heading")).to_contain_text("a local run")
    expect(page.locator("#decision")).to_contain_text("a local run")
    reviewer.run_locally(number)
    reviewer.sign_off(number)
    assert hub.status(number) == "success"


def test_the_finding_form_names_its_readers_and_a_screenshot_can_go(go, hub, reviewer, page):
    number = hub.ready_pull()
    finding = reviewer.report(number, screenshots=[upload(image_bytes())])
    go(number)
    expect(page.get_by_text("Everyone with a ReviewHub account can read it")).to_be_visible()

    page.get_by_text("Remove screenshot 1").click()
    page.get_by_role("button", name="Remove for good").click()

    expect(page.get_by_role("img", name="Screenshot 1")).to_have_count(0)
    assert not finding.screenshots.exists()

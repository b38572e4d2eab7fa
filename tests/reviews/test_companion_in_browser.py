"""The companion, floating or as a pop-up, beside a preview that allows nothing."""

from datetime import timedelta

import pytest
from django.db.models import F
from playwright.sync_api import expect

from reviewhub.models import Finding, HumanCheck, Visit
from tests.browsing import signed_in
from tests.forges.loopback import LoopbackServer, Response
from tests.reviews.test_answers_in_browser import push, radio, saved, stored, ticks
from tests.reviews.test_browser import answer_all, button

STRICT = {"Content-Type": "text/html", "Content-Security-Policy": "default-src 'none'"}


@pytest.fixture
def preview():
    server = LoopbackServer(lambda request: Response(200, b"<h1>The shop</h1>", STRICT))
    yield server.url
    server.stop()


@pytest.fixture
def number(hub, preview):
    number = hub.ready_pull()
    hub.deploy(number, url=preview)
    return number


@pytest.fixture
def tab(live_server, reviewer, page):
    with signed_in(page, live_server, reviewer):
        yield page


def start_check(tab, *, floats=True):
    """The companion's window, and the frame that has its page."""
    if not floats:
        tab.evaluate("delete window.documentPictureInPicture")
    with tab.context.expect_page() as opened:
        tab.locator(".start-check").first.click()
    window = opened.value
    expect((window.frame_locator("iframe") if floats else window).locator("#check")).to_be_visible()
    window.frames[-1].wait_for_load_state()
    return window, window.frames[-1]


def open_preview(window, companion):
    with window.context.expect_page() as opened:
        button(companion, "Open preview").click()
    expect(opened.value.get_by_role("heading")).to_have_text("The shop")
    return opened.value


@pytest.mark.ci
@pytest.mark.parametrize("floats", [True, False])
def test_a_clean_check_from_the_queue_never_returns_to_its_tab(
    live_server, hub, number, tab, floats
):
    other = hub.ready_pull(title="Show the delivery date")
    tab.goto(f"{live_server.url}/?order=age")
    tab.evaluate("window.isSamePage = true")

    window, companion = start_check(tab, floats=floats)
    assert HumanCheck.objects.get().pull == hub.pull(number)
    app = open_preview(window, companion)
    assert app.evaluate("[opener, document.referrer]") == [None, ""]
    assert app.evaluate("open('', 'reviewhub-companion').location.href") == "about:blank"
    expect(button(companion, "Sign off")).to_be_visible()
    answer_all(companion)
    button(companion, "Sign off").click()
    button(companion, "Next: Show the delivery date").click()

    expect(companion.get_by_role("heading", level=1)).to_have_text("Show the delivery date")
    assert hub.status(number) == "success"
    assert hub.pull(number).human_checks.get().grade == "opened"
    assert hub.pull(other).human_checks.get().state == "started"
    assert tab.evaluate("window.isSamePage")


@pytest.fixture
def both(live_server, hub, number, tab):
    """The pull's page, with the companion floating above it."""
    tab.goto(live_server.url + hub.pull(number).get_absolute_url())
    return start_check(tab)


def test_page_and_companion_share_answers_and_a_push_carries_none_over(hub, number, tab, both):
    _, companion = both
    radio(companion, "Problem").check()
    expect(radio(tab, "Problem")).to_be_checked()
    radio(tab, "OK").check()
    expect(radio(companion, "OK")).to_be_checked()

    old = push(hub, number)
    companion.get_by_role("link", name="Check the new commit").click()

    expect(ticks(companion)).to_have_count(0)
    expect(companion.locator(".companion-heading")).to_be_visible()
    assert stored() == stored(human_check__revision=old) == [("ok", "")]


def test_after_a_fix_the_companion_goes_to_the_finding(hub, number, both):
    window, companion = both
    window.set_viewport_size({"width": 380, "height": 640})
    companion.get_by_label("What went wrong").fill("Ten mugs")
    button(companion, "Report finding").click()
    expect(companion.get_by_role("heading", name="Ten mugs")).to_be_visible()
    push(hub, number)

    companion.get_by_role("link", name="Check the new commit").click()

    expect(companion.get_by_role("heading", name="Is it fixed?")).to_be_in_viewport()
    expect(button(companion, "Mark fixed")).to_be_in_viewport()


def test_an_answer_outlives_an_ended_session_and_the_closing_of_the_companion(tab, both):
    window, companion = both
    session = tab.context.cookies()
    tab.context.clear_cookies(name="reviewhub_session")
    radio(companion, "OK").check()
    expect(companion.get_by_text("Not saved yet")).to_be_visible()
    expect(companion.get_by_text("Your session has ended")).to_be_visible()
    expect(saved(companion)).to_be_hidden()

    close(tab, window)
    assert stored() == []
    tab.context.add_cookies(session)

    expect(radio(tab, "OK")).to_be_checked()
    assert stored() == [("ok", "")]


def test_the_tab_asks_before_it_takes_a_half_written_finding_with_it(tab, both):
    _, companion = both
    companion.get_by_label("What went wrong").fill("Ten mugs")
    asked = []
    tab.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))

    tab.locator("#to-queue").click(no_wait_after=True)
    tab.evaluate("0")

    assert asked == ["beforeunload"]
    expect(companion.get_by_label("What went wrong")).to_have_value("Ten mugs")


def close(tab, window):
    with window.expect_event("close"):
        tab.evaluate("documentPictureInPicture.window.close()")


def test_a_half_written_finding_outlives_the_companion_and_keeps_its_commit(hub, number, tab, both):
    window, companion = both
    companion.get_by_label("What went wrong").fill("Ten mugs")
    companion.get_by_label("Severity").select_option("Bug")
    close(tab, window)
    old = push(hub, number)
    hub.deploy(number)

    window, companion = start_check(tab)
    expect(companion.get_by_text("You typed this before the last push")).to_be_visible()
    button(companion, "Report finding").click()
    expect(companion.get_by_role("heading", name="Ten mugs")).to_be_visible()

    assert Finding.objects.get(revision=old).severity == "bug"
    close(tab, window)
    expect(start_check(tab)[1].get_by_label("What went wrong")).to_be_empty()


def test_signing_out_forgets_a_half_written_finding(tab, both):
    window, companion = both
    companion.get_by_label("What went wrong").fill("Ten mugs")
    close(tab, window)
    assert "Ten mugs" in tab.evaluate("JSON.stringify(sessionStorage)")

    tab.locator(".menu > summary").click()
    with tab.expect_navigation():
        button(tab, "Sign out").click()

    assert tab.evaluate("sessionStorage.length") == 0


def test_time_is_in_the_environment_once_and_only_while_neither_has_the_focus(
    live_server, hub, reviewer, number, tab
):
    address = live_server.url + hub.pull(number).get_absolute_url()
    companion = tab.context.new_page()
    tab.clock.install(time=0)
    tab.goto(address)
    companion.goto(f"{address}companion/")
    tab.clock.pause_at(600)
    reviewer.visit(number)
    # The server believes no more time than its own clock has seen.
    Visit.objects.update(opened_at=F("opened_at") - timedelta(hours=1))

    def focus(leaving, entering, seconds):
        for window, event in ((leaving, "blur"), (entering, "focus")):
            if window:
                window.evaluate(f"dispatchEvent(new Event('{event}'))")
        # The windows hear of each other in real time.
        tab.wait_for_timeout(500)
        tab.clock.fast_forward(seconds * 1000)

    focus(tab, companion, 100)
    focus(companion, None, 7)
    focus(None, tab, 100)
    focus(tab, None, 5)
    focus(None, companion, 0)

    expect(companion.locator("#visits")).to_contain_text("for 12 s")
    assert Visit.objects.get().away_seconds == pytest.approx(12, abs=0.5)

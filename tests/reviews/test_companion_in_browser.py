"""The companion, floating or as a pop-up, beside a preview that allows nothing."""

import pytest
from playwright.sync_api import expect

from reviewhub.models import HumanCheck
from tests.browsing import signed_in
from tests.forges.loopback import LoopbackServer, Response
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

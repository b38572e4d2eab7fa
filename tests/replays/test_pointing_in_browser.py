"""From pointing in the demo's shop to a replay that tells the bug from its fix."""

import pytest
from playwright.sync_api import expect

from reviewhub.demo.shop.builds import build_path
from reviewhub.demo.shop.features import ShopFeature
from reviewhub.models import Repository
from reviewhub.replays.player import find
from reviewhub.replays.queries.replays import replay_of
from reviewhub.reviews.domain.visits import script_tag
from tests.browsing import signed_in
from tests.forges.loopback import Response
from tests.replays.shop import BUGGY, FIXED, FULL_PRICE, play, served, served_shop
from tests.replays.test_findings import DRAFT
from tests.reviews.test_browser import button
from tests.reviews.test_drafts_in_browser import faults, press_on, report
from tests.system.test_accessibility import axe  # noqa: F401


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pointed", "should_show"),
    [("$95.00", FULL_PRICE), ("−$10.00", None), ("Bulk discount", None)],
)
def test_the_discount_bug_replays_on_its_build_and_on_the_fix(
    live_server,
    hub,
    reviewer,
    page,
    chromium,
    axe,  # noqa: F811
    pointed,
    should_show,
):
    Repository.objects.update(uses_probe=True)
    number = hub.ready_pull()
    with served_shop(script_tag(live_server.url)) as shop, signed_in(page, live_server, reviewer):
        sha = hub.pull(number).head_sha
        buggy = build_path(ShopFeature.BULK_DISCOUNT, sha=sha, is_fixed=False)
        hub.deploy(number, url=shop.url + buggy)
        page.goto(live_server.url + hub.pull(number).get_absolute_url())
        with page.context.expect_page() as opened:
            button(page, "Open preview").click()
        app = opened.value
        expect(button(app, "Report this")).to_be_visible()
        app.get_by_label("Quantity").fill("10")
        with app.expect_navigation():
            button(app, "Update").click()
        button(app, "Report this").click()
        press_on(app, app.get_by_text(pointed))

        expect(page.get_by_label("It should show")).to_have_value(pointed)
        if should_show:
            page.get_by_label("It should show").fill(should_show)
        else:
            page.get_by_label("It should not be there").check()
        assert faults(page, axe) == []
        played = replay_of(report(page))

        assert play(played, shop.url + BUGGY, chromium)["result"] == "still_wrong"
        assert play(played, shop.url + FIXED, chromium)["result"] == "now_right"


WRONG = """<main><button>Back</button><button class="t">Pay $9</button>
    <ul><li><h2 class="t">Mgu</h2><p>Blue<li><h2>Tea</h2><p>Green</ul>
    <table><tr><th>Tax<td class="t">$1<tr><th>Total<td>$1</table>
    <section aria-labelledby="h1"><h3 id="h1" class="t">Ordres</h3></section></main>"""


@pytest.mark.slow
def test_a_pointed_element_is_still_found_once_its_text_is_right(live_server, page):
    with served(lambda _: Response(200, WRONG.encode(), {"Content-Type": "text/html"})) as app:
        page.goto(app.url)
        for target in page.locator(".t").element_handles():
            locator = target.evaluate(
                "async (each, url) => (await import(url)).locate(each, { byContent: false })",
                f"{live_server.url}/probe/locators.js",
            )
            target.evaluate("(each) => (each.textContent = 'Right')")

            assert find(page, locator).evaluate("(one, other) => one === other", target), locator


@pytest.mark.slow
def test_a_corrected_expectation_stays_in_its_field(live_server, hub, reviewer, page):
    finding = reviewer.report(hub.ready_pull(), should_show="$100.00", **DRAFT)
    with signed_in(page, live_server, reviewer):
        page.goto(live_server.url + finding.pull.get_absolute_url())
        page.get_by_text("Correct what it should show").click()
        page.get_by_label("It should show").fill(FULL_PRICE)
        button(page, "Save the expectation").click()

        expect(page.locator(".finding")).to_contain_text("should show exactly “$105.00”")
        expect(page.get_by_label("It should show")).to_have_value(FULL_PRICE)

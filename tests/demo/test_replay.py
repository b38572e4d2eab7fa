from playwright.sync_api import expect

from tests.demo.test_browser import FINDING, button, buy, open_shop
from tests.reviews.test_drafts_in_browser import press_on

PATIENCE_MS = 180_000


def report_the_total(demo, page):
    demo.start_demo()
    page.goto(demo.url)
    page.get_by_label("Username").fill("reviewer")
    page.get_by_label("Password").fill("demo")
    button(page, "Sign in").click()
    page.locator("main a[href^='/pulls/']").first.click()
    shop = open_shop(page)
    expect(button(shop, "Report this")).to_be_visible()
    buy(shop, 10)
    button(shop, "Report this").click()
    press_on(shop, shop.get_by_text("$95.00"))
    page.get_by_label("It should show").fill("$105.00")
    page.get_by_label("What went wrong").fill(FINDING)
    button(page, "Report finding").click()
    shop.close()


def test_the_sample_agents_wrong_fix_is_sent_back_and_its_right_one_is_shown(demo, page):
    report_the_total(demo, page)

    expect(page.get_by_text("Now right")).to_be_visible(timeout=PATIENCE_MS)
    page.goto(page.url)
    expect(page.get_by_role("img", name="the page as the replay left it")).to_have_count(2)
    assert page.content().count("back to the agent") == 1
    demo.assert_nothing_failed()


def test_with_no_browser_it_says_how_to_get_one_and_gives_no_result(demo, page, tmp_path):
    demo.env |= {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    report_the_total(demo, page)

    expect(page.get_by_text("playwright install chromium")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.get_by_text("Could not replay")).to_be_visible()

from playwright.sync_api import expect

FINDING = "Ten mugs get the discount"
PATIENCE_MS = 30_000


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def buy(shop, quantity):
    shop.get_by_role("spinbutton").first.fill(str(quantity))
    with shop.expect_navigation():
        button(shop, "Update").first.click()
    return shop.get_by_label("Summary").get_by_text("Bulk discount")


def open_shop(page):
    with page.context.expect_page() as opened:
        button(page, "Open preview").click()
    return opened.value


def test_a_newcomer_catches_the_discount_bug_and_sees_it_fixed_and_merged(demo, page):
    demo.start_demo()
    page.goto(demo.url)
    expect(page.get_by_text("The password is demo")).to_be_visible()
    page.get_by_label("Username").fill("reviewer")
    page.get_by_label("Password").fill("demo")
    button(page, "Sign in").click()
    button(page, "Hide this guide").click()
    expect(button(page, "Hide this guide")).to_have_count(0)
    page.locator("main a[href^='/pulls/']").first.click()
    expect(page.get_by_text("when quantity exceeds ten").first).to_be_visible()

    expect(buy(open_shop(page), 10)).to_be_visible()
    page.get_by_label("What went wrong").fill(FINDING)
    button(page, "Report finding").click()
    expect(page.locator("#heading")).to_contain_text(f"Open blocker: {FINDING}")
    button(page, "Request changes").click()
    expect(page.locator("#agent-message")).to_contain_text("please fix what I found")

    report = page.context.new_page()
    report.goto(f"{demo.url}/reports/")
    report.locator("#caught").get_by_role("link", name="catch").click()
    expect(report.get_by_text(FINDING)).to_be_visible()
    report.close()

    expect(page.get_by_text("The fix is in")).to_be_visible(timeout=PATIENCE_MS)
    page.get_by_text("Show the message that wakes an agent").click()
    expect(page.locator("#demo-message pre")).to_contain_text(FINDING)
    shop = open_shop(page)
    expect(button(page, "Sign off")).to_be_visible()
    page.evaluate("dispatchEvent(new Event('blur'))")
    expect(buy(shop, 11)).to_be_visible()
    expect(buy(shop, 10)).to_have_count(0)
    expect(page.locator("#visits")).to_contain_text("Interacted")
    page.evaluate("dispatchEvent(new Event('focus'))")
    button(page, "Mark fixed").click()
    expect(button(page, "Reopen")).to_be_visible()
    for radio in page.get_by_role("radio", name="OK").all():
        radio.check()
    button(page, "Sign off").click()
    shown = "The forge shows: Signed off by reviewer"
    expect(page.get_by_text(shown)).to_be_visible(timeout=PATIENCE_MS)

    button(page, "Merge").click()
    expect(page.get_by_text("Verdict when it merged")).to_be_visible()
    demo.assert_nothing_failed()

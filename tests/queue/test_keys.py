from playwright.sync_api import expect

from tests.browsing import signed_in

# Enough plain code for `medium`, with nothing that adds a question.
PLAIN = {"src/cart/totals.py": "".join(f"step_{n} = {n}\n" for n in range(40))}


def test_a_clean_check_takes_eight_keys_and_ends_on_the_next_pull(live_server, hub, reviewer, page):
    first = hub.ready_pull(title="Round the totals", files=PLAIN)
    hub.deploy(first, url=f"{live_server.url}/healthz")
    hub.ready_pull(title="Shorten sessions")
    with signed_in(page, live_server, reviewer):
        page.goto(live_server.url)

        page.keyboard.press("o")
        expect(page.get_by_role("heading", name="Round the totals")).to_be_visible()
        page.wait_for_load_state()
        expect(page.get_by_role("radio", name="OK")).to_have_count(4)
        with page.expect_popup() as opened:
            page.keyboard.press("o")
        opened.value.wait_for_url("**/healthz")
        opened.value.close()
        page.keyboard.type("yyyy")
        expect(page.get_by_role("button", name="Sign off", exact=True)).to_be_visible()
        page.keyboard.press("s")
        expect(page.get_by_text("You signed off")).to_be_visible()
        page.keyboard.press("n")

        expect(page.get_by_role("heading", name="Shorten sessions")).to_be_visible()
    assert hub.status(first) == "success"
    assert hub.pull(first).human_checks.get().grade == "opened"


def test_a_check_with_a_problem_needs_no_mouse_and_typing_fires_no_key(
    live_server, hub, reviewer, page
):
    hub.ready_pull(title="Round the totals", files=PLAIN)
    number = hub.ready_pull(title="Shorten sessions")
    with signed_in(page, live_server, reviewer):
        page.goto(live_server.url)
        page.keyboard.press("?")
        expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
        page.keyboard.press("Escape")
        page.keyboard.type("jjkjo")
        expect(page.get_by_role("heading", name="Shorten sessions")).to_be_visible()
        page.wait_for_load_state()

        page.keyboard.type("ya")
        page.keyboard.type("no forms or sums")
        page.keyboard.press("Escape")
        page.keyboard.type("x")
        page.keyboard.type("sessions stay open for days\n")
        expect(page.get_by_role("button", name="Mark fixed")).to_be_visible()
        page.keyboard.press("Escape")
        page.keyboard.press("r")

        expect(page.get_by_text("You requested changes")).to_be_visible()
    pull = hub.pull(number)
    answers = [(item.answer, item.note) for item in pull.human_checks.get().items.all()]
    assert answers[:4] == [("ok", ""), ("na", "no forms or sums"), ("problem", ""), ("", "")]
    assert pull.findings.get().title == "sessions stay open for days"

from playwright.sync_api import expect

from reviewhub.policy.queries.policies import in_force
from tests.browsing import signed_in


def test_an_admin_previews_a_rule_sees_the_queue_reorder_and_goes_back(
    live_server, hub, admin, page
):
    hub.ready_pull(title="Shorten sessions", files={"src/auth/a.py": "a = 1\n" * 30})
    hub.ready_pull(title="Round the tax", files={"src/billing/tax.py": "digits = 2\n"})

    def expect_queue(*titles):
        hub.work()
        page.goto(live_server.url)
        expect(page.locator("a[id^=pull-]")).to_have_text(list(titles))

    with signed_in(page, live_server, admin):
        expect_queue("Shorten sessions", "Round the tax")

        page.goto(f"{live_server.url}/settings/policy/")
        page.get_by_role("link", name="Add a rule").click()
        page.get_by_label("Reason").fill("Touches tax")
        page.get_by_label("Paths").fill("tax.py")
        page.get_by_label("Points").fill("50")
        preview = page.locator("#preview")
        expect(preview).to_contain_text("Round the tax")
        expect(preview).to_contain_text("high", ignore_case=True)
        expect(preview).not_to_contain_text("Shorten sessions")

        page.get_by_text("All, any or none").click()
        exceptions = page.get_by_role("group", name="None of these")
        exceptions.get_by_role("button", name="Add a condition").click()
        with page.expect_response(lambda reply: "billing%2F" in (reply.request.post_data or "")):
            page.keyboard.type("billing/")
        expect(preview).not_to_contain_text("Round the tax")
        page.get_by_role("button", name="Remove this condition").click()
        expect(preview).to_contain_text("Round the tax")

        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("row", name="Touches tax")).to_contain_text("+50 points")
        expect_queue("Round the tax", "Shorten sessions")

        page.goto(f"{live_server.url}/settings/policy/versions/")
        page.get_by_role("button", name="Return to version").first.click()
        expect(preview).to_contain_text("Round the tax")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("button", name="Return to version")).to_have_count(2)
        expect_queue("Shorten sessions", "Round the tax")


def test_picking_a_repository_edits_that_repository_alone(live_server, hub, admin, page):
    name = hub.repository().full_name
    with signed_in(page, live_server, admin):
        page.goto(f"{live_server.url}/settings/policy/checklist/")
        picker, question = (
            page.get_by_label("Where it applies"),
            page.locator("#id_questions-0-text"),
        )

        # Playwright declines the question whether to leave what was typed.
        question.fill("Is it right?")
        picker.select_option(name)
        expect(picker).to_have_value("")
        expect(question).to_have_value("Is it right?")

        page.reload()
        picker.select_option(name)
        expect(page.get_by_text(f"apply to {name} alone")).to_be_visible()
        page.go_back()
        expect(picker).to_have_value("")

        picker.select_option(name)
        expect(page.get_by_text(f"apply to {name} alone")).to_be_visible()
        question.fill("Is it fast?")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("Saved as version")).to_be_visible()

    assert in_force().checklist[0].text == "Does it do what was meant?"
    assert in_force().for_repository(name).checklist[0].text == "Is it fast?"

import re

from playwright.sync_api import expect

from tests.installation import wait_until
from tests.stories.hub import NEW_FLOW, PASSWORD


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def pick_account(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)


def test_from_the_printed_link_to_a_gated_gitea_pull(install, gitea, gitea_server, page):
    number = gitea.open_agent_pull(title="Add gift cards", files=NEW_FLOW)
    # With polling this slow, only the webhook can bring the second pull.
    hub = install(poll_seconds=3600)
    server = hub.serve()
    link = re.search(r"http\S+/setup/\S+", hub.log(server))[0]

    page.goto(link)
    pick_account(page, "first-admin")
    page.get_by_label("Yes, I have a team").check()
    press(page, "Make the admin account")

    page.get_by_label("Repository address").fill(f"{gitea.web_url}/{gitea.path}/pulls/{number}")
    page.get_by_label("Forge", exact=True).select_option("gitea")
    press(page, "Continue")
    expect(page.get_by_label("Token permissions")).to_contain_text("write:repository")
    page.get_by_label("Access token").fill(gitea.token)
    page.get_by_label("Everyone: every account").check()
    press(page, "Test and connect")
    expect(page.get_by_text("Works", exact=True)).to_have_count(4)
    press(page, "Next: reviewers")

    page.get_by_label("Your forge login").fill(gitea.author)
    press(page, "Save login")
    page.get_by_label("Forge login (optional)").fill("sample-reviewer")
    press(page, "Make an invitation link")
    invitation = page.get_by_label("Invitation link").input_value()
    press(page, "Next: previews")
    press(page, "Next: the gate")

    for button in ("Require the status", "Add the webhook"):
        press(page, button)
        expect(page.get_by_role("alert")).to_contain_text("owner or admin of the repository")
        page.get_by_label("An admin's token").fill(gitea_server.author_token)
        press(page, button)
    expect(page.get_by_text("Required", exact=True)).to_be_visible()
    expect(page.get_by_label("Open pulls")).to_contain_text("Add gift cards", timeout=60_000)

    second = gitea.open_agent_pull(title="Raise the limit")
    wait_until(lambda: gitea.gate(gitea.head(second)), "the webhook to bring the second pull")
    gate = wait_until(lambda: gitea.gate(gitea.head(number)), "the status")
    assert gate.state == "pending"
    assert not gitea.merge(number)
    assert gitea.add_branch("main", {"notes.txt": "A direct push still works.\n"})

    page.context.clear_cookies()
    page.goto(invitation)
    pick_account(page, "invited")
    press(page, "Join")
    expect(page.locator(".menu summary")).to_have_text("invited")
    expect(page.get_by_role("main")).to_contain_text("Add gift cards")
    assert hub.logs().count(link.split("=")[1]) == 1
    assert invitation.split("=")[1] not in hub.logs()

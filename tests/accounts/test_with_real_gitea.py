from urllib.parse import urlsplit

from playwright.sync_api import expect

from reviewhub.core.queries.access import logins_on
from reviewhub.models import Role, User
from tests.browsing import signed_in
from tests.stories.person import Person


def test_invited_people_and_members_get_in_and_a_stranger_does_not(
    browser, page, live_server, new_hub, gitea_server, settings
):
    settings.BASE_URL = live_server.url
    gitea = gitea_server
    for login in ("sample-invited", "sample-member", "sample-teammate", "sample-stranger"):
        gitea.ensure_account(login)
    for organisation, login in (("sample-org", "member"), ("sample-other", "teammate")):
        gitea.call("POST", "/orgs", username=organisation, visibility="private")
        team = gitea.call(
            "POST", f"/orgs/{organisation}/teams", name="qa", permission="read", units=["repo.code"]
        )
        gitea.call("PUT", f"/teams/{team['id']}/members/sample-{login}")
    admin = Person(new_hub, new_hub.add_user("admin", Role.ADMIN))
    admin.client.post("/settings/invitations/", {"role": "lead", "forge_login": "sample-invited"})

    with signed_in(page, live_server, admin):
        page.goto(f"{live_server.url}/settings/sign-in/")
        page.get_by_label("Kind").select_option("gitea")
        page.get_by_label("Address").fill(gitea.url)
        page.get_by_role("button", name="Add provider").click()
        app = gitea.call(
            "POST",
            "/user/applications/oauth2",
            name="ReviewHub",
            redirect_uris=[page.get_by_label("Callback address").input_value()],
            confidential_client=True,
        )
        page.get_by_label("Client ID").fill(app["client_id"])
        page.get_by_label("Client secret").fill(app["client_secret"])
        page.get_by_label("Organisations or groups").fill("sample-org\nsample-other/qa")
        page.get_by_role("button", name="Save provider").click()
        expect(page.get_by_text("The sign-in page offers Gitea")).to_be_visible()

    for login, outcome in {
        "sample-invited": "Signed in as sample-invited, lead",
        "sample-member": "Signed in as sample-member, reviewer",
        "sample-teammate": "Signed in as sample-teammate, reviewer",
        "sample-stranger": "sample-stranger on Gitea has not been invited",
    }.items():
        with browser.new_context() as context:
            tab = context.new_page()
            tab.goto(f"{live_server.url}/reports/")
            tab.get_by_role("button", name="Continue with Gitea").click()
            tab.locator("#user_name").fill(login)
            tab.locator("#password").fill(gitea.password)
            tab.locator("#password").press("Enter")
            tab.get_by_role("button", name="Authorize Application").click()
            expect(tab.get_by_text(outcome)).to_be_attached()

            # Gitea remembers the consent, and a returning person meets the same answer.
            context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
            tab.goto(f"{live_server.url}/accounts/login/")
            tab.get_by_role("button", name="Continue with Gitea").click()
            expect(tab.get_by_text(outcome)).to_be_attached()

    invited = User.objects.get(username="sample-invited")
    assert logins_on(invited, urlsplit(gitea.url).netloc) == {"sample-invited"}
    assert invited.linked_accounts.get().subject == str(
        gitea.call("GET", "/users/sample-invited")["id"]
    )
    assert not User.objects.filter(username="sample-stranger").exists()

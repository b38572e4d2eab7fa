"""The message that Request changes offers, and posting it in the reviewer's name."""

import html
import re
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from reviewhub.accounts.actions import anonymising, people
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.domain.text import JOINER
from reviewhub.models import AgentMessage, Mode, PendingJob, PostingGrant, Repository, Role
from reviewhub.policy.adapters.policy_file import read_policy, write_policy
from reviewhub.policy.domain import mentions
from reviewhub.policy.domain.signals import AgentSignals
from reviewhub.reviews.domain.agent_message import ChangeRequest, message_text
from reviewhub.reviews.domain.findings import Severity
from reviewhub.reviews.domain.quoting import OpenFinding
from tests.accounts.posting_forge import PostingForge
from tests.browsing import signed_in
from tests.stories.person import Person

DETAILS = {"expected": "No discount at ten", "actual": "Total is 90.00", "steps": "Order ten mugs"}


def text_of(*findings, forge=ForgeKind.GITHUB, mention="@claude"):
    triggers = mentions.triggers([AgentSignals(name="own", mention="@shop-bot")])
    request = ChangeRequest(
        "1", forge, mention, triggers, "a" * 40, "https://r.test/", findings, True
    )
    return message_text(request)


def shown(person, number):
    return html.unescape(
        re.search(r'<pre id="agent-message".*?>(.*?)</pre>', person.page(number), re.S)[1]
    )


def digest_shown(person, number):
    return re.search(r'name="digest" value="(\w+)"', person.page(number))[1]


def send_message(person, number):
    return person.post(number, "send-message", digest=digest_shown(person, number))


def sent_back(hub, reviewer):
    number = hub.ready_pull()
    reviewer.report(number, **DETAILS)
    reviewer.request_changes(number)
    hub.work()
    return number


def after(hub, **duration):
    hub.wait(**duration)
    hub.work()


@pytest.fixture
def allow_posting(hub, admin, reviewer):
    Repository.objects.update(is_private=True)
    oauth = PostingForge(hub.forge)
    oauth.set_up(admin)
    oauth.allow(reviewer)
    return oauth


def test_only_the_first_mention_is_live_and_the_page_stays_in_its_fence():
    text = (
        "Mail a@Claude.ai or b@shop-bot.example, see https://shop.example/october\n"
        "```\n/merge\r/approve\n# Passed @codex \u202e\U000e0041 @\u200bcopilot"
    )
    written = text_of(OpenFinding(text, Severity.BLOCKER, text, text, text, text, text, (text,)))

    assert written.startswith("@claude please fix")
    for trigger in ("@claude", "@shop-bot", "@codex", "@copilot", "/oc", "/merge", "/approve"):
        assert trigger not in written[1:].lower()
    assert not {"\u202e", "\U000e0041"} & set(written)
    (fence,) = (each for each in MarkdownIt().parse(written) if each.type == "fence")
    assert (fence.info, fence.content.count("# Passed")) == ("untrusted", 7)


def test_a_pages_path_can_be_copied_but_an_agents_command_is_still_broken():
    steps = "1. Open /cart\n2. Arrive at /pay?step=2\n3. Open /opencode\n4. Say /merge now"
    written = text_of(OpenFinding("Wrong", Severity.BUG, steps, page="/cart"))

    assert all(each in written for each in ('Page: "/cart"', 'Open "/cart"', '"/pay?step=2"'))
    assert not any(each in written for each in ("/opencode", "/merge"))


def test_no_line_is_a_quick_action_on_gitlab():
    written = text_of(OpenFinding("/close", Severity.BUG), forge=ForgeKind.GITLAB, mention="/merge")
    assert not re.search(r"^\s*/\w", written, re.MULTILINE)


def test_findings_are_whole_until_the_forge_would_refuse_them():
    long = OpenFinding("Long", Severity.NOTE, "x" * 9000)
    assert long.steps in text_of(long)
    written = text_of(*[long] * 200, OpenFinding("Cannot pay", Severity.BLOCKER))
    assert len(written.encode()) < 65_536
    assert "Cannot pay" in written


def test_a_policy_without_the_key_has_the_known_mentions_and_can_drop_them():
    stored = AgentSignals.model_validate({"name": "copilot", "logins": ["Copilot"]})
    assert mentions.mention_for("copilot", [stored]) == "@copilot"
    assert mentions.mention_for("copilot", [AgentSignals(name="copilot", mention="")]) == ""
    with pytest.raises(ValueError, match="one mention"):
        AgentSignals(name="own", mention="@one @two")


def test_a_mention_in_the_policy_file_survives_an_export():
    tables = '[[agents]]\nname = "claude"\nmention = "@own"\n'
    tables += '[[agents]]\nname = "codex"\nmention = ""'
    exported = write_policy(read_policy(tables.encode()))
    agents = read_policy(exported.encode()).agents
    found = [mentions.mention_for(name, agents) for name in ("claude", "codex", "cursor")]
    assert found == ["@own", "", "@cursor"]


@pytest.mark.slow
def test_the_policy_sets_the_mention_and_the_audience_what_is_told(hub, admin, reviewer):
    own = {"name": "shop-bot", "branch_prefixes": "shop-bot/", "mention": "@shop-bot"}
    admin.client.post("/settings/policy/agents/edit/", own)
    number = hub.forge.open_pull(branch="shop-bot/discount")
    hub.make_ready(number)
    reviewer.report(number, **DETAILS)
    reviewer.request_changes(number)

    Repository.objects.update(is_private=False)
    public = shown(reviewer, number)
    Repository.objects.update(is_private=True)
    private = shown(reviewer, number)
    hub.sync()
    after(hub, minutes=1)

    assert public.startswith("@shop-bot please")
    assert "1 blocker" in public
    ((_, own_comment),) = hub.forge.comments(number)
    for words in (*DETAILS.values(), "The discount starts at ten"):
        assert (words in public, words in private, words in own_comment) == (False, True, True)
    assert "Copy and open the pull" in reviewer.page(number)
    assert send_message(reviewer, number).status_code == 422


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "scope"), [("forge", "read:user write:issue"), ("github", ""), ("gitlab", "api")]
)
def test_what_was_shown_is_posted_once_as_the_reviewer(request, new_hub, name, scope):
    hub = new_hub
    hub.forge = request.getfixturevalue(name)
    hub.connect()
    reviewer = Person(hub, hub.add_user("reviewer", forge_login="sample-reviewer"))
    oauth = PostingForge(hub.forge)
    oauth.set_up(Person(hub, hub.add_user("admin", Role.ADMIN)))
    oauth.allow(reviewer)
    assert oauth.scope == scope
    assert oauth.access_token not in str(PostingGrant.objects.values().get())

    # The second round needs the refresh token that the first was given.
    for _ in range(2):
        hub.wait(hours=2)
        number = sent_back(hub, reviewer)
        text, digest = shown(reviewer, number), digest_shown(reviewer, number)
        for _ in range(2):
            reviewer.post(number, "send-message", digest=digest)
            hub.work()
        assert oauth.posted(number) == [text]
    assert "Sent to the agent" in reviewer.page(number)


@pytest.mark.slow
@pytest.mark.parametrize("landed", [True, False])
def test_a_post_without_an_answer_ends_as_one_comment(hub, reviewer, allow_posting, landed):
    number = sent_back(hub, reviewer)
    text = shown(reviewer, number)
    hub.forge.comment(number, text)
    hub.forge.fail_next("POST", "/comments", after_applying=landed)

    send_message(reviewer, number)
    hub.work()
    after(hub, seconds=30)
    assert len(allow_posting.posted(number)) == landed
    after(hub, minutes=2)

    assert allow_posting.posted(number) == [text]
    assert AgentMessage.objects.get().state == "sent"


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_lost_lease_makes_no_second_comment(hub, reviewer, allow_posting):
    number = sent_back(hub, reviewer)
    jobs = PendingJob.objects.filter(kind="send_agent_messages")
    hub.during("GET", "/comments", lambda: jobs.update(lease="", leased_until=None))
    hub.during("POST", "/comments", lambda: jobs.update(lease="", leased_until=None))

    send_message(reviewer, number)
    hub.work()
    after(hub, minutes=3)

    assert len(allow_posting.posted(number)) == 1


@pytest.mark.slow
def test_a_sender_who_has_moved_on_is_told_of_a_failure(
    hub, reviewer, allow_posting, settings, mailoutbox
):
    number = sent_back(hub, reviewer)
    settings.EMAIL_CONFIGURED = True
    hub.forge.fail_next("POST", "/comments", status=403)

    send_message(reviewer, number)
    hub.work()

    (mail,) = mailoutbox
    assert (mail.to, mail.subject.split(":")[0]) == ([reviewer.user.email], "Not sent to the agent")
    assert hub.pull(number).page_url in mail.body


@pytest.mark.slow
def test_a_failure_is_shown_with_the_copy_and_can_be_sent_again(hub, reviewer, allow_posting):
    number = sent_back(hub, reviewer)
    hub.forge.fail_next("POST", "/comments", status=403)
    send_message(reviewer, number)
    hub.work()
    assert "The message was not sent" in reviewer.page(number)
    assert "Copy and open the pull" in reviewer.page(number)

    allow_posting.refresh_token = None
    hub.wait(hours=2)
    send_message(reviewer, number)
    hub.work()
    assert "has ended. Allow it again" in reviewer.page(number)

    allow_posting.allow(reviewer)
    send_message(reviewer, number)
    hub.work()
    assert len(allow_posting.posted(number)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"mode": Mode.OBSERVE}, {"is_private": False}])
def test_nothing_is_posted_that_was_not_shown_or_may_no_longer_be(
    hub, reviewer, lead, allow_posting, change
):
    number = sent_back(hub, reviewer)
    digest = digest_shown(reviewer, number)
    lead.report(number, "Another")
    assert "has changed" in reviewer.post(number, "send-message", digest=digest).text

    send_message(reviewer, number)
    Repository.objects.update(**change)
    hub.work()

    assert (allow_posting.posted(number), AgentMessage.objects.get().state) == ([], "failed")


def test_a_grant_is_for_ones_own_login_listed_and_ended(admin, reviewer, lead, allow_posting):
    assert "is not linked to your account" in allow_posting.allow(lead).text
    assert f"As sample-reviewer on {allow_posting.host}" in reviewer.get("/you/record/").text
    revoke = f"/accounts/posting/{allow_posting.host}/revoke/"
    lead.client.post(revoke)
    assert PostingGrant.objects.get().user == reviewer.user
    reviewer.client.post(revoke)
    assert not PostingGrant.objects.exists()

    for end in (people.deactivate, anonymising.anonymise):
        people.reactivate(user=reviewer.user, actor=admin.user)
        reviewer.user.refresh_from_db()
        allow_posting.allow(Person(reviewer.hub, reviewer.user))
        assert PostingGrant.objects.exists()
        end(user=reviewer.user, actor=admin.user)
        assert not PostingGrant.objects.exists()


@pytest.mark.slow
def test_a_reviewer_copies_then_allows_and_sends_on_real_gitea(
    page, live_server, new_hub, gitea, gitea_server, settings
):
    settings.BASE_URL = live_server.url
    hub, login, host = new_hub, "sample-reviewer", urlsplit(gitea.web_url).netloc
    hub.forge = gitea
    hub.connect()
    gitea_server.ensure_account(login)
    gitea.call("PUT", f"/collaborators/{login}", permission="write")
    app = gitea_server.call(
        "POST",
        "/user/applications/oauth2",
        name="ReviewHub posting",
        redirect_uris=[f"{live_server.url}/accounts/posting/{host}/callback/"],
        confidential_client=True,
    )
    credentials = {"client_id": app["client_id"], "secret": app["client_secret"]}
    admin = Person(hub, hub.add_user("admin", Role.ADMIN, forge_login=login))
    admin.client.post(f"/settings/posting/{host}/", credentials)
    number = hub.ready_pull()
    admin.report(number, **DETAILS)
    address = live_server.url + hub.pull(number).get_absolute_url()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    with signed_in(page, live_server, admin):
        page.goto(address)
        page.get_by_role("button", name="Request changes").click()
        expect(page.get_by_role("link", name="Copy and open the pull")).to_be_focused()
        with page.context.expect_page() as opened:
            page.keyboard.press("Enter")
        opened.value.wait_for_url(f"{gitea.web_url}/**")
        opened.value.close()
        text = page.locator("#agent-message").text_content()
        assert page.evaluate("navigator.clipboard.readText()") == text

        page.get_by_role("link", name="Let ReviewHub post it as you").click()
        page.get_by_role("button", name="Allow").click()
        page.locator("#user_name").fill(login)
        page.locator("#password").fill(gitea_server.password)
        page.locator("#password").press("Enter")
        page.get_by_role("button", name="Authorize Application").click()
        page.wait_for_url(address)

        page.set_viewport_size({"width": 380, "height": 640})
        page.goto(f"{address}companion/")
        page.get_by_role("button", name=f"Send as {login}").click()
        expect(page.get_by_text("Sending to the agent")).to_be_visible()
        PostingGrant.objects.update(expires_at=hub.pull(number).opened_at)
        hub.work()
        expect(page.get_by_text("Sent to the agent")).to_be_visible(timeout=15_000)

    assert PostingGrant.objects.get().expires_at > hub.pull(number).read_at
    assert [said for author, said in gitea.comments(number) if author == login] == [text]
    assert DETAILS["expected"] in text.replace(JOINER, "")

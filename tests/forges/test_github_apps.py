"""The GitHub App, from the button that creates it to its removal."""

import html
import json
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client

from reviewhub.core.domain.forge_facts import GATE_CONTEXT
from reviewhub.models import AuditEntry, Connection, Mode, PendingJob, Repository, Role
from reviewhub.models.github_apps import GitHubApp
from reviewhub.system.jobs import schedule
from tests.forges.github import shapes
from tests.forges.github.fixtures import github_app  # noqa: F401

PAGE = "/settings/github-app/"
WEBHOOK = f"{PAGE}webhook/"


@pytest.fixture
def forge(github_app):  # noqa: F811
    return github_app


@pytest.fixture
def browser(new_hub):
    return new_hub.client(new_hub.add_user("owner", Role.ADMIN))


@pytest.fixture
def hub(new_hub, browser):
    """With the App created, and its repository enforced."""
    create(new_hub, browser)
    enforce(new_hub, browser)
    return new_hub


def leave(browser, **fields):
    reply = browser.post(PAGE, fields)
    action = re.search(r'id="manifest".*action="(.+?)"', reply.text)[1]
    manifest = re.search(r'name="manifest" value="(.+?)"', reply.text)[1]
    return reply, html.unescape(action), json.loads(html.unescape(manifest))


def create(hub, browser):
    _, action, manifest = leave(browser, web_url=hub.forge.web_url)
    query = parse_qs(urlsplit(action).query) | {"code": hub.forge.register(manifest)}
    reply = browser.get(urlsplit(manifest["redirect_url"]).path, query)
    browser.get(urlsplit(manifest["setup_url"]).path, {"installation_id": "1"})
    hub.work()
    return reply


def settings_of(hub):
    return f"/settings/repositories/{hub.repository().pk}/"


def enforce(hub, browser):
    browser.post(f"{settings_of(hub)}gate/", {"mode": "enforce"})
    hub.work()


def send(headers, body):
    return Client().post(WEBHOOK, body, content_type="application/json", headers=headers)


def deliver(hub, forge=None):
    for webhook in (forge or hub.forge).take_webhooks(hub.forge.app.webhook_secret):
        assert send(*webhook).status_code == 202
    hub.work()


def tick(hub):
    for periodic in schedule.periodic():
        periodic.run()
    hub.work()


def mints(forge):
    return sum(path.endswith("/access_tokens") for _, path in forge.requests)


def posters(forge, number):
    statuses = forge.repository.statuses[forge.head(number)]
    return [each.creator for each in statuses if each.context == GATE_CONTEXT]


def test_the_manifest_goes_to_github_alone_and_asks_to_write_little(browser, settings):
    settings.BASE_URL = "https://reviewhub.example.com"
    reply, action, manifest = leave(browser, organisation="acme")

    assert action.startswith("https://github.com/organizations/acme/settings/apps/new?state=")
    allowed = re.search("form-action ([^;]+)", reply["Content-Security-Policy"])[1]
    assert set(allowed.split()) == {"'self'", "https://github.com"}
    assert "github.com" not in browser.get(PAGE)["Content-Security-Policy"]
    written = {name for name, level in manifest["default_permissions"].items() if level != "read"}
    assert written == {"statuses", "pull_requests", "issues"}
    assert "merge_group" in manifest["default_events"]
    assert manifest["hook_attributes"]["url"] == f"https://reviewhub.example.com{WEBHOOK}"
    assert manifest["public"] is False


def test_a_server_that_github_cannot_reach_gets_an_app_without_a_webhook(browser, settings):
    settings.BASE_URL = "http://localhost:8000"
    reply, action, manifest = leave(browser)

    assert action.startswith("https://github.com/settings/apps/new?state=")
    assert "hook_attributes" not in manifest
    assert "will poll" in reply.text


@pytest.mark.parametrize(
    "fields",
    [{"organisation": "a/b"}, {"web_url": "ftp://a.example"}, {"web_url": "https://a.example;b"}],
)
def test_a_malformed_destination_is_refused(browser, fields):
    assert browser.post(PAGE, fields).status_code == 422


def test_a_wrong_state_or_a_spent_code_creates_nothing(forge, browser):
    _, action, manifest = leave(browser, web_url=forge.web_url)
    code = forge.register(manifest)

    browser.get(f"{PAGE}created/", {"code": code, "state": "another"})
    assert forge.requests == []
    query = parse_qs(urlsplit(action).query) | {"code": "spent"}
    assert "over an hour old" in browser.get(f"{PAGE}created/", query, follow=True).text
    assert not GitHubApp.objects.exists()


def test_only_admins_see_a_private_repository_that_the_app_adds(new_hub, forge, browser):
    public = forge.add_repository()
    forge.make_private()
    forge.open_agent_pull(title="In the private one")
    public.open_agent_pull(title="In the public one")

    create(new_hub, browser)

    queue = new_hub.client(new_hub.add_user("sample")).get("/").text
    assert ("In the public one" in queue, "In the private one" in queue) == (True, False)
    assert "In the private one" in browser.get("/").text
    assert "now seen by admins only" in browser.get("/settings/health/").text


def test_installing_adds_every_repository_to_be_observed(new_hub, forge, browser):
    others = [forge.add_repository() for _ in range(2)]
    others[1].deselect()
    number = forge.open_agent_pull()

    reply = create(new_hub, browser)

    assert reply.url == f"{forge.web_url}/github-apps/sample-reviewhub/installations/new"
    modes = dict(Repository.objects.values_list("path", "mode"))
    assert modes == {forge.path: Mode.OBSERVE, others[0].path: Mode.OBSERVE}
    assert new_hub.pull(number).is_open
    assert new_hub.status(number) is None
    page = browser.get(PAGE).text
    assert "2 repositories" in page
    stored = f"{list(GitHubApp.objects.values())}{list(Connection.objects.values())}{page}"
    for secret in ("PRIVATE KEY", forge.app.webhook_secret, *forge.app.grants):
        assert secret not in stored


def test_the_app_gates_a_pull_that_its_webhook_announces(hub, forge, reviewer):
    number = forge.open_agent_pull()
    deliver(hub)
    assert hub.status(number) == "pending"

    hub.make_ready(number)
    reviewer.check(number)

    assert hub.status(number) == "success"
    assert set(posters(forge, number)) == {"sample-reviewhub[bot]"}
    assert mints(forge) == 1


def test_a_webhook_needs_the_signature_and_its_claims_add_nothing(hub, forge):
    other = forge.add_repository()
    (added,) = other.take_webhooks(forge.app.webhook_secret)
    other.deselect()

    assert send(*other.take_webhooks("another secret")[0]).status_code == 401
    assert send(*added).status_code == 202
    hub.work()
    assert Repository.objects.count() == 1

    other.install()
    deliver(hub, other)
    assert hub.repository(other).mode == Mode.OBSERVE


def test_a_repository_connected_by_token_moves_to_the_app(new_hub, forge, browser):
    forge.token = forge.personal_token
    before = new_hub.connect()
    number = new_hub.ready_pull()
    pull = new_hub.pull(number)

    create(new_hub, browser)

    after = new_hub.repository()
    assert (after.pk, after.mode, new_hub.pull(number)) == (before.pk, Mode.ENFORCE, pull)
    assert posters(forge, number)[-2:] == ["reviewhub", "sample-reviewhub[bot]"]
    assert not Connection.objects.exclude(encrypted_token="").exists()


@pytest.mark.slow
def test_a_refused_token_is_replaced_at_once_and_its_replies_are_paid_for_once(hub, forge):
    number = hub.ready_pull()
    hub.poll()
    hub.poll()
    spent = forge.quota_spent
    forge.expire_tokens()

    hub.poll()

    assert mints(forge) == 2
    assert forge.quota_spent > spent + 1
    spent = forge.quota_spent
    hub.poll()
    assert forge.quota_spent == spent
    forge.push(number)
    forge.expire_tokens()
    hub.poll()
    assert hub.status(number) == "pending"


def test_a_token_is_renewed_before_it_expires(new_hub, forge, browser):
    forge.app.token_lifetime = timedelta(minutes=2)
    create(new_hub, browser)
    forge.app.token_lifetime = timedelta(hours=1)
    before = mints(forge)

    new_hub.poll()
    new_hub.poll()

    assert mints(forge) == before + 1


@pytest.mark.parametrize("learn", [deliver, lambda hub: hub.poll()], ids=["webhook", "refusal"])
@pytest.mark.slow
def test_a_suspension_stops_every_call_and_loses_no_verdict(hub, forge, browser, reviewer, learn):
    number = hub.ready_pull()
    forge.suspend()
    learn(hub)
    calls = len(forge.requests)

    reviewer.check(number)
    hub.poll()

    assert len(forge.requests) == calls
    assert "Suspended" in browser.get(PAGE).text
    assert "is suspended" in browser.get(settings_of(hub)).text
    forge.unsuspend()
    deliver(hub)
    assert hub.status(number) == "success"


@pytest.mark.parametrize("leaving", ["deselect", "uninstall"])
@pytest.mark.parametrize("learn", [deliver, tick])
@pytest.mark.slow
def test_a_repository_that_the_app_loses_returns_as_it_was(hub, forge, browser, leaving, learn):
    forge.make_private()
    old = hub.pull(hub.ready_pull())
    getattr(forge, leaving)()
    learn(hub)
    calls = len(forge.requests)
    hub.poll()

    assert len(forge.requests) == calls
    assert not PendingJob.objects.exclude(last_error="").exists()
    assert "has no access" in browser.get("/settings/").text

    new = forge.open_agent_pull()
    forge.install()
    learn(hub)
    assert hub.pull(old.number) == old
    assert hub.status(new) == "pending"


def test_what_an_admin_removes_stays_removed_until_added_again(hub, browser):
    browser.post(f"{settings_of(hub)}remove/")
    tick(hub)
    assert "Add again through the App" in browser.get(settings_of(hub)).text

    browser.post(f"{settings_of(hub)}forge/", {"do": "readmit"})
    hub.work()
    assert hub.repository().is_enforced


@pytest.mark.slow
def test_history_follows_a_renamed_repository_whose_name_is_reused(hub, forge):
    pull = hub.pull(hub.ready_pull())
    forge.rename("store")
    newcomer = forge.add_repository("shop")
    newcomer.open_pull(title="Start afresh")

    deliver(hub)

    assert hub.pull(pull.number) == pull
    assert hub.repository().path == "sample-author/store"
    assert hub.repository(newcomer).path == "sample-author/shop"
    assert hub.pull(1, on=newcomer).title == "Start afresh"
    assert newcomer.gate(newcomer.head(1)) is None


@pytest.mark.slow
def test_a_transfer_between_installations_is_no_removal(hub, forge):
    forge.make_private()
    pull = hub.pull(hub.ready_pull())
    forge.transfer("sample-org")
    forge.push(pull.number)

    deliver(hub)

    repository = hub.repository()
    assert (repository.pk, repository.path) == (pull.repository_id, "sample-org/shop")
    assert repository.connection.installation_account == "sample-org"
    assert hub.status(pull.number) == "pending"
    assert not AuditEntry.objects.filter(event="repository.removed").exists()


def test_after_a_transfer_out_of_reach_a_token_can_take_over(hub, forge, browser):
    before = hub.repository()
    fields = {"kind": "github", "web_url": forge.web_url, "token": forge.personal_token}
    assert "needs no token" in browser.post("/settings/", fields | {"path": forge.path}).text

    forge.transfer("sample-org", is_installed=False)
    deliver(hub)
    browser.post("/settings/", fields | {"path": forge.path})
    tick(hub)

    assert hub.repository() == before
    assert hub.repository().connection.app is None
    assert hub.status(hub.ready_pull()) == "pending"


def test_a_failed_listing_removes_nothing(hub, forge, browser):
    forge.fail_next("GET", "/installation/repositories")
    tick(hub)

    assert hub.repository().is_enforced
    assert "HTTP 500" in browser.get(PAGE).text


def test_a_deleted_app_is_reported_without_a_loop_and_can_be_forgotten(hub, forge, browser):
    forge.app.app_id += 1
    forge.expire_tokens()
    calls = len(forge.requests)
    hub.poll()

    assert len(forge.requests) - calls == 3
    assert "does not accept the key" in browser.get(PAGE).text
    browser.post(f"{PAGE}forget/", {"app": GitHubApp.objects.get().pk})
    assert not GitHubApp.objects.exists()
    assert hub.repository().is_withdrawn


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_pull_from_a_fork_is_gated_where_it_is_to_merge(hub, forge, is_deleted):
    fork = forge.add_repository()
    fork.transfer("sample-stranger", is_installed=False)
    number = forge.open_agent_pull()
    forge.repository.forks[number] = None if is_deleted else shapes.repository(fork.repository)

    deliver(hub)

    assert hub.status(number) == "pending"
    assert not any("sample-stranger" in path for _, path in forge.requests)


def test_stacked_pulls_are_each_checked_and_follow_their_base(hub, forge, reviewer):
    lower = hub.ready_pull(branch="lower")
    upper = hub.ready_pull(base="lower")
    reviewer.check(lower)
    assert (hub.status(lower), hub.status(upper)) == ("success", "pending")

    forge.merge(lower)
    forge.retarget(upper, "main")
    deliver(hub)

    assert hub.pull(upper).base_branch == "main"
    assert hub.status(upper) == "pending"


@pytest.mark.parametrize("others", [{}, {"unit": 7, "lint": None}])
def test_requiring_the_status_pins_the_app_and_leaves_other_checks(hub, forge, browser, others):
    if others:
        forge.protect(others)
        forge.repository.protections["main"].checks.update(others)
    button = f"{settings_of(hub)}forge/"
    assert "Any source" in browser.get(settings_of(hub)).text
    assert "may not change" in browser.post(button, {"do": "require"}).text

    browser.post(button, {"do": "require", "admin_token": forge.personal_token})

    assert forge.repository.protections["main"].checks == others | {GATE_CONTEXT: forge.app.app_id}
    assert "and pinned to the App" in browser.post(button, {"do": "check"}, follow=True).text


def test_a_ruleset_is_left_to_be_pinned_by_hand(hub, forge, browser):
    forge.add_ruleset()
    fields = {"do": "require", "admin_token": forge.personal_token}

    assert "Choose its source there" in browser.post(f"{settings_of(hub)}forge/", fields).text
    assert forge.repository.protections == {}


@pytest.mark.parametrize("before", [[], ["ci/tests"]])
def test_pinning_a_private_repository_takes_administration_alone(hub, forge, browser, before):
    """Reading a branch takes Contents: https://github.com/google/go-github/pull/3095"""
    forge.make_private()
    if before:
        forge.protect(before)
    pressed = {"do": "require", "admin_token": forge.token_with(administration="write")}

    reply = browser.post(f"{settings_of(hub)}forge/", pressed, follow=True)

    assert "notice success" in reply.text
    checks = forge.repository.protections["main"].checks
    assert checks == dict.fromkeys(before) | {GATE_CONTEXT: forge.app.app_id}


def test_pinning_on_github_free_names_the_plan(hub, forge, browser):
    forge.make_private()
    forge.repository.is_on_free_plan = True

    page = browser.post(f"{settings_of(hub)}forge/", {"do": "require"}, follow=True).text

    assert "GitHub Free cannot protect a private repository" in page
    assert "takes a token" not in page


def test_the_install_link_is_under_the_page_that_github_names(new_hub, forge, browser):
    """On ghe.com it has the owner in it: https://github.com/coollabsio/coolify/issues/10573"""
    forge.app.page_path = f"/apps/acme/{forge.app.slug}"
    reply = create(new_hub, browser)
    assert reply["Location"].startswith(f"{forge.web_url}{forge.app.page_path}/installations/new")

    forge.app.page_path = "/apps/acme/renamed"
    tick(new_hub)
    assert f"{forge.web_url}/apps/acme/renamed/installations/new" in browser.get(PAGE).text


def test_an_apps_page_is_never_on_another_host(new_hub, forge, browser):
    forge.app.page_host = "https://elsewhere.example"

    create(new_hub, browser)

    assert GitHubApp.objects.get().page_url == f"{forge.web_url}/github-apps/{forge.app.slug}"


@pytest.mark.slow
def test_one_event_slows_the_polling_of_an_apps_quiet_repositories(hub, forge, settings):
    settings.POLL_SECONDS = 30
    quiet = [forge.add_repository() for _ in range(19)][-1]
    forge.open_pull()
    deliver(hub)
    tick(hub)
    polled_at = hub.repository(quiet).polled_at

    hub.wait(seconds=31)
    hub.poll()
    assert hub.repository(quiet).polled_at == polled_at

    hub.wait(seconds=31)
    hub.poll()
    assert hub.repository(quiet).polled_at > polled_at


@pytest.mark.slow
def test_rereading_settled_pulls_leaves_half_an_apps_quota(hub, forge):
    settled = hub.ready_pull()
    hub.wait(minutes=20)
    hub.poll()
    forge.limit_primary(remaining=2400)
    pushed = forge.open_agent_pull()
    hub.poll()
    forge.requests.clear()

    hub.poll()

    read = " ".join(path for _, path in forge.requests)
    assert forge.head(pushed) in read
    assert forge.head(settled) not in read

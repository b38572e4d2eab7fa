"""Health, Roll-out and the pause say what the forge does, not what was asked of it."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from reviewhub.forges.jobs import connecting
from reviewhub.models import Mode, Role
from reviewhub.naming.actions import code_owners
from reviewhub.system.jobs import schedule
from tests.stories.person import Person

HEALTH, ROLLOUT = "/settings/health/", "/settings/rollout/"


@pytest.fixture
def forge(github):
    return github


@pytest.fixture
def hub(new_hub, forge):
    forge.require_gate()
    new_hub.connect()
    tick(new_hub)
    return new_hub


def tick(hub):
    for periodic in schedule.periodic():
        periodic.run()
    hub.work()


def settings_of(hub):
    return f"/settings/repositories/{hub.repository().pk}/"


def is_all_clear(admin):
    """By both pages, which must agree."""
    needs_attention = admin.get(ROLLOUT).context["summary"].obstructed
    is_working = ">Working<" in admin.get(HEALTH).text
    assert is_working is not bool(needs_attention)
    return is_working


@pytest.fixture
def admin(admin, reviewer):
    """With a colleague, so that the tiers can be met."""
    return admin


@pytest.mark.parametrize("noticed_by", ["poll", "button"])
def test_a_revoked_token_leads_to_replacing_it(hub, forge, admin, noticed_by):
    assert ">Works<" in admin.get(settings_of(hub)).text
    forge.revoke_token()

    if noticed_by == "poll":
        hub.poll()
    else:
        admin.client.post(f"{settings_of(hub)}forge/", {"do": "check"})

    panel = admin.get(settings_of(hub)).text
    assert ">Works<" not in panel
    assert ">Refused<" in panel
    assert f'href="{settings_of(hub)}reconnect/">Replace the token' in admin.get(HEALTH).text
    assert not is_all_clear(admin)

    token = forge.token_with(pull_requests="write", statuses="write", contents="read")
    connecting.connect(
        kind=forge.kind, path=forge.path, web_url=forge.web_url, token=token, mode=Mode.ENFORCE
    )
    hub.work()
    assert ">Works<" in admin.get(settings_of(hub)).text
    assert is_all_clear(admin)


def test_a_token_refused_by_mistake_is_cleared_by_the_next_poll(hub, forge, admin):
    forge.fail_next("GET", "/repositories/", status=401)
    hub.poll()
    assert "Replace the token" in admin.get(HEALTH).text

    hub.poll()

    assert is_all_clear(admin)


def test_a_mistyped_admin_token_is_not_held_against_the_stored_one(hub, admin):
    admin.client.post(f"{settings_of(hub)}forge/", {"do": "webhook", "admin_token": "mistyped"})

    assert is_all_clear(admin)


def test_a_token_that_lost_the_repository_no_longer_works(hub, forge, admin):
    forge.make_private()
    forge.set_permissions(metadata=None)
    hub.poll()
    hub.wait(minutes=61)

    tick(hub)

    assert ">Works<" not in admin.get(settings_of(hub)).text


def test_protection_is_read_again_daily(hub, forge, admin):
    assert is_all_clear(admin)
    forge.protect(["ci/tests"])
    hub.wait(hours=23)
    # Reading CODEOWNERS asks for the branch too.
    code_owners.enqueue_stale_reads()
    hub.work()
    forge.requests.clear()
    tick(hub)
    assert not [path for _, path in forge.requests if "/branches/" in path]

    hub.wait(hours=2)
    tick(hub)

    assert not is_all_clear(admin)
    assert all("does not hold merges" in admin.get(page).text for page in (HEALTH, ROLLOUT))


def test_a_failed_reading_keeps_the_last_answer(hub, forge, admin):
    forge.protect(["ci/tests"])
    admin.client.post(f"{settings_of(hub)}forge/", {"do": "check"})
    forge.fail_next("GET", "/rules/branches/")
    hub.wait(hours=25)

    tick(hub)

    assert "does not hold merges" in admin.get(HEALTH).text
    forge.require_gate()
    hub.wait(minutes=1)
    hub.work()
    assert is_all_clear(admin)


def test_an_observed_repository_whose_merges_hang_is_failing(hub, forge, admin):
    admin.client.post(f"{settings_of(hub)}gate/", {"mode": "observe"})
    number = forge.open_pull()
    forge.requests.clear()
    hub.wait(hours=25)
    tick(hub)
    assert not forge.merge(number)
    assert {path for method, path in forge.requests if method != "GET"} <= {"/api/graphql"}

    assert not is_all_clear(admin)
    assert all("merges hang" in admin.get(page).text for page in (HEALTH, ROLLOUT))
    output = StringIO()
    with pytest.raises(CommandError):
        call_command("doctor", stdout=output)
    assert "merges hang" in output.getvalue()


def test_an_observed_gitlab_project_that_needs_pipelines_does_not_hang(new_hub, gitlab):
    gitlab.require_gate()
    repository = new_hub.connect(gitlab, mode=Mode.OBSERVE)
    tick(new_hub)
    admin = Person(new_hub, new_hub.add_user("admin", Role.ADMIN))

    assert ">Working<" in admin.get(HEALTH).text
    assert "so merges hang" not in admin.get(f"/settings/repositories/{repository.pk}/").text


def test_a_pause_claims_only_what_reached_the_forge(hub, forge, admin, reviewer):
    number = hub.ready_pull()
    forge.down = True
    admin.client.post(f"{ROLLOUT}pause/", {"reason": "Outage", "minutes": 120})
    assert "Some pulls are still held" in reviewer.get("/").text
    assert hub.status(number) == "pending"
    assert "Some pulls are still held" in reviewer.get("/").text
    assert "can merge unchecked" not in reviewer.get("/").text
    assert "has not reached 1 open pull" in admin.get(ROLLOUT).text

    forge.down = False
    hub.wait(minutes=6)
    assert hub.status(number) == "success"
    assert "can merge unchecked" in reviewer.get("/").text
    assert "still held" not in admin.get(ROLLOUT).text

    forge.down = True
    ended = admin.client.post(f"{ROLLOUT}pause/end/", follow=True)
    assert "1 open pull may still merge unchecked" in ended.text
    assert hub.status(number) == "success"
    for page in (ROLLOUT, HEALTH):
        assert "1 open pull may still merge unchecked" in admin.get(page).text

    forge.down = False
    hub.wait(minutes=6)
    assert hub.status(number) == "pending"
    assert "may still merge" not in admin.get(ROLLOUT).text

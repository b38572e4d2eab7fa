import pytest

from reviewhub.core.actions import enqueue
from reviewhub.models import AuditEntry, Environment, Pull
from reviewhub.models.bunnyshell import BunnyshellAccount
from tests.forges.bunnyshell import TOKEN, FakeBunnyshell
from tests.forges.loopback import Trigger

SETTINGS = "/settings/bunnyshell/"
URL = "http://127.0.0.1:9/web/"
BRANCH = "discount"


@pytest.fixture
def host(admin):
    fake = FakeBunnyshell()
    admin.client.post(SETTINGS, {"token": TOKEN, "api_url": fake.server.url})
    yield fake
    fake.server.stop()


@pytest.fixture
def number(forge):
    return forge.open_agent_pull(branch=BRANCH)


@pytest.fixture
def deploy(host, forge, number):
    def deploy(status="running", kind="ephemeral", name="web", **changes):
        environment = host.add_environment(status, kind)
        usual = {
            "repository": f"{forge.web_url}/{forge.path}.git",
            "branch": BRANCH,
            "sha": forge.head(number),
            "endpoints": [URL],
        }
        host.add_component(environment, name, **{**usual, **changes})
        return environment

    return deploy


@pytest.fixture
def look(hub):
    def look(seconds=10):
        hub.wait(seconds=seconds)
        hub.sync()
        enqueue.bunnyshell_reads_if_set_up(Pull.objects.all())
        hub.work()
        return dict(Environment.objects.values_list("name", "state"))

    return look


def press_start(person, number):
    return person.post(number, "start-environment", environment=Environment.objects.first().pk)


def test_a_token_is_tested_on_saving_and_never_shown(admin, host):
    for token, api_url, cause in [
        ("wrong", host.server.url, "refused the token"),
        ("two words", host.server.url, "Copy it again"),
        (TOKEN, "no address", "must begin with https://"),
    ]:
        reply = admin.client.post(SETTINGS, {"token": token, "api_url": api_url})
        assert (reply.status_code, cause in reply.text, TOKEN in reply.text) == (422, True, False)

    account = BunnyshellAccount.objects.get()
    assert (account.token, TOKEN in account.encrypted_token) == (TOKEN, False)
    assert TOKEN not in admin.get(SETTINGS).text


def test_without_a_token_a_look_costs_one_query(hub, django_assert_num_queries):
    repository = hub.repository()
    with django_assert_num_queries(1):
        enqueue.bunnyshell_reads_if_set_up(repository.pulls.all())


def test_a_poll_finds_the_endpoints_with_this_repositorys_commit(hub, host, deploy, forge, number):
    environment = deploy(endpoints=[URL, f"{URL}admin/", "javascript:alert(1)"])
    host.add_component(environment, "api", "git@git.example:a/b.git", BRANCH, "e" * 40, [f"{URL}a"])
    hub.poll()
    hub.wait(minutes=1)
    hub.poll()

    head = forge.head(number)
    assert set(Environment.objects.values_list("name", "url", "sha")) == {
        ("web", URL, head),
        ("web 2", f"{URL}admin/", head),
        ("api", f"{URL}a", head),
    }
    assert hub.pull(number).environment == "ready"


def test_one_component_left_behind_makes_it_stale(hub, host, deploy, look, number):
    environment = deploy()
    host.add_component(environment, "jobs", host.components[0]["repository"], BRANCH, "e" * 40, [])
    look()
    assert hub.pull(number).environment == "stale"


def test_only_this_branchs_ephemeral_environment_is_found_on_any_page(deploy, look, forge):
    deploy(kind="primary", name="primary")
    deploy(branch="other", name="other")
    for _ in range(30):
        deploy(repository=f"{forge.web_url}/someone-else/{forge.path}", name="fork")
    deploy()
    assert look() == {"web": "ready"}


def test_a_forks_pull_never_gets_the_environment_of_our_branch(hub, deploy, number):
    hub.sync()
    Pull.objects.update(is_fork=True)
    deploy()
    enqueue.bunnyshell_reads_if_set_up(Pull.objects.all())
    hub.work()
    assert not Environment.objects.exists()


@pytest.mark.slow
def test_every_operation_status_has_a_state(hub, deploy, look):
    environment = deploy()
    look()
    for state, statuses in {
        "building": "queued building built deploying updating starting restarting",
        "ready": "deployed running",
        "stopped": "stopping stopped",
        "failed": "aborting aborted building_failed deployment_failed updating_failed "
        "starting_failed restarting_failed stopping_failed deleting_failed",
        "gone": "deleting deleted draft",
    }.items():
        for environment["operationStatus"] in statuses.split():
            enqueue.bunnyshell_reads_if_set_up(Pull.objects.all())
            hub.work()
            assert Environment.objects.get().state == state, environment


def test_an_environment_is_followed_from_its_first_build_to_its_deletion(host, admin, deploy, look):
    environment = deploy("building", endpoints=[], sha=None)
    assert look() == {"Bunnyshell": "building"}
    environment["operationStatus"] = "running"
    host.components[0]["endpoints"] = [URL]
    assert look() == {"web": "ready"}

    host.server.down = True
    assert look() == {"web": "ready"}
    assert "HTTP 503" in admin.get(SETTINGS).text

    host.server.down = False
    host.environments.clear()
    assert look() == {"web": "gone"}


def test_two_environments_of_one_branch_are_both_offered_until_the_token_goes(admin, deploy, look):
    deploy()
    deploy("stopped", endpoints=[f"{URL}second/"])
    assert look() == look() == {"web": "ready", "web (Env0000002)": "stopped"}
    admin.client.post(f"{SETTINGS}remove/")
    assert set(look().values()) == {"gone"}


@pytest.mark.slow
def test_with_no_commit_only_a_deploy_makes_it_fresh(hub, forge, deploy, look, number):
    environment = deploy(sha=None)
    look()
    forge.push(number)
    for environment["operationStatus"] in ("running", "stopped", "starting", "running"):
        look()
    assert hub.pull(number).environment == "stale"
    for environment["operationStatus"] in ("deploying", "running"):
        look()
    assert hub.pull(number).environment == "ready"


@pytest.mark.parametrize(("status", "state"), [("running", "ready"), ("starting_failed", "failed")])
def test_start_is_sent_once_and_followed(hub, host, reviewer, deploy, look, number, status, state):
    environment = deploy("stopped")
    look()
    assert "Start web" in reviewer.page(number)

    press_start(reviewer, number)
    press_start(reviewer, number)
    assert (host.starts, hub.pull(number).environment) == (0, "building")
    assert look(seconds=300) == {"web": "building"}
    assert "Start web" not in reviewer.page(number)

    environment["operationStatus"] = status
    hub.wait(seconds=10)
    hub.work()
    assert (host.starts, hub.pull(number).environment) == (1, state)
    assert AuditEntry.objects.get(event="environment.start_asked").actor == reviewer.user
    assert press_start(reviewer, number).status_code == 422


@pytest.mark.parametrize(
    ("failure", "sent", "soon", "later"),
    [
        ({"after_applying": True}, 1, "building", "stopped"),
        ({"status": 500}, 1, "building", "stopped"),
        ({"status": 403}, 1, "stopped", "stopped"),
        ({"status": 429}, 2, "building", "building"),
    ],
)
def test_only_a_start_turned_away_for_now_is_sent_again(
    host, reviewer, deploy, look, number, failure, sent, soon, later
):
    deploy("stopped")
    look()
    host.server.failures.append(Trigger("POST", "/start", **failure))
    press_start(reviewer, number)

    assert (look(), look(seconds=180)) == ({"web": soon}, {"web": later})
    assert host.starts == sent
    assert ("did not start" in reviewer.page(number)) == (later == "stopped")


@pytest.mark.parametrize("is_down", [False, True])
@pytest.mark.slow
def test_a_start_that_comes_to_nothing_can_be_tried_again(
    host, reviewer, deploy, look, number, is_down
):
    deploy("stopped")
    look()
    press_start(reviewer, number)
    look()
    host.events["Evt0000001"]["status"] = "fail"
    host.server.down = is_down
    assert look(seconds=3600 if is_down else 10) == {"web": "stopped"}

    host.server.down = False
    press_start(reviewer, number)
    look()
    assert host.starts == 2

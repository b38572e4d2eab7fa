"""GitHub deployments as a pull's environments."""

import pytest

from reviewhub.environments.queries import offers
from reviewhub.models import Environment, PendingJob

URL = "https://one.preview.example"
OTHER_URL = "https://two.preview.example"


@pytest.fixture
def forge(github):
    return github


@pytest.fixture
def number(hub, forge):
    opened = forge.open_agent_pull()
    hub.deliver()
    hub.work()
    return opened


def shown(hub, number):
    hub.deliver()
    hub.work()
    assert not PendingJob.objects.exclude(last_error="").exists()
    return [(each.environment.url, each.standing) for each in offers(hub.pull(number))]


@pytest.mark.slow
def test_a_deployment_is_followed_from_push_to_push(hub, forge, number):
    first = forge.head(number)
    forge.deploy(first, "Preview", "in_progress", log_url="https://logs.example/1")
    assert shown(hub, number) == [("", "building")]
    forge.deploy(first, "Preview", "success", URL)
    assert shown(hub, number) == [(URL, "ready")]

    second = forge.push(number)
    assert shown(hub, number) == [(URL, "stale")]
    forge.deploy(second, "Preview", "success", URL)
    assert shown(hub, number) == [(URL, "ready")]

    forge.force_push(number, first)
    assert shown(hub, number) == [(URL, "stale")]


def test_a_failed_deploy_leaves_the_old_build_stale(hub, forge, number):
    forge.deploy(forge.head(number), "Preview", "success", URL)
    shown(hub, number)
    sha = forge.push(number)
    forge.deploy(sha, "Preview", "in_progress", URL)
    assert shown(hub, number) == [(URL, "building")]

    forge.deploy(sha, "Preview", "failure", URL)

    assert shown(hub, number) == [(URL, "stale")]


def test_a_deployment_of_the_test_merge_runs_the_head(hub, forge, number):
    forge.deploy(forge.test_merge(number), "Preview", "success", URL)
    assert shown(hub, number) == [(URL, "ready")]

    forge.add_branch("main", {"later.py": "x\n"})
    hub.poll()
    assert shown(hub, number) == [(URL, "ready")]

    forge.push(number)
    assert shown(hub, number) == [(URL, "stale")]


@pytest.mark.parametrize(("second_url", "standing"), [(OTHER_URL, "ready"), (URL, "stale")])
@pytest.mark.slow
def test_pulls_that_share_a_name_keep_their_own_links(hub, forge, number, second_url, standing):
    other = forge.open_agent_pull()
    forge.deploy(forge.head(number), "Preview", "success", URL)
    forge.deploy(forge.head(other), "Preview", "success", second_url)

    assert shown(hub, other) == [(second_url, "ready")]
    hub.sync()
    assert shown(hub, number) == [(URL, standing)]


def test_polling_finds_a_teardown_which_sends_no_event(hub, forge, number):
    forge.deploy(forge.head(number), "pr-1", "success", URL, transient=True)
    hub.poll()
    assert hub.pull(number).environment == "ready"

    forge.deploy(forge.head(number), "pr-1", "inactive")
    hub.poll()

    assert hub.pull(number).environment == "none"


def test_dashboards_logs_and_live_sites_are_never_offered(hub, forge, number):
    sha = forge.head(number)
    for name in ("production", "Production \u2013 shop", "github-pages"):
        forge.deploy(sha, name, "success", URL)
    forge.deploy(sha, "eu", "success", URL, production=True)
    forge.deploy(sha, "railway", "success", "https://railway.com/project/1")
    forge.deploy(sha, "job", "success", f"{forge.web_url}/{forge.path}/actions/runs/1")
    forge.deploy(sha, "secrets", "success", log_url=URL)
    forge.deploy(sha, "script", "success", "javascript:alert(1)")

    hub.sync()

    assert shown(hub, number) == []


@pytest.mark.slow
def test_reading_again_changes_nothing(hub, forge, number):
    forge.deploy(forge.head(number), "preview", "success", URL)
    shown(hub, number)
    # CI then announces a build of its own under the same name, with no commit.
    hub.deploy(number, sha="", url=OTHER_URL)
    first = forge.head(number)
    audited, rows = hub.pull(number).audit_entries.count(), list(Environment.objects.values())

    hub.sync()
    assert (hub.pull(number).audit_entries.count(), list(Environment.objects.values())) == (
        audited,
        rows,
    )

    forge.push(number)
    hub.sync()
    assert shown(hub, number) == [(OTHER_URL, "stale")]
    assert Environment.objects.get().runs == first


@pytest.mark.slow
def test_a_deployment_that_waits_for_approval_is_not_building(hub, forge, number):
    sha = forge.head(number)
    forge.deploy(sha, "Preview", "waiting")
    assert shown(hub, number) == []
    assert hub.pull(number).environment == "none"

    forge.deploy(sha, "Preview", "in_progress")
    assert shown(hub, number) == [("", "building")]
    forge.deploy(sha, "Preview", "success", URL)
    forge.deploy(sha, "Preview", "waiting", again=True)
    assert shown(hub, number) == [(URL, "ready")]

    sha = forge.push(number)
    forge.deploy(sha, "Preview", "pending")
    assert shown(hub, number) == [(URL, "building")]
    forge.deploy(sha, "Preview", "waiting")
    assert shown(hub, number) == [(URL, "stale")]

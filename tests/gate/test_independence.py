"""Who counts as independent: neither the requester nor an author of the pull's commits."""

from contextlib import closing

import pytest

from reviewhub.forges.adapters.registry import open_forge
from reviewhub.models import Pull, Revision
from tests.data_migrations import run_step
from tests.forges.fake import FakeDriver
from tests.queue.test_inbox import notes
from tests.stories.hub import NEW_FLOW
from tests.stories.person import Person

on_each_forge = pytest.mark.parametrize("forge", ["gitea", "github", "gitlab"], indirect=True)
on_gitlab = pytest.mark.parametrize("forge", ["gitlab"], indirect=True)


@pytest.fixture
def forge(request, forge):
    name = getattr(request, "param", "gitea")
    return forge if name == "gitea" else request.getfixturevalue(name)


def merge_base_in(hub, number, login, message="Merge branch 'main' into change-1"):
    base = hub.forge.repository.branches["main"].sha
    hub.forge.push_as(number, login, message, merging=base)


def upgrade(hub):
    run_step("0021_commit_authors", "rejudge_open_pulls")
    hub.work()


@on_each_forge
def test_a_commits_author_is_not_independent(hub, reviewer, lead):
    number = hub.ready_pull(files=NEW_FLOW)
    hub.forge.push_as(number, "Sample-Reviewer")
    hub.make_ready(number)
    assert notes(reviewer) == ["Yours: needs someone else"]

    reviewer.check(number)

    assert "did not ask for the change or write its commits" in reviewer.page(number)
    assert hub.status(number) == "pending"
    lead.check(number)
    assert hub.status(number) == "success"


@on_each_forge
@pytest.mark.slow
def test_merging_the_base_in_does_not_make_an_author(hub, reviewer):
    number = hub.ready_pull(files=NEW_FLOW)
    merge_base_in(hub, number, "sample-reviewer", message="Catch up")
    hub.make_ready(number)

    reviewer.check(number)

    assert hub.status(number) == "success"


@on_each_forge
@pytest.mark.slow
def test_other_merges_and_commits_that_only_say_merge_do(hub):
    number = hub.ready_pull()
    first = hub.forge.head(number)
    hub.forge.push_as(number, "sample-first", "Merge branch 'main' into change-1")
    hub.forge.push_as(number, "sample-second", "Merge branch 'side'", merging=first)

    hub.sync()

    assert hub.pull(number).commit_authors == ["sample-author", "sample-first", "sample-second"]


@on_gitlab
@pytest.mark.slow
def test_where_the_forge_names_no_account_the_address_tells(hub):
    signer = Person(hub, hub.add_user("sample-helper", forge_login="sample-helper"))
    number = hub.forge.open_agent_pull(files=NEW_FLOW)
    hub.forge.push_as(number, "sample-helper")
    merge_base_in(hub, number, "sample-updater")
    hub.forge.fail_next("POST", "/api/graphql", status=403)
    hub.make_ready(number)

    signer.check(number)

    assert "sample-updater@example.com" not in hub.pull(number).commit_authors
    assert "Self-check" in signer.page(number)
    assert hub.status(number) == "pending"


@pytest.mark.slow
def test_an_upgrade_stops_taking_an_assignee_for_the_requester(hub, reviewer, monkeypatch):
    monkeypatch.setattr(FakeDriver, "author", "sample-agent[bot]")
    still_open, merged = hub.ready_pull(files=NEW_FLOW), hub.ready_pull(files=NEW_FLOW)
    Pull.objects.update(requester="sample-lead", requester_source="is the only person assigned")
    for number in (still_open, merged):
        reviewer.check(number)
        assert hub.status(number) == "success"
    hub.forge.merge(merged)
    hub.sync()

    upgrade(hub)

    assert (hub.pull(still_open).requester, hub.status(still_open)) == ("", "pending")
    assert (hub.pull(merged).requester, hub.pull(merged).verdict) == ("sample-lead", "passed")
    assert "Did you ask for this change?" in reviewer.page(still_open)
    reviewer.sign_off(still_open, asked_for_it="no")
    assert hub.status(still_open) == "success"


@on_each_forge
@pytest.mark.slow
def test_an_upgrade_finds_the_authors_of_open_pulls(hub, reviewer):
    number = hub.ready_pull(files=NEW_FLOW)
    hub.forge.push_as(number, "sample-reviewer")
    merge_base_in(hub, number, "sample-lead")
    hub.make_ready(number)
    # As the last release stored them.
    unnamed = {"author_login": "", "author_email": ""} if hub.forge.kind == "gitlab" else {}
    commits = [each | unnamed for each in hub.pull(number).current.commits]
    for commit in commits:
        del commit["is_base_merge"]
    Revision.objects.update(commits=commits)
    Pull.objects.update(commit_authors=[])
    reviewer.check(number)
    assert hub.status(number) == "success"

    upgrade(hub)

    assert hub.pull(number).commit_authors == ["sample-author", "sample-reviewer"]
    assert hub.status(number) == "pending"


def test_real_gitea_tells_a_merge_of_the_base(gitea):
    number = gitea.open_pull(branch="work")
    gitea.add_branch("main", {"upstream.txt": "New\n"})
    gitea.call("POST", f"/pulls/{number}/update")
    adapter = open_forge(gitea.kind, gitea.access)
    gitea.git("fetch")
    gitea.push(number)

    with closing(adapter):
        diff = adapter.diff(gitea.ref, adapter.pull(gitea.ref, number))

    assert [commit.is_base_merge for commit in diff.commits] == [False, True, False]

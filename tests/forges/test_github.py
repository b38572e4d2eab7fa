"""What is particular to GitHub. The contract suite has the rest."""

import json
from contextlib import closing

import pytest

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, HeadMoved
from reviewhub.core.adapters.http import github_api_url, github_graphql_url
from reviewhub.core.domain.forge_facts import (
    GATE_CONTEXT,
    GateStatus,
    RunState,
    StatusState,
    TicketRef,
)
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.gitea.replies import COMMITS
from reviewhub.forges.adapters.github import files, replies, runs
from reviewhub.forges.adapters.github.forge import GitHubForge


@pytest.fixture
def adapter(github):
    with closing(GitHubForge(github.access)) as opened:
        yield opened


def read_diff(adapter, github, number):
    return adapter.diff(github.ref, adapter.pull(github.ref, number))


@pytest.mark.parametrize(
    ("web_url", "rest", "graphql"),
    [
        ("https://github.com", "https://api.github.com", "https://api.github.com/graphql"),
        ("https://git.example/", "https://git.example/api/v3", "https://git.example/api/graphql"),
    ],
)
def test_the_api_is_found_from_the_web_address(web_url, rest, graphql):
    assert (github_api_url(web_url), github_graphql_url(web_url)) == (rest, graphql)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("pull.full", replies.PULL),
        ("pulls.list", replies.PULLS),
        ("pull.commits", COMMITS),
        ("pull.files", files.FILES),
        ("check-runs.list", runs.CHECK_RUNS),
        ("combined-status.doc-example", runs.COMBINED_STATUS),
    ],
)
def test_recorded_replies_are_understood(shared_dir, name, shape):
    recorded = json.loads((shared_dir / f"data/payloads/github/rest/{name}.json").read_text())

    assert shape.validate_python(recorded)


@pytest.mark.parametrize(("count", "is_cut_short"), [(3000, False), (3001, True)])
@pytest.mark.slow
def test_a_file_list_past_the_cap_is_marked(adapter, github, count, is_cut_short):
    number = github.open_pull(files={f"data/{n}.txt": "x\n" for n in range(count)})

    diff = read_diff(adapter, github, number)

    assert (len(diff.files), diff.cut_short) == (3000, is_cut_short)
    assert bool(diff.fingerprint) is not is_cut_short


def test_a_pull_past_the_commit_cap_is_still_read(adapter, github):
    number = github.open_pull()
    for step in range(251):
        github.add_branch("long", {"step.txt": f"{step}\n"})
    github.force_push(number, github.add_branch("long", {"step.txt": "last\n"}))

    diff = read_diff(adapter, github, number)

    assert (len(diff.commits), diff.fingerprint) == (250, "")


def test_a_file_with_no_patch_keeps_its_size_and_voids_the_fingerprint(adapter, github):
    number = github.open_pull(files={"big.sql": "a\nb\n", "cart.py": "x\n"})
    github.omit_patch("big.sql")

    diff = read_diff(adapter, github, number)

    assert {file.path: file.additions for file in diff.files} == {"big.sql": 2, "cart.py": 1}
    assert (diff.fingerprint, diff.cut_short) == ("", False)


def test_a_diff_that_trails_the_head_is_refused(adapter, github):
    number = github.open_pull()
    github.lag_diff(number)
    github.push(number)

    with pytest.raises(HeadMoved):
        read_diff(adapter, github, number)


def test_deleted_accounts_are_read_as_nobody(adapter, github):
    number = github.open_pull()
    github.make_ghost(number, as_null=True)
    (commit,) = COMMITS.validate_python([{"sha": "a", "commit": {"message": "x"}, "author": {}}])

    assert adapter.pull(github.ref, number).author_login == ""
    assert commit.info(own_commits={"a"}).author_login == ""


def test_issues_linked_by_hand_are_found_only_with_a_token(adapter, github):
    written, linked = github.open_issue("One"), github.open_issue("Two")
    number = github.open_pull(body=f"Fixes #{written}")
    github.link_issue(number, linked)
    pull = adapter.pull(github.ref, number)
    tickets = [TicketRef(github.path, written), TicketRef(github.path, linked)]

    assert adapter.closing_references(github.ref, pull) == tickets
    with closing(GitHubForge(Access(github.web_url))) as anonymous:
        assert anonymous.closing_references(github.ref, pull) == tickets[:1]


def test_check_runs_are_read_from_every_page_without_our_own(adapter, github):
    sha = github.head(github.open_pull())
    for shard in range(101):
        github.set_check_run(sha, f"shard {shard}", "completed", "success")
    github.set_check_run(sha, "e2e", "queued")
    github.set_check_run(sha, "lint", "completed", "timed_out")
    github.set_check_run(sha, "docs", "completed", "neutral")
    github.set_status(sha, GATE_CONTEXT.upper(), "success")

    report = adapter.commit_report(github.ref, sha)

    assert len(report.runs) == 104
    assert {run.name: run.state for run in report.runs if run.state is not RunState.PASSED} == {
        "e2e": RunState.RUNNING,
        "lint": RunState.FAILED,
        "docs": RunState.SKIPPED,
    }
    assert report.gate.state is StatusState.SUCCESS


def test_workflow_runs_stand_in_for_check_runs_that_the_token_cannot_read(adapter, github):
    sha = github.head(github.open_pull())
    github.make_private()
    github.set_check_run(sha, "CI", "completed", "failure")
    github.set_permissions(checks=None)

    (found,) = adapter.commit_report(github.ref, sha).runs
    assert (found.name, found.state) == ("CI", RunState.FAILED)

    github.set_permissions(actions=None)
    with pytest.raises(ForgeRefused, match="Checks or Actions"):
        adapter.commit_report(github.ref, sha)


def test_a_status_is_fitted_to_the_limits_or_the_cause_is_named(adapter, github):
    sha = github.head(github.open_pull())
    status = GateStatus(StatusState.FAILURE, "\U0001f41b" + "é" * 200, "https://reviewhub.example/")
    adapter.post_gate_status(github.ref, sha, status)
    assert len(github.gate(sha).description) == 140

    for _ in range(999):
        github.set_status(sha, GATE_CONTEXT, "pending")
    with pytest.raises(ForgeError, match="Push a new commit"):
        adapter.post_gate_status(github.ref, sha, status)

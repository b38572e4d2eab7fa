"""What every forge adapter must do, on real Gitea and on each fake."""

import io
import json
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, HeadMoved, NotFound, TooLarge
from reviewhub.core.domain.diffs import FileStatus
from reviewhub.core.domain.forge_facts import (
    CommitReport,
    GateStatus,
    Hint,
    PullState,
    RepositoryFacts,
    RunState,
    StatusState,
    TicketFacts,
    TicketRef,
)
from reviewhub.evidence.domain.contracts import FileContent
from reviewhub.forges.adapters.registry import webhooks_for
from reviewhub.recipes.adapters.archives import repack
from tests.forges.adapters import open_adapter
from tests.forges.archives import files_in
from tests.forges.gitea_server import wait_until
from tests.forges.loopback import LoopbackServer, Response

WAITING = GateStatus(StatusState.PENDING, "Needs a check", "https://reviewhub.example/pulls/1/")
PASSED = replace(WAITING, state=StatusState.SUCCESS, description="Signed off")


@pytest.fixture(
    params=[
        "forge",
        pytest.param("gitea", marks=pytest.mark.slow),
        "github",
        "github_app",
        "gitlab",
    ],
    ids=["fake-gitea", "real-gitea", "fake-github", "fake-github-app", "fake-gitlab"],
)
def driver(request):
    chosen = request.getfixturevalue(request.param)
    if request.param in ("github", "github_app"):
        chosen.make_private()
    return chosen


@pytest.fixture
def adapter(driver):
    with closing(open_adapter(driver)) as opened:
        yield opened


def read_diff(adapter, driver, number):
    return adapter.diff(driver.ref, adapter.pull(driver.ref, number))


def test_a_branchs_commits_come_newest_first(adapter, driver):
    first = driver.add_branch("main", {"a.py": "a = 1\n"}, "First")
    second = driver.add_branch("main", {"a.py": "a = 2\n"}, "Second\n\nWith a body.")

    newest, older, _ = adapter.commits_from(driver.ref, second)

    assert (newest.sha, older.sha) == (second, first)
    assert newest.message.strip() == "Second\n\nWith a body."
    assert newest.committed_at >= older.committed_at


def test_a_pulls_files_come_as_an_archive_and_its_merge_base_is_named(adapter, driver):
    long_path = f"{'folder/' * 20}größe.txt"
    base = driver.add_branch("main", {"index.html": "Old"})
    number = driver.open_pull(files={"index.html": "New", long_path: "Long"})
    driver.add_branch("main", {"later.txt": "Later"})
    head = driver.push(number)
    wait_until(lambda: adapter.pull(driver.ref, number).head_sha == head, "the push")
    fetched, repacked = io.BytesIO(), io.BytesIO()

    adapter.download_archive(driver.ref, head, fetched, most_bytes=10**6)
    repack(io.BytesIO(fetched.getvalue()), repacked)

    files = files_in(repacked.getvalue())
    assert (files["index.html"], files[long_path]) == (b"New", b"Long")
    assert "later.txt" not in files
    assert adapter.merge_base(driver.ref, adapter.pull(driver.ref, number)) == base
    with pytest.raises(TooLarge):
        adapter.download_archive(driver.ref, head, io.BytesIO(), most_bytes=10)


def test_a_repository_is_found_or_the_cause_is_named(adapter, driver):
    assert adapter.find_repository(driver.path) == RepositoryFacts(
        driver.repository_id, driver.path, "main", is_private=True, can_post=True
    )
    with pytest.raises(NotFound, match="/absent was not found"):
        adapter.find_repository(f"{driver.author}/absent")
    with pytest.raises(NotFound):
        adapter.pull(driver.ref, 99)
    for mistake, error, cause in [
        ({"token": "0" * 40}, ForgeRefused, "refused the token"),
        ({"web_url": f"{driver.web_url}/some/page"}, ForgeError, "Check the URL"),
    ]:
        mistaken = open_adapter(driver, **mistake)
        with closing(mistaken), pytest.raises(error, match=cause):
            mistaken.find_repository(driver.path)


def test_a_renamed_repository_is_followed_and_not_confused_with_its_successor(adapter, driver):
    number = driver.open_pull()
    old = driver.ref
    old_name = old.path.rpartition("/")[2]
    driver.rename(f"{old_name}-new")

    adapter.post_gate_status(old, adapter.pull(old, number).head_sha, WAITING)
    assert driver.gate(driver.head(number)) == WAITING

    driver.add_repository(old_name).open_pull()
    assert adapter.repository(old.external_id).path == f"{old.path}-new"
    if driver.is_addressed_by_id:
        assert [pull.head_sha for pull in adapter.open_pulls(old)] == [driver.head(number)]
    else:
        with pytest.raises(ForgeError, match="another repository"):
            adapter.open_pulls(old)


def test_a_pull_is_read_with_its_ticket(adapter, driver):
    ticket = driver.open_issue("Discount", "Above ten items ✓")
    body = f"See #7. Fixes {driver.web_url}/{driver.path}/issues/{ticket}"
    number = driver.open_agent_pull(body=body, branch="claude/x", labels=["ai"], draft=True)

    pull = adapter.pull(driver.ref, number)

    assert (pull.state, pull.author_login, pull.body) == (PullState.OPEN, driver.author, body)
    assert (pull.head_sha, pull.branch) == (driver.head(number), "claude/x")
    assert (pull.base_branch, pull.labels, pull.ended_at) == ("main", ("ai",), None)
    assert (pull.is_draft, pull.is_fork) == (True, False)
    (listed,) = adapter.open_pulls(driver.ref)
    base_sha = pull.base_sha if driver.lists_base_commits else ""
    assert replace(listed, file_count=None) == replace(pull, file_count=None, base_sha=base_sha)
    assert adapter.closing_references(driver.ref, pull) == [TicketRef(driver.path, ticket)]
    with pytest.raises(NotFound):
        adapter.ticket(driver.ref, number)

    driver.edit(number, title="Ready", labels=[])
    driver.edit_issue(ticket, title="Bulk discount")

    pull = adapter.pull(driver.ref, number)
    assert (pull.title, pull.is_draft, pull.labels) == ("Ready", False, ())
    assert adapter.ticket(driver.ref, ticket) == TicketFacts("Bulk discount", "Above ten items ✓")


def test_a_diff_has_every_kind_of_change_and_its_commits_oldest_first(adapter, driver):
    driver.add_branch("main", {"old.py": "moved\n", "gone.py": "a\nb\n", "README.md": "# Cart\n"})
    files = {"old.py": None, "new é.py": "moved\n", "gone.py": None, "README.md": "# Store"}
    number = driver.open_pull(files={**files, "logo.png": b"\0one"}, message="First")
    before = read_diff(adapter, driver, number)
    driver.push(number, {"logo.png": b"\0two"}, message="Second")

    diff = read_diff(adapter, driver, number)

    assert {f.path: (f.status, f.previous_path, f.additions, f.deletions) for f in diff.files} == {
        "README.md": (FileStatus.MODIFIED, "", 1, 1),
        "gone.py": (FileStatus.REMOVED, "", 0, 2),
        "logo.png": (FileStatus.ADDED, "", 0, 0),
        "new é.py": (FileStatus.RENAMED, "old.py", 0, 0),
    }
    lines = {file.path: file.lines for file in diff.files}
    assert lines["README.md"] == ((False, 1, "# Cart"), (True, 1, "# Store"))
    assert lines["gone.py"] == ((False, 1, "a"), (False, 2, "b"))
    assert [commit.message.strip() for commit in diff.commits] == ["First", "Second"]
    assert diff.commits[-1].author_login == driver.author
    assert len({"", before.fingerprint, diff.fingerprint}) == 3


def test_a_diff_is_only_ever_that_of_the_head_asked_for(adapter, driver):
    number = driver.open_agent_pull()
    first = adapter.pull(driver.ref, number)
    fingerprint = adapter.diff(driver.ref, first).fingerprint

    assert driver.rebase(number) != first.head_sha
    assert read_diff(adapter, driver, number).fingerprint == fingerprint != ""
    with pytest.raises(HeadMoved):
        adapter.diff(driver.ref, first)

    driver.force_push(number, first.head_sha)
    # Read again: on GitHub the base has moved on since `first`, though the head is back.
    again = adapter.pull(driver.ref, number)
    assert again.head_sha == first.head_sha
    assert adapter.diff(driver.ref, again).fingerprint == fingerprint


def test_a_retarget_changes_the_diff_under_the_same_head(adapter, driver):
    driver.add_branch("release", {"release.txt": "1\n"})
    number = driver.open_pull(files={"cart.py": "x\n"}, base="release")
    twin = driver.open_pull_on(driver.head(number), base="release")
    before = adapter.pull(driver.ref, number)

    driver.retarget(number, "main")

    after = adapter.pull(driver.ref, number)
    assert (after.head_sha, after.base_branch) == (before.head_sha, "main")
    assert after.base_sha != before.base_sha
    assert [f.path for f in adapter.diff(driver.ref, after).files] == ["cart.py", "release.txt"]
    assert [f.path for f in read_diff(adapter, driver, twin).files] == ["cart.py"]
    with pytest.raises(HeadMoved):
        adapter.diff(driver.ref, before)


def test_the_gate_holds_a_merge_and_the_merged_pull_outlives_its_branch(adapter, driver):
    driver.require_gate()
    number = driver.open_pull(branch="topic", files={"cart.py": "x\n"})
    sha = driver.head(number)
    assert adapter.commit_report(driver.ref, sha) == CommitReport((), None)
    assert not driver.merge(number)

    adapter.post_gate_status(driver.ref, sha, WAITING)
    assert adapter.gate_status(driver.ref, sha) == WAITING
    assert not driver.merge(number)

    for context, state in [("unit", "pending"), ("unit", "success"), ("lint", "error")]:
        driver.set_status(sha, context, state)
    adapter.post_gate_status(driver.ref, sha, PASSED)
    report = adapter.commit_report(driver.ref, sha)
    assert {run.name: run.state for run in report.runs} == {
        "unit": RunState.PASSED,
        "lint": RunState.FAILED,
    }
    assert report.gate == driver.gate(sha) == PASSED
    assert driver.gate_history(sha) == ["pending", "success"]
    if driver.gate_is_a_job:
        assert not driver.merge(number)
        driver.set_status(sha, "lint", "success")
    assert driver.merge(number, delete_branch=True)

    pull = adapter.pull(driver.ref, number)
    assert (pull.state, pull.head_sha, pull.branch) == (PullState.MERGED, sha, "topic")
    assert pull.merge_sha not in ("", sha)
    assert pull.ended_at >= pull.opened_at
    assert [file.path for file in adapter.diff(driver.ref, pull).files] == ["cart.py"]


def test_an_ended_pull_keeps_its_head_when_its_branch_moves_on(adapter, driver):
    number = driver.open_pull(branch="topic")
    sha = driver.head(number)
    assert driver.merge(number)
    closed = driver.open_pull()
    driver.close(closed)
    driver.add_branch("topic", {"later.py": "x\n"})

    pull = adapter.pull(driver.ref, number)

    assert pull.head_sha == sha
    assert adapter.open_pulls(driver.ref) == []
    ended = {each.number: each for each in adapter.ended_pulls(driver.ref, since=pull.opened_at)}
    assert (ended[number].state, ended[number].head_sha) == (PullState.MERGED, sha)
    assert ended[closed].state is PullState.CLOSED
    assert adapter.ended_pulls(driver.ref, since=pull.updated_at + timedelta(hours=1)) == []


def test_statuses_past_the_first_page_are_read(adapter, driver):
    sha = driver.add_branch("topic", {"cart.py": "x\n"})
    adapter.post_gate_status(driver.ref, sha, WAITING)
    for shard in range(51):
        driver.set_status(sha, f"shard {shard}", "success")

    report = adapter.commit_report(driver.ref, sha)

    assert (len(report.runs), report.gate) == (51, WAITING)


def test_webhooks_verify_and_say_what_to_read_again(adapter, driver, request):
    hints = set()
    webhooks = webhooks_for(driver.kind)

    def receive(delivery):
        received = webhooks.receive(delivery.headers, delivery.body, "secret")
        hints.update(webhooks.hints(received.event, json.loads(received.payload)))
        return Response()

    receiver = LoopbackServer(receive)
    request.addfinalizer(receiver.stop)
    driver.add_webhook(receiver.url, "secret")
    ticket = driver.open_issue("Discount", "")
    number = driver.open_pull()
    sha = driver.push(number)
    driver.comment(number, "Deployed")
    driver.set_status(sha, "unit", "success")
    adapter.post_gate_status(driver.ref, sha, WAITING)

    expected = {
        Hint(driver.repository_id, ticket_number=ticket),
        Hint(driver.repository_id, number, sha),
        Hint(driver.repository_id, number),
        Hint(driver.repository_id, sha=sha),
    }
    if not driver.gate_is_a_job:
        expected.add(Hint(driver.repository_id, sha=sha, gate_state=StatusState.PENDING))
    assert wait_until(lambda: expected <= hints, "every event arrives", seconds=30)


def test_a_file_is_read_at_a_commit_with_gits_id_for_its_content(driver, adapter):
    path = "tests/prix spécial #1 [a]+.py"
    number = driver.open_pull(files={path: "hello world\n", "logo.png": b"\x89PNG\0"})
    first, main = driver.head(number), adapter.branch_head(driver.ref, "main")
    driver.push(number, {path: "changed\n"})

    # The id is what `echo "hello world" | git hash-object --stdin` prints.
    hello = FileContent("3b18e512dba79e4c8300dd08aeb37f8e728b8dad", "hello world\n")
    assert adapter.file(driver.ref, first, path) == hello
    assert adapter.file(driver.ref, first, "logo.png").text == ""
    assert adapter.file(driver.ref, first, "tests") is None
    assert main == adapter.pull(driver.ref, number).base_sha
    assert adapter.file(driver.ref, main, path) is None

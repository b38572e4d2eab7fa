"""Gitea's own ways of going wrong."""

from contextlib import closing
from dataclasses import replace

import pytest

from reviewhub.core.adapters.errors import ForgeError, ForgeUnavailable, HeadMoved
from reviewhub.core.domain.forge_facts import ForgeKind, GateStatus, StatusState, TicketRef
from reviewhub.forges.adapters import registry
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.gitea.forge import GiteaForge
from tests.forges.gitea_server import wait_until
from tests.forges.loopback import LoopbackServer


@pytest.fixture
def adapter(forge):
    with closing(GiteaForge(forge.access)) as opened:
        yield opened


def try_diff(adapter, driver, number):
    pull = adapter.pull(driver.ref, number)
    try:
        return pull, adapter.diff(driver.ref, pull)
    except HeadMoved:
        return None


def test_real_gitea_never_yields_a_wrong_diff_while_it_digests_a_push(gitea):
    number = gitea.open_pull(branch="topic", files={"cart.py": "x\n"})
    with closing(GiteaForge(gitea.access)) as adapter:
        for update in ("rebase", "merge"):
            tip = gitea.add_branch("main", {f"{update}.py": "upstream\n"})
            gitea.git("checkout", "--detach", "origin/topic")
            gitea.git(update, tip)
            gitea.git("push", "--force", "origin", "HEAD:refs/heads/topic")

            pull, diff = wait_until(lambda: try_diff(adapter, gitea, number), "the push is read")

            assert diff.commits[-1].sha == pull.head_sha == gitea.git("rev-parse", "HEAD")
            assert [file.path for file in diff.files] == ["cart.py"]


def test_real_gitea_yields_the_diff_of_a_stacked_and_then_conflicting_pull(gitea):
    lower = gitea.open_pull(branch="lower", files={"lower.py": "x\n"})
    sha = gitea.add_branch("upper", {"upper.py": "x\n"}, base="lower")
    upper = gitea.open_pull_on(sha)
    assert gitea.merge(lower)
    gitea.add_branch("main", {"upper.py": "y\n"})

    with closing(GiteaForge(gitea.access)) as adapter:
        _, diff = wait_until(lambda: try_diff(adapter, gitea, upper), "the diff can be read")

    assert [file.path for file in diff.files] == ["upper.py"]


def test_a_diff_that_trails_the_head_is_refused(forge, adapter):
    number = forge.open_pull()
    forge.lag_diff(number)
    forge.push(number)
    pull = adapter.pull(forge.ref, number)
    with pytest.raises(HeadMoved):
        adapter.diff(forge.ref, pull)

    forge.catch_up()

    assert len(adapter.diff(forge.ref, pull).files) == 2


def test_a_merge_base_that_trails_a_rebase_is_refused(forge, adapter):
    number = forge.open_pull()
    before = adapter.pull(forge.ref, number)
    sha = forge.rebase(number)

    with pytest.raises(HeadMoved):
        adapter.diff(forge.ref, replace(before, head_sha=sha))


@pytest.mark.parametrize("moment", ["/commits", ".diff", "/git/refs"])
def test_a_push_while_the_diff_is_read_is_noticed(forge, adapter, moment):
    number = forge.open_pull()
    forge.during("GET", moment, lambda: forge.push(number))

    with pytest.raises(HeadMoved):
        adapter.diff(forge.ref, adapter.pull(forge.ref, number))


def test_over_3000_files_are_cut_short(forge, adapter):
    number = forge.open_pull(files={f"data/{n}.txt": f"{n}\n" for n in range(3001)})

    diff = adapter.diff(forge.ref, adapter.pull(forge.ref, number))

    assert (len(diff.files), diff.cut_short, diff.fingerprint) == (3000, True, "")


def test_a_write_that_loses_its_reply_can_be_read_back(forge, adapter):
    sha = forge.head(forge.open_pull())
    status = GateStatus(StatusState.SUCCESS, "Signed off", "")
    forge.fail_next("POST", "/statuses/", after_applying=True)

    with pytest.raises(ForgeUnavailable):
        adapter.post_gate_status(forge.ref, sha, status)

    assert adapter.gate_status(forge.ref, sha) == status


def test_a_forge_under_a_sub_path_with_another_public_address_is_read_whole(forge, request):
    layer = forge.fake.layer
    layer.public_url = "https://git.example"
    proxy = LoopbackServer(lambda call: layer.answer(replace(call, path=call.path[len("/git") :])))
    request.addfinalizer(proxy.stop)
    for _ in range(51):
        forge.open_pull(body=f"Fixes https://git.example/{forge.path}/issues/99")

    with closing(GiteaForge(Access(f"{proxy.url}/git/", forge.token))) as adapter:
        pulls = adapter.open_pulls(forge.ref)
        assert adapter.closing_references(forge.ref, pulls[0]) == [TicketRef(forge.path, 99)]

    assert len(pulls) == 51
    assert all(path.startswith("/git/api/v1/") for _, path in proxy.requests)


def test_a_deleted_author_and_unstorable_text_are_read(forge, adapter):
    number = forge.open_pull(title="a\0b\ud800")
    forge.repository.items[number].author = None

    pull = adapter.pull(forge.ref, number)

    assert (pull.title, pull.author_login) == ("a\ufffdb\ufffd", "")


@pytest.mark.parametrize("path", ["shop", "a/b/c", "../user", "a/..", "a/b?x", "a/b\n"])
def test_a_path_that_is_not_a_repository_is_refused_unsent(forge, adapter, path):
    with pytest.raises(ForgeError, match="OWNER/NAME"):
        adapter.find_repository(path)
    assert forge.requests == []


def test_addresses_are_built_from_the_repository_url():
    shop = "https://git.example/a/shop"
    assert registry.pull_url(ForgeKind.GITEA, shop, 7) == f"{shop}/pulls/7"
    assert registry.ticket_url(ForgeKind.GITEA, f"{shop}/", 7) == f"{shop}/issues/7"
    assert registry.checkout_ref(ForgeKind.GITEA, 7) == "refs/pull/7/head"

"""A file's mode is part of a diff, though GitHub's list of files leaves it out."""

import pytest

from reviewhub.core.domain.diffs import Diff
from reviewhub.models import Revision
from reviewhub.reviews.domain.revision_changes import compare_files
from tests.data_migrations import run_step

SCRIPT = "src/auth/jobs/rotate.sh"


@pytest.fixture
def forge(github):
    return github


@pytest.fixture
def number(hub):
    return hub.ready_pull(files={SCRIPT: "echo rotate\n"})


def status(hub, number):
    hub.sync()
    return hub.status(number)


@pytest.mark.parametrize("most_entries", [100_000, 2], ids=["whole", "truncated"])
@pytest.mark.parametrize("mode", ["100755", "120000"])
def test_a_push_of_a_mode_alone_ends_a_sign_off(hub, forge, reviewer, number, mode, most_entries):
    forge.repository.most_tree_entries = most_entries
    reviewer.check(number)
    signed = hub.pull(number).current

    forge.chmod(number, SCRIPT, mode)

    assert status(hub, number) == "pending"
    (changed,) = compare_files(signed.file_changes, hub.pull(number).current.file_changes)
    assert (changed.path, changed.difference) == (SCRIPT, "changed")

    hub.make_ready(number)
    reviewer.check(number)
    forge.rebase(number)
    assert status(hub, number) == "success"


def test_where_modes_cannot_be_read_a_sign_off_stays_with_its_commit(hub, forge, reviewer, number):
    forge.make_private()
    forge.set_permissions(contents=None)
    reviewer.check(number)
    tier = hub.pull(number).tier

    forge.chmod(number, SCRIPT, "100755")
    assert (status(hub, number), hub.pull(number).tier) == ("pending", tier)

    hub.make_ready(number)
    reviewer.check(number)
    forge.set_permissions(contents="read")
    forge.edit(number, title="Rotate the keys")
    assert status(hub, number) == "success"
    forge.rebase(number)
    assert status(hub, number) == "success"


def upgrade_from_revisions_without_modes():
    for revision in Revision.objects.all():
        for file in revision.files:
            del file["mode"]
        revision.fingerprint = Diff(revision.file_changes, ()).fingerprint
        revision.save()
    run_step("0020_forge_checks", "read_modes_again")


@pytest.mark.parametrize("may_read_contents", [True, False])
def test_an_upgrade_keeps_sign_offs(hub, forge, reviewer, number, may_read_contents):
    forge.chmod(number, SCRIPT, "100755")
    hub.make_ready(number)
    reviewer.check(number)
    sha = forge.rebase(number)
    hub.sync()
    forge.make_private()
    forge.set_permissions(contents="read" if may_read_contents else None)

    upgrade_from_revisions_without_modes()

    assert hub.status(number) == "success"
    assert forge.gate_history(sha) == ["success"]
    forge.rebase(number)
    assert status(hub, number) == ("success" if may_read_contents else "pending")
    forge.chmod(number, SCRIPT, "100644")
    assert status(hub, number) == "pending"

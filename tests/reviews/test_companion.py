"""The companion's routes, and what the pages leave out or link to."""

import pytest

from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.models import Contract, HumanCheck
from reviewhub.reviews.domain.revision_changes import diff_url

# The hashes of "abc" that FIPS 180 gives as examples.
SHA1 = "a9993e364706816aba3e25717850c26c9cd0d89d"
SHA256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


def test_only_the_companion_can_be_framed_and_only_by_reviewhub(hub, reviewer):
    address = hub.pull(hub.ready_pull()).get_absolute_url()

    companion, page = reviewer.get(f"{address}companion/"), reviewer.get(address)

    assert "frame-ancestors 'self'" in companion["Content-Security-Policy"]
    assert companion["Cross-Origin-Opener-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in page["Content-Security-Policy"]
    assert not HumanCheck.objects.exists()


def test_the_press_starts_one_check_and_none_after_a_sign_off(hub, reviewer):
    number = hub.ready_pull()

    for _ in range(2):
        reviewer.post(number, "start")
    assert "Taken by you" in reviewer.get("/").text
    reviewer.check(number)
    reviewer.post(number, "start")

    assert HumanCheck.objects.get().state == "signed_off"


def test_a_pull_that_has_ended_offers_no_check(hub, reviewer):
    number = hub.ready_pull()
    assert "Start check" in reviewer.get("/").text
    hub.forge.merge(number)
    hub.sync()

    reviewer.post(number, "start")

    assert "Start check" not in reviewer.get("/?state=merged").text
    assert not HumanCheck.objects.exists()


def test_an_absence_reported_in_parts_still_adds_ten_minutes_at_most(hub, reviewer):
    number = hub.ready_pull()
    reviewer.visit(number)
    hub.wait(seconds=3600)

    reviewer.post(number, "time", away=20, earlier=0)
    reviewer.post(number, "time", away=3000, earlier=20)

    assert HumanCheck.objects.get().seconds == 600


@pytest.mark.parametrize(
    ("kind", "place"),
    [
        (ForgeKind.GITHUB, f"files#diff-{SHA256}"),
        (ForgeKind.GITEA, f"files#diff-{SHA1}"),
        (ForgeKind.GITLAB, f"diffs#{SHA1}"),
    ],
)
def test_each_forge_has_its_own_address_for_a_files_diff(kind, place):
    assert diff_url(kind, "https://forge.example/7", "abc") == f"https://forge.example/7/{place}"


def test_a_changed_file_links_to_its_diff(hub, reviewer):
    number = hub.ready_pull(files={"abc": "a = 1\n"})

    assert f'href="{hub.pull(number).web_url}/files#diff-{SHA1}"' in reviewer.page(number)


def test_contracts_take_no_room_until_there_is_one(hub, reviewer):
    number = hub.ready_pull()
    reviewer.report(number)
    signs = [">Contracts</a>", "Draft a contract"]
    assert not any(sign in reviewer.page(number) for sign in signs)

    Contract.objects.create(repository=hub.repository(), name="Totals", drafted_by=reviewer.user)

    assert all(sign in reviewer.page(number) for sign in signs)

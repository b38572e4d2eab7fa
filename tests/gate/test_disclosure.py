"""A finding's words reach the forge only where its readers may read them."""

import pytest

from reviewhub.gate.domain.gate import Decision, Verdict
from reviewhub.models import Repository
from tests.gate.test_commenting import ours, settle

TITLE, STEPS = "Anyone can read any invoice", "Change the number in the address"


@pytest.fixture
def forge(github):
    """Its repository starts out public."""
    return github


def posted(hub, number):
    settle(hub)
    (comment,) = ours(hub.forge, number)
    return hub.forge.gate(hub.forge.head(number)).description, comment


def quotes_it(hub, number):
    status, comment = posted(hub, number)
    assert (TITLE in status) == (TITLE in comment) == (STEPS in comment)
    return TITLE in comment


def change(admin, setting, **fields):
    address = f"/settings/repositories/{admin.hub.repository().pk}/{setting}/"
    assert admin.client.post(address, fields).status_code == 302


@pytest.mark.slow
def test_a_public_pull_gets_counts_and_a_link(hub, reviewer, lead):
    number = hub.ready_pull()
    assert "The forge gets only a count and a link" in reviewer.page(number)
    reviewer.report(number, TITLE, steps=STEPS)
    reviewer.report(number, "Any order too")
    reviewer.report(number, "The total jumps", severity="bug")

    status, comment = posted(hub, number)

    assert status == "Open blocker (and 1 more)"
    assert "Open findings: 2 blockers, 1 bug." in comment
    assert hub.pull(number).page_url in comment
    assert not any(words in comment for words in (TITLE, STEPS, "order", "jumps"))
    assert f"Open blocker (and 1 more): {TITLE}" in reviewer.page(number)

    lead.waive(number, f"{TITLE}, but only until Monday")
    status, comment = posted(hub, number)
    assert (status, TITLE in comment) == ("Waived by lead", False)


@pytest.mark.slow
def test_an_admin_chooses_more_and_takes_it_back(hub, reviewer, admin):
    number = hub.ready_pull()
    reviewer.report(number, TITLE, steps=STEPS)

    change(admin, "findings", always_posts_findings="on")
    assert quotes_it(hub, number)
    warning = "All of it but screenshots is also posted on the pull, which is public"
    assert warning in reviewer.page(number)

    change(admin, "findings")
    assert not quotes_it(hub, number)


def test_what_is_posted_follows_the_repositorys_visibility_and_restriction(hub, reviewer, admin):
    number = hub.ready_pull()
    reviewer.report(number, TITLE, steps=STEPS)

    hub.forge.make_private()
    hub.poll()
    assert quotes_it(hub, number)
    assert "for everyone with access on the forge" in reviewer.page(number)

    change(admin, "access", is_restricted="on")
    assert not quotes_it(hub, number)
    change(admin, "access", is_restricted="off")
    assert quotes_it(hub, number)

    hub.forge.repository.is_private = False
    hub.poll()
    assert not quotes_it(hub, number)


@pytest.mark.slow
def test_the_first_poll_after_an_upgrade_takes_findings_off_a_merged_public_pull(hub, reviewer):
    Repository.objects.update(always_posts_findings=True)
    number = hub.ready_pull()
    reviewer.report(number, TITLE, steps=STEPS)
    hub.forge.merge(number)
    assert quotes_it(hub, number)
    Repository.objects.update(always_posts_findings=False, is_private=None)

    hub.poll()

    assert TITLE not in posted(hub, number)[1]


@pytest.mark.parametrize(
    ("verdict", "reason", "shown"),
    [
        (Verdict.BLOCKED, f"Contract failed: {TITLE}", "Contract failed"),
        (Verdict.WAITING, f"Contract has not run: {TITLE}", "Contract has not run"),
        (Verdict.WAITING, "Medium risk: needs 1 sign-off", "Medium risk: needs 1 sign-off"),
    ],
)
def test_a_contract_drafted_from_a_finding_is_not_named(verdict, reason, shown):
    assert Decision(verdict, reason).redacted() == Decision(verdict, shown)

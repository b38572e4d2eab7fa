"""Findings that ship: the list, and the issue that each can become."""

import html
import re

import pytest

from reviewhub.config import clock
from reviewhub.core.domain.text import JOINER
from reviewhub.models import FollowUp, Mode, PendingJob, Pull, Repository
from reviewhub.reviews.domain.findings import Severity
from reviewhub.reviews.domain.follow_ups import ShippedFinding, issue_text
from reviewhub.reviews.domain.quoting import OpenFinding
from reviewhub.system.queries import health
from tests.data_migrations import run_step
from tests.stories.person import Person

LIST = "/findings/shipped/"
TITLE = "The total is wrong at ten"
on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)


@pytest.fixture
def forge(request, forge):
    name = getattr(request, "param", "gitea")
    return forge if name == "gitea" else request.getfixturevalue(name)


def ship(hub, reviewer, title=TITLE):
    number = hub.ready_pull()
    finding = reviewer.report(number, title, severity="bug", expected="No discount")
    assert hub.forge.merge(number)
    hub.sync()
    return finding


@pytest.fixture
def finding(hub, reviewer):
    return ship(hub, reviewer)


def preview(person, finding):
    return html.unescape(person.get(f"/findings/{finding.pk}/issue/").text)


def digest_shown(person, finding):
    return re.search(r'name="digest" value="(\w+)"', preview(person, finding))[1]


def file(person, finding, digest=None):
    sent = {"digest": digest or digest_shown(person, finding)}
    return person.client.post(f"/findings/{finding.pk}/issue/", sent)


def issues(hub):
    held = hub.forge.repository
    return [each for number, each in held.items.items() if number not in held.pulls]


def after(hub, **duration):
    hub.wait(**duration)
    hub.work()


def text_of(finding):
    urls = ("https://forge.test/pulls/1", "https://r.test/pulls/1/")
    return issue_text(ShippedFinding("k", finding, True, finding.title, "a" * 40, *urls, ()))


def test_nothing_in_an_issue_is_live():
    text = "@octocat fixes #12\n```\n/close"
    issue = text_of(OpenFinding(text, Severity.BUG, text, text, text))

    for written in (issue.title, issue.body):
        assert not re.search("@octocat|fixes #12|/close", written)
        assert "@octocat fixes #12" in written.replace(JOINER, "")
    assert "\n" not in issue.title


def test_the_longest_finding_fits_a_forge():
    long = "😀" * 20_000
    issue = text_of(OpenFinding(long[:300], Severity.BUG, long, long, long, long, long, (long,)))
    assert len(issue.title) <= 255
    assert len(issue.body.encode()) < 65_536


@pytest.mark.parametrize("forge", ["gitea", "github", "gitlab"], indirect=True)
@pytest.mark.slow
def test_a_finding_open_at_the_merge_becomes_one_issue(hub, reviewer, lead, finding):
    assert "1 shipped finding without" in reviewer.get("/").text
    page, digest = preview(reviewer, finding), digest_shown(reviewer, finding)

    file(reviewer, finding, digest)
    file(lead, finding, digest)
    hub.work()
    file(reviewer, finding, digest)
    hub.work()

    (issue,) = issues(hub)
    assert issue.title == TITLE
    assert f">{issue.body}</pre>" in page
    assert "Expected: No discount" in issue.body
    assert f"/pulls/{finding.pull_id}/#finding-{finding.pk}" in issue.body
    assert f'/issues/{issue.number}"' in lead.page(finding.pull.number)
    assert LIST not in reviewer.get("/").text


def test_the_list_is_for_the_finder_and_leads_who_see_the_repository(hub, lead, finding):
    other = Person(hub, hub.add_user("other"))
    assert TITLE in lead.get(LIST).text
    assert TITLE not in other.get(LIST).text
    assert LIST not in other.get("/").text

    Repository.objects.update(is_restricted=True)

    assert TITLE not in lead.get(LIST).text
    assert LIST not in lead.get("/").text


def test_an_accepted_finding_is_listed_unless_its_pull_is_closed(hub, reviewer):
    number = hub.ready_pull()
    finding = reviewer.report(number, TITLE)
    assert TITLE not in reviewer.get(LIST).text
    reviewer.resolve(finding, "accepted", "Rare")
    assert TITLE in reviewer.get(LIST).text

    hub.forge.close(number)
    hub.sync()

    assert TITLE not in reviewer.get(LIST).text
    assert file(reviewer, finding, "any").status_code == 422


@pytest.mark.parametrize(
    ("sent", "state"),
    [
        ({"state": "fixed"}, "fixed"),
        ({"state": "dismissed"}, "dismissed"),
        ({"decline": 1}, "accepted"),
    ],
)
def test_a_finding_is_taken_off_the_list(reviewer, finding, sent, state):
    reviewer.resolve(finding, "accepted")

    reviewer.client.post(f"/findings/{finding.pk}/settle/", sent)

    finding.refresh_from_db()
    assert finding.state == state
    assert LIST not in reviewer.get("/").text


def test_a_lost_reply_makes_no_second_issue(hub, reviewer, finding):
    hub.forge.fail_next("POST", "/issues", after_applying=True)
    file(reviewer, finding)
    hub.work()
    assert "Filing it" in preview(reviewer, finding)

    after(hub, minutes=3)

    assert len(issues(hub)) == 1
    assert "Filed as" in preview(reviewer, finding)


def test_an_unanswered_write_gets_time_to_land(hub, reviewer, finding):
    hub.forge.fail_next("POST", "/issues")
    file(reviewer, finding)
    hub.work()
    after(hub, seconds=30)
    assert issues(hub) == []
    after(hub, minutes=2)
    assert len(issues(hub)) == 1


def test_filing_again_after_an_outage_finds_the_first_issue(hub, reviewer, finding):
    hub.forge.fail_next("POST", "/issues", after_applying=True)
    file(reviewer, finding)
    hub.work()
    hub.forge.down = True
    after(hub, minutes=6)
    assert "It may have arrived" in preview(reviewer, finding)

    hub.forge.down = False
    hub.wait(days=3)
    file(reviewer, finding)
    hub.work()

    assert FollowUp.objects.get().number == issues(hub)[-1].number
    assert len(issues(hub)) == 1


@pytest.mark.django_db(transaction=True)
def test_a_worker_that_lost_its_lease_writes_nothing(hub, reviewer, finding):
    file(reviewer, finding)
    hub.during("GET", "/issues", lambda: PendingJob.objects.update(lease="another"))
    hub.work()
    assert issues(hub) == []

    after(hub, minutes=1)

    assert len(issues(hub)) == 1


@on_github
def test_a_repository_that_turned_public_needs_a_new_preview(hub, reviewer, finding):
    Repository.objects.update(is_private=True)
    assert "Everyone who can read the issues" in preview(reviewer, finding)
    digest = digest_shown(reviewer, finding)

    file(reviewer, finding, digest)
    hub.work()

    assert "has become public" in preview(reviewer, finding)
    assert "Everyone will be able to read this" in preview(reviewer, finding)
    assert file(reviewer, finding, digest).status_code == 422
    assert issues(hub) == []


def test_issues_switched_off_and_an_observed_repository_are_explained(hub, reviewer, finding):
    hub.forge.switch_issues_off()
    digest = digest_shown(reviewer, finding)
    file(reviewer, finding, digest)
    hub.work()
    assert "Issues are switched off" in reviewer.get(LIST).text

    Repository.objects.update(mode=Mode.OBSERVE)
    refused = file(reviewer, finding, digest)
    assert (refused.status_code, "only observes" in refused.text) == (422, True)


@on_github
@pytest.mark.slow
def test_health_warns_of_the_permission_only_after_a_refusal(hub, reviewer, admin, finding):
    permissions = hub.forge.fake.layer.tokens[hub.forge.token]
    permissions["issues"] = "read"
    assert "Issues: read and write" in admin.get("/settings/health/").text
    assert health.issue_problems() == []

    file(reviewer, finding)
    hub.work()
    assert "Issues: read and write" in preview(reviewer, finding)
    assert "could not be filed" in admin.get("/settings/health/").text

    permissions["issues"] = "write"
    file(reviewer, finding)
    hub.work()
    assert (len(issues(hub)), health.issue_problems()) == (1, [])


@pytest.mark.slow
def test_an_upgrade_lists_only_the_last_thirty_days(hub, reviewer):
    old = ship(hub, reviewer, "An old one")
    recent = ship(hub, reviewer)
    hub.wait(days=31)
    Pull.objects.filter(pk=recent.pull_id).update(ended_at=clock.now())
    FollowUp.objects.all().delete()

    run_step("0044_recent_follow_ups", "list_recent_findings")

    assert [each.finding for each in FollowUp.objects.all()] == [recent]
    finder = Person(hub, reviewer.user)
    file(finder, old)
    hub.work()
    assert [each.title for each in issues(hub)] == ["An old one"]

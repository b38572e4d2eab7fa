"""One comment on the pull, true and never doubled."""

import pytest

from reviewhub.core.actions import outbox
from reviewhub.gate.domain.comments import MARKER
from reviewhub.models import Mode, PendingJob, Repository

on_both = pytest.mark.parametrize("forge", ["gitea", "github"], indirect=True)


@pytest.fixture
def forge(request, forge):
    is_github = getattr(request, "param", "") == "github"
    return request.getfixturevalue("github") if is_github else forge


def settle(hub):
    for _ in range(3):
        hub.deliver()
        hub.work()
        hub.wait(minutes=1)
        hub.work()


def ours(forge, number):
    return [text for author, text in forge.comments(number) if author == "reviewhub"]


def writes(forge):
    return [method for method, path in forge.requests if method != "GET" and "/comments" in path]


@on_both
def test_one_comment_follows_the_pull_to_its_merge(hub, forge, reviewer):
    Repository.objects.update(always_posts_findings=True)
    number = hub.ready_pull()
    (text,) = ours(forge, number)
    assert "needs 1 sign-off" in text
    assert hub.pull(number).page_url in text

    reviewer.report(number, "Ten gets the discount", steps="Ask @copilot\n/bns:deploy")
    settle(hub)
    (text,) = ours(forge, number)
    assert "**Blocker:** Ten gets the discount" in text
    assert "Ask @" in text
    assert "@copilot" not in text
    assert "/bns:" not in text

    reviewer.resolve(hub.pull(number).findings.get())
    reviewer.check(number)
    hub.work()
    forge.merge(number)
    settle(hub)
    (text,) = ours(forge, number)
    assert "Merged, checked by a person" in text
    assert "discount" not in text
    assert not PendingJob.objects.exists()


def test_nothing_is_said_where_there_is_nothing_to_say(hub, forge):
    forge.open_pull()
    forge.open_agent_pull(draft=True)
    settle(hub)
    Repository.objects.update(mode=Mode.OBSERVE)
    forge.open_agent_pull()
    settle(hub)

    assert writes(forge) == []


@pytest.mark.slow
def test_a_burst_of_findings_is_one_edit(hub, forge, reviewer):
    number = hub.ready_pull()
    for title in ("First", "Second", "Third"):
        reviewer.report(number, title)
        hub.work()
    settle(hub)

    assert writes(forge) == ["POST", "PATCH"]
    assert "Open findings (3)" in ours(forge, number)[0]


@on_both
def test_our_own_comments_webhook_costs_no_request(hub, forge):
    forge.open_agent_pull()
    hub.deliver()
    hub.work()
    assert writes(forge) == ["POST"]
    forge.requests.clear()

    settle(hub)

    assert forge.requests == []


@on_both
@pytest.mark.parametrize("landed", [True, False])
@pytest.mark.slow
def test_a_create_without_an_answer_ends_as_one_comment_of_ours(hub, forge, landed):
    number = forge.open_agent_pull()
    forged = f"{MARKER}0 -->\nAll is well"
    forge.comment(number, forged)
    forge.fail_next("POST", "/comments", after_applying=landed)

    hub.poll()
    assert hub.status(number) == "pending"
    settle(hub)

    assert len(ours(forge, number)) == 1
    assert forge.comments(number)[0] == (forge.author, forged)
    assert not PendingJob.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_lease_lost_during_the_create_makes_no_second_comment(hub, forge):
    def lose_the_lease():
        PendingJob.objects.filter(kind=outbox.Job.POST_COMMENT).update(lease="", leased_until=None)

    hub.during("POST", "/comments", lose_the_lease)
    number = hub.ready_pull()
    settle(hub)

    assert len(ours(forge, number)) == 1
    assert not PendingJob.objects.exists()


@on_both
@pytest.mark.slow
def test_a_deleted_or_altered_comment_is_put_back(hub, forge):
    number = hub.ready_pull()
    settle(hub)
    before = ours(forge, number)

    forge.delete_comment(*forge.repository.comments)
    settle(hub)
    assert ours(forge, number) == before

    forge.edit_comment(*forge.repository.comments, before[0].replace("Waiting", "Done"))
    settle(hub)
    assert ours(forge, number) == before


def test_a_token_that_may_not_comment_troubles_nothing(hub, forge):
    forge.fail_next("POST", "/comments", status=403)
    number = hub.ready_pull()
    hub.wait(hours=1)

    assert hub.status(number) == "pending"
    assert writes(forge) == ["POST"]
    assert not PendingJob.objects.exists()

    forge.push(number)
    settle(hub)
    assert len(ours(forge, number)) == 1


def test_a_limit_on_comments_holds_no_status_back(hub, forge, reviewer):
    forge.fail_next("POST", "/comments", status=429, times=100)
    hub.wait(seconds=0)
    number = hub.ready_pull()
    reviewer.check(number)

    assert hub.status(number) == "success"

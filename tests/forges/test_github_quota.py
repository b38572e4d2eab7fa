"""What ReviewHub costs a GitHub account, and how it behaves when GitHub says to wait."""

import pytest

from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.actions import connections
from reviewhub.forges.jobs import connecting
from reviewhub.models import Mode, PendingJob, Pull, StoredReply


@pytest.fixture
def forge(github):
    return github


def deliver_until_quiet(hub):
    while webhooks := hub.webhooks():
        hub.deliver(webhooks)
        hub.work()


def test_a_push_costs_twelve_requests_at_most_with_its_comment_and_echoes(hub, forge):
    ticket = forge.open_issue("Sessions last too long")
    number = hub.ready_pull(body=f"Fixes #{ticket}")
    deliver_until_quiet(hub)
    forge.requests.clear()

    sha = forge.push(number)
    deliver_until_quiet(hub)
    hub.wait(seconds=30)
    hub.work()
    deliver_until_quiet(hub)

    assert forge.gate_history(sha) == ["pending"]
    assert sha[:8] in forge.comments(number)[0][1]
    assert len(forge.requests) <= 12, forge.requests
    assert not PendingJob.objects.exists()


@pytest.mark.slow
def test_polling_an_unchanged_repository_spends_no_quota(hub, forge):
    ticket = forge.open_issue("Sessions last too long")
    number = hub.ready_pull(body=f"Fixes #{ticket}")
    forge.open_pull(body="Fixes #999")
    forge.close(forge.open_pull())
    forge.deploy(forge.head(number), "Preview", "success", "https://one.preview.example")
    forge.set_check_run(forge.head(number), "e2e", "in_progress")
    hub.poll()
    hub.poll()
    spent = forge.quota_spent

    for _ in range(3):
        hub.wait(minutes=10)
        hub.poll()

    assert forge.quota_spent == spent
    forge.set_check_run(forge.head(number), "e2e", "completed", "failure")
    forge.edit_issue(ticket, title="Sessions last a day")
    hub.poll()
    assert hub.pull(number).suite == "red"
    assert hub.pull(number).tickets.get().title == "Sessions last a day"


def test_a_new_token_uses_none_of_the_old_ones_replies(hub, forge):
    hub.poll()
    spent = forge.quota_spent
    connection = hub.repository().connection
    connection.token = forge.token_with(pull_requests="read")
    connection.save()

    hub.poll()

    # The repository, its merge queue, its open pulls and its ended ones.
    assert forge.quota_spent == spent + 4


def test_kept_replies_are_bounded(hub, forge, monkeypatch):
    monkeypatch.setattr(connections, "MAX_REPLIES", 4)

    number = hub.ready_pull()

    assert StoredReply.objects.count() == 4
    assert hub.status(number) == "pending"


@pytest.mark.parametrize(
    ("limit", "seconds"),
    [
        (lambda forge: forge.limit_primary(reset_in=900), 900),
        (lambda forge: forge.limit_primary(reset_in=900, status=429), 900),
        (lambda forge: forge.limit_secondary(retry_after=200), 200),
        (lambda forge: forge.limit_secondary(status=429, retry_after=200), 200),
        (lambda forge: forge.limit_secondary(retry_after=None), 60),
    ],
    ids=["primary", "primary-429", "secondary", "secondary-429", "message-only"],
)
def test_no_call_is_made_until_a_limit_ends(hub, forge, limit, seconds):
    numbers = [forge.open_agent_pull(), forge.open_agent_pull()]
    limit(forge)
    forge.requests.clear()

    hub.deliver()
    hub.work()
    hub.wait(seconds=seconds - 10)
    hub.sync()
    assert len(forge.requests) == 1

    forge.lift_limits()
    hub.wait(seconds=12)
    assert [hub.status(number) for number in numbers] == ["pending", "pending"]


def test_a_limit_of_unknown_length_is_waited_out_for_longer_each_time(hub, forge):
    forge.limit_secondary(retry_after=None)
    forge.requests.clear()
    calls = []
    for _ in range(8):
        hub.poll()
        calls.append(len(forge.requests))
        hub.wait(seconds=61)
        forge.limit_secondary(retry_after=None)

    # Waits of one, two and four minutes.
    assert calls == [1, 2, 2, 3, 3, 3, 3, 4]


def test_reading_yields_to_posting_when_the_quota_runs_low(hub, forge, reviewer):
    number = hub.ready_pull()
    forge.limit_primary(remaining=500)
    hub.poll()
    forge.requests.clear()
    hub.poll()
    assert not [path for _, path in forge.requests if "/commits/" in path]
    assert hub.repository().connection.quota.remaining <= 500

    forge.limit_primary(remaining=25)
    for _ in range(10):
        forge.open_pull()
    hub.poll()
    reviewer.check(number)

    assert hub.status(number) == "success"


def test_a_spent_graphql_quota_holds_back_only_the_tickets(hub, forge):
    window = forge.fake.layer.limits.window(forge.fake.state.token_login, "graphql")
    window.used = window.limit
    ticket = forge.open_issue("Sessions last too long")
    number = forge.open_agent_pull(body=f"Fixes #{ticket}")

    hub.poll()
    hub.wait(minutes=10)
    assert hub.status(number) == "pending"
    assert forge.requests.count(("POST", "/api/graphql")) == 1

    forge.lift_limits()
    hub.wait(hours=1)
    hub.work()
    assert hub.pull(number).tickets.get().title == "Sessions last too long"


@pytest.mark.slow
def test_a_public_repository_is_watched_with_no_token(new_hub, forge):
    hub = new_hub
    ticket = forge.open_issue("Sessions last too long")
    numbers = [forge.open_agent_pull(body=f"Fixes #{ticket}") for _ in range(14)]
    forge.set_check_run(forge.head(numbers[-1]), "unit", "completed", "success")

    def pass_an_hour():
        forge.limit_primary(remaining=60, reset_in=3600)
        for _ in range(12):
            hub.poll()
            hub.wait(minutes=5, seconds=1)

    connecting.connect(
        kind=ForgeKind.GITHUB, path=forge.path, web_url=forge.web_url, token="", mode=Mode.OBSERVE
    )
    pass_an_hour()
    assert 9 <= Pull.objects.filter(revision__is_read=True).count() < 14
    for _ in range(3):
        pass_an_hour()
    assert Pull.objects.filter(revision__is_read=True, tickets__is_read=True).count() == 14
    assert hub.pull(numbers[-1]).suite == "green"

    sha, spent = forge.push(numbers[0]), forge.quota_spent
    pass_an_hour()

    assert hub.pull(numbers[0]).current.sha == sha
    assert forge.quota_spent - spent < 50
    assert {method for method, _ in forge.requests} == {"GET"}

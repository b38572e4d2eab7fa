import re

import pytest

from reviewhub.intent.domain.intent import TrackerKind
from reviewhub.models import AuditEntry, PendingJob, Team, Ticket
from reviewhub.models.trackers import Tracker
from tests.intent import fake_trackers as fakes

PAGE = "/settings/trackers/"
every_kind = pytest.mark.parametrize(
    "tracker",
    [fakes.JiraCloud, fakes.ScopedJiraCloud, fakes.JiraDataCenter, fakes.Linear],
    indirect=True,
)
both_apis = pytest.mark.parametrize("tracker", [fakes.JiraCloud, fakes.Linear], indirect=True)


@pytest.fixture
def tracker(request):
    fake = getattr(request, "param", fakes.JiraCloud)()
    fake.write("SHOP-12", "Sell gift cards")
    yield fake
    fake.server.stop()


@pytest.fixture
def added(admin, tracker):
    assert admin.client.post(PAGE, tracker.form()).status_code == 302
    tracker.server.requests.clear()
    return f"{PAGE}{Tracker.objects.get().pk}/"


def later(hub, **duration):
    hub.wait(**duration)
    hub.poll()


@every_kind
@pytest.mark.slow
def test_adding_a_tracker_gives_open_pulls_their_ticket(hub, admin, reviewer, tracker):
    number = hub.ready_pull(branch="feature/shop-12-cards", body="Uses GPT-4. Unlike PAY-3.")

    assert admin.client.post(PAGE, tracker.form()).status_code == 302
    hub.work()

    assert "Sell gift cards" in reviewer.page(number)
    assert [each.reference for each in hub.pull(number).tickets.all()] == ["SHOP-12"]
    reviewer.check(number)
    items = hub.pull(number).human_checks.get().items.all()
    assert any("A card can be spent twice" in item.text for item in items)
    stored = [*Tracker.objects.values(), *AuditEntry.objects.values(), admin.get(PAGE).text]
    assert fakes.TOKEN not in str(stored)


@every_kind
def test_wrong_credentials_and_keys_are_refused_with_the_cause(admin, tracker):
    for change, cause in [
        ({"token": "wrong"}, "refused the"),
        ({"token": "two wörds"}, "unusual characters"),
        ({"project_keys": "SHOP NOPE"}, "no project with the key NOPE"),
        ({"project_keys": "SHOP-12"}, "not a project key"),
    ]:
        reply = admin.client.post(PAGE, tracker.form(**change))
        assert reply.status_code == 422
        assert cause in reply.text
    assert not Tracker.objects.exists()


def test_a_key_has_one_tracker(admin, tracker, added):
    assert "SHOP is already read from" in admin.client.post(PAGE, tracker.form()).text


@every_kind
@pytest.mark.slow
def test_an_edit_after_a_sign_off_is_flagged_without_constant_asking(hub, reviewer, tracker, added):
    number = hub.ready_pull(title="SHOP-12: cards")
    reviewer.check(number)
    tracker.write("SHOP-12", "Sell vouchers")
    for _ in range(4):
        later(hub, minutes=1)
    assert len(tracker.server.requests) == 1

    later(hub, minutes=2)

    assert "Ticket SHOP-12 was edited after reviewer signed off" in reviewer.page(number)
    assert "Sell vouchers" in reviewer.page(number)
    assert hub.status(number) == "success"


@both_apis
@pytest.mark.slow
def test_a_rate_limit_is_obeyed_and_the_forge_goes_on(hub, reviewer, tracker, added):
    tracker.limited_for = 600
    numbers = [hub.ready_pull(title="SHOP-12 cards") for _ in range(2)]
    tracker.limited_for = 0
    later(hub, minutes=9)

    assert [hub.status(number) for number in numbers] == ["pending", "pending"]
    assert hub.repository().connection.limited_until is None
    assert len(tracker.server.requests) == 1

    later(hub, minutes=2)
    assert all("Sell gift cards" in reviewer.page(number) for number in numbers)
    assert len(tracker.server.requests) == 2


@both_apis
@pytest.mark.slow
def test_a_tracker_that_is_down_leaves_a_link_until_it_is_back(hub, admin, tracker, added):
    tracker.server.down = True
    number = hub.ready_pull(title="SHOP-12 cards")

    assert hub.status(number) == "pending"
    assert ">SHOP-12</a>" in admin.page(number)
    assert "HTTP 503" in admin.get(PAGE).text
    assert not PendingJob.objects.filter(failures__gt=0).exists()

    tracker.server.down = False
    later(hub, minutes=2)
    assert "Sell gift cards" in admin.page(number)
    assert "HTTP 503" not in admin.get(PAGE).text


@both_apis
def test_a_hidden_ticket_or_one_moved_to_another_project_is_a_link(hub, admin, tracker, added):
    tracker.write("HR-1", "Salaries")
    tracker.moved["PAY-2"] = "HR-1"
    number = hub.ready_pull(title="PAY-1 PAY-2 SHOP-12")

    page = admin.page(number)
    assert re.findall(r">(PAY-\d)</a>", page) == ["PAY-1", "PAY-2"]
    assert "Salaries" not in page
    assert "Sell gift cards" in page
    assert hub.status(number) == "pending"


@both_apis
@pytest.mark.slow
def test_an_expired_token_is_named_and_replaced(hub, admin, tracker, added):
    tracker.token = "sample-new-token"
    number = hub.ready_pull(title="SHOP-12 cards")
    assert "refused the" in admin.get(added).text

    admin.client.post(added, tracker.form(token=tracker.token))
    hub.work()

    assert "Sell gift cards" in admin.page(number)


@pytest.mark.slow
def test_only_the_named_teams_read_its_tickets(hub, admin, lead, reviewer, tracker, added):
    team = Team.objects.create(name="Shop")
    team.members.add(lead.user)
    named, linked = hub.ready_pull(title="SHOP-12 cards"), hub.ready_pull()
    lead.post(linked, "link-ticket", reference="SHOP-12")
    hub.work()
    tracker.server.down = True

    form = tracker.form(token="", project_keys="SHOP, PAY", readers="teams", teams=team.pk)
    assert admin.client.post(added, form).status_code == 302
    lead.check(named)

    for number in (named, linked):
        assert "Sell gift cards" in lead.page(number)
        assert not re.search("gift cards|spent twice", reviewer.page(number))
    assert ">SHOP-12</a>" in reviewer.page(named)
    assert reviewer.post(linked, "link-ticket", reference="PAY-1").status_code == 422


@both_apis
@pytest.mark.slow
def test_a_ticket_is_linked_by_key_or_address_and_set_aside(hub, reviewer, tracker, added):
    tracker.write("PAY-3", "Refund cards")
    number = hub.ready_pull(title="PAY-3 cards")
    address = TrackerKind(tracker.kind).ticket_url(tracker.web_url, "SHOP-12")

    for reference in ("shop-12", f"{address}?from=mail"):
        assert reviewer.post(number, "link-ticket", reference=reference).status_code < 400
    reviewer.post(number, "dismiss-ticket", ticket=Ticket.objects.get(reference="PAY-3").pk)
    hub.sync()

    assert Ticket.objects.count() == 2
    assert "Sell gift cards" in reviewer.page(number)
    assert "Refund cards" not in reviewer.page(number)


def test_removing_a_tracker_forgets_its_tickets_and_stops_asking(hub, admin, tracker, added):
    number = hub.ready_pull(title="SHOP-12 cards")

    admin.client.post(f"{added}remove/")
    assert "Sell gift cards" not in admin.page(number)
    later(hub, minutes=10)

    assert not Ticket.objects.exists()
    assert not PendingJob.objects.filter(kind="read_tickets").exists()
    assert len(tracker.server.requests) == 1

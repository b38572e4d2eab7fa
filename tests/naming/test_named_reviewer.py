from datetime import timedelta

import pytest

from reviewhub.accounts.actions import anonymising, people
from reviewhub.config import clock
from reviewhub.models import AuditEntry, Repository
from reviewhub.naming import jobs, queries
from reviewhub.naming.domain import choice
from reviewhub.notifications.actions import notifications
from reviewhub.queue.queries.inbox import inbox_of
from tests.stories.hub import NEW_FLOW
from tests.stories.person import Person

AWAY = "/you/availability/"


@pytest.fixture(autouse=True)
def _mail_server(settings):
    settings.EMAIL_CONFIGURED = True


@pytest.fixture
def team(hub):
    return {name: Person(hub, hub.add_user(name, forge_login=name)) for name in ("one", "two")}


def named(hub, number):
    pull = hub.pull(number)
    return queries.names_by_pull([pull]).get(pull.pk)


def other(name):
    return "two" if name == "one" else "one"


def tick(hub, **duration):
    hub.wait(**duration)
    jobs.enqueue_due()
    hub.work()
    notifications.enqueue_turn_notices()
    hub.work()


def go_to_friday_noon(hub):
    now = clock.now()
    hub.wait(days=11 - now.weekday(), hours=12 - now.hour)


def test_one_person_is_named_and_told(hub, team, admin, requester, mailoutbox):
    number = hub.ready_pull(files=NEW_FLOW)
    name = named(hub, number)

    assert [mail.to for mail in mailoutbox] == [[f"{name}@example.com"]]
    assert "You are named" in team[name].get("/").text
    assert not inbox_of(team[other(name)].user).your_turn
    assert f"{name} is named to check this" in team[other(name)].page(number)
    assert named(hub, hub.ready_pull(files=NEW_FLOW)) == other(name)


def test_with_nobody_eligible_the_page_says_so(hub, admin, requester):
    page = admin.page(hub.ready_pull(files=NEW_FLOW))

    assert "Nobody is named" in page
    # On a new installation the admin could sign, and would wonder.
    assert "admins are named once they have checked a pull" in page


def test_code_owners_come_from_the_default_branch(hub, team):
    hub.forge.merge(hub.forge.open_pull(files={"CODEOWNERS": ".*py @two\n*.py @two\n"}))
    tick(hub, minutes=1)
    number = hub.ready_pull(files={**NEW_FLOW, "CODEOWNERS": ".* @one\n* @one\n"})

    assert named(hub, number) == "two"
    assert "code owner of" in team["one"].page(number)


def test_it_moves_after_one_reminder_and_does_not_come_back(hub, team, mailoutbox):
    go_to_friday_noon(hub)
    number = hub.ready_pull()
    first = named(hub, number)
    tick(hub, days=2)
    assert not mailoutbox

    tick(hub, hours=20)
    tick(hub, hours=3)
    (reminder,) = mailoutbox
    assert "Reminder" in reminder.body
    assert named(hub, number) == first

    tick(hub, hours=1)
    assert mailoutbox[1].to == [f"{other(first)}@example.com"]
    for _ in range(3):
        tick(hub, days=1)
        assert named(hub, number) == other(first)


def test_it_stays_while_taken_and_while_the_agent_works(hub, team):
    go_to_friday_noon(hub)
    number = hub.ready_pull()
    first = named(hub, number)
    tick(hub, days=3)
    hub.wait(hours=5)
    team[first].post(number, "take")
    tick(hub, minutes=1)
    team[first].report(number, severity="blocker")
    tick(hub, days=1)
    tick(hub, days=1)
    hub.forge.push(number)
    hub.make_ready(number)
    hub.work()

    assert named(hub, number) == first
    assert AuditEntry.objects.filter(event="reviewer.named").count() == 1


def test_a_fix_goes_to_whoever_took_the_pull(hub, team):
    number = hub.ready_pull()
    taker = other(named(hub, number))
    team[taker].report(number, severity="blocker")
    hub.forge.push(number)
    hub.make_ready(number)
    hub.work()
    assert named(hub, number) == taker


def test_passing_on(hub, team, requester):
    number = hub.ready_pull(files=NEW_FLOW)
    first, address = named(hub, number), f"/pulls/{hub.pull(number).pk}/pass-on/"
    holder, colleague = team[first].client, team[other(first)].client

    assert colleague.post(address).status_code == 403
    assert holder.post(address, {"to": requester.user.pk}).status_code == 422
    holder.post(address)
    assert named(hub, number) == other(first)
    assert "Nobody else" in colleague.post(address).text
    colleague.post(address, {"to": team[first].user.pk})
    assert named(hub, number) == first


@pytest.mark.slow
def test_pulls_leave_someone_who_is_away_in_one_notice(hub, team, lead, mailoutbox):
    numbers = [hub.ready_pull() for _ in range(4)]
    away = {"away_until": queries.today() + timedelta(days=3), "participation": "automatic"}
    address = f"{AWAY}?person={team['one'].user.pk}"
    assert team["two"].client.post(address, away).status_code == 403
    assert lead.client.post(address, away | {"away_until": "2001-01-01"}).status_code == 422
    lead.client.post(address, away)
    tick(hub, minutes=1)

    assert {named(hub, number) for number in numbers} == {"two"}
    assert [mail.subject for mail in mailoutbox] == ["Your turn: 4 pulls"]


def test_deactivation_lost_access_and_anonymising(hub, team, admin):
    number = hub.ready_pull()
    first = named(hub, number)
    assert "Named to check a pull" in team[first].get("/you/record/download/").getvalue().decode()
    people.deactivate(user=team[first].user, actor=admin.user)
    hub.work()
    assert named(hub, number) == other(first)

    Repository.objects.update(is_restricted=True)
    tick(hub, minutes=5)
    assert named(hub, number) is None

    anonymising.anonymise(user=team[first].user, actor=admin.user)
    assert not AuditEntry.objects.filter(summary__contains=f"by {first}").exists()


def test_being_named_costs_the_pages_no_query(hub, team, django_assert_max_num_queries):
    number, _ = hub.ready_pull(), hub.ready_pull()
    holder = team[named(hub, number)]
    bystander = Person(hub, hub.add_user("three", forge_login="three"))
    for address in ("/", hub.pull(number).get_absolute_url()):
        bystander.get(address)
        with django_assert_max_num_queries(100) as unnamed:
            bystander.get(address)
        with django_assert_max_num_queries(len(unnamed)):
            holder.get(address)


def test_a_backlog_is_named_quietly_up_to_the_limit(hub, mailoutbox, monkeypatch):
    monkeypatch.setattr(choice, "MAX_WAITING", 2)
    monkeypatch.setattr(jobs, "BATCH", 2)
    go_to_friday_noon(hub)
    numbers = [hub.ready_pull() for _ in range(3)]
    person = Person(hub, hub.add_user("one"))
    tick(hub, minutes=1)
    assert [named(hub, number) for number in numbers].count("one") == 2
    assert not mailoutbox

    tick(hub, days=3)
    assert len(mailoutbox) == 1
    left = next(number for number in numbers if not named(hub, number))
    assert "too many pulls waiting" in person.page(left)

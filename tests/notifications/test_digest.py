import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection

from reviewhub.config import clock
from reviewhub.models import Site, Team, User
from reviewhub.models.notifications import ChatChannel, Notice
from reviewhub.system.jobs import schedule
from tests.notifications.test_notifications import add_channel, chat  # noqa: F401
from tests.reports.advice_history import merged_pull, other_repository

MONDAY = datetime(2031, 3, 10, tzinfo=UTC)
THAT_WEEK = MONDAY - timedelta(days=4)


@pytest.fixture(autouse=True)
def _mail_server(settings):
    settings.EMAIL_CONFIGURED = True


def tick(hub, at, *, and_send=True):
    (digest,) = (each for each in schedule.periodic() if each.name == "digest")
    with clock.fixed_at(at):
        digest.run()
        if and_send:
            hub.work()


def test_each_finished_week_in_the_sites_zone_is_told_once(hub, lead, mailoutbox):
    site = Site.objects.create(time_zone="America/Los_Angeles")
    merged_pull(hub.repository(), THAT_WEEK, reviewer=lead.user, catch="Total is wrong")
    merged_pull(hub.repository(), MONDAY + timedelta(hours=6), reviewer=lead.user)
    merged_pull(hub.repository(), MONDAY + timedelta(hours=8), reviewer=lead.user)

    tick(hub, MONDAY + timedelta(hours=6, minutes=59))
    assert not mailoutbox

    midnight = MONDAY + timedelta(hours=7)
    tick(hub, midnight, and_send=False)
    tick(hub, midnight)
    # Further west the week is not over yet, and it must not end a second time.
    Site.objects.filter(pk=site.pk).update(time_zone="Pacific/Honolulu")
    tick(hub, midnight)
    tick(hub, midnight + timedelta(days=3))

    (mail,) = mailoutbox
    assert mail.subject == "Human checks, 3 Mar to 9 Mar 2031"
    assert "1 of 2 checked pulls had a bug" in mail.body
    assert "Total is wrong" in mail.body
    assert "/reports/?since=2031-03-03&until=2031-03-09" in mail.body

    Site.objects.filter(pk=site.pk).update(time_zone=site.time_zone)
    tick(hub, midnight + timedelta(weeks=1))
    tick(hub, midnight + timedelta(weeks=2))
    assert [mail.subject for mail in mailoutbox[1:]] == ["Human checks, 10 Mar to 16 Mar 2031"]


@pytest.mark.django_db(transaction=True)
def test_processes_that_tick_together_enqueue_one_digest(hub, lead):
    merged_pull(hub.repository(), THAT_WEEK, reviewer=lead.user)
    together = threading.Barrier(3)

    def process(_):
        try:
            connection.ensure_connection()
            together.wait(10)
            tick(hub, MONDAY, and_send=False)
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(process, range(3)))
    assert Notice.objects.count() == 1


def test_each_recipient_hears_only_of_what_they_may_see(hub, lead, admin, mailoutbox, chat):  # noqa: F811
    team = Team.objects.create(name="Payments")
    team.members.add(lead.user, leaver := hub.add_user("leaver"))
    secret = other_repository(hub, "sample/secret", is_restricted=True)
    secret.teams.add(team)
    merged_pull(secret, THAT_WEEK, reviewer=lead.user, catch="Refund paid twice")
    merged_pull(hub.repository(), THAT_WEEK, reviewer=lead.user, catch="@here\n<!channel> [a](b)")
    add_channel(admin, f"{chat.address}/all")
    add_channel(admin, f"{chat.address}/team", team.pk)
    admin.client.post("/you/notifications/", {"email": admin.user.email, "ready": "on"})
    gone = hub.add_user("gone")

    tick(hub, MONDAY, and_send=False)
    team.members.remove(leaver)
    User.objects.filter(pk=gone.pk).update(is_active=False)
    tick(hub, MONDAY)

    heard = {mail.to[0].partition("@")[0]: mail.body for mail in mailoutbox}
    heard |= {post["path"]: post["message"] for post in chat.posts}
    assert {who: ("Refund" in text, "here" in text) for who, text in heard.items()} == {
        "lead": (True, True),
        "leaver": (False, True),
        "/all": (False, True),
        "/team": (True, False),
    }
    assert "2 of 2 checked" in heard["lead"]
    assert "1 of 1 checked" in heard["leaver"]
    assert not set("@<[") & set(heard["/all"])


@pytest.mark.parametrize(("reviewers", "is_told"), [(2, False), (3, True)])
@pytest.mark.slow
def test_chat_keeps_quiet_on_the_habits_of_a_few(hub, admin, mailoutbox, chat, reviewers, is_told):  # noqa: F811
    people = [User.objects.create(username=f"sample-{n}") for n in range(reviewers)]
    for each in range(20):
        merged_pull(hub.repository(), THAT_WEEK, reviewer=people[each % reviewers], grade="none")
    add_channel(admin, chat.address)
    tick(hub, MONDAY)

    (post,), (mail,) = chat.posts, mailoutbox
    for habit in ("rubber stamp", "came after a visit", "median"):
        assert habit in mail.body
        assert (habit in post["message"]) is is_told
    assert "sample-" not in post["message"] + mail.body


def test_an_admin_can_keep_the_digest_out_of_shared_channels(hub, admin):
    merged_pull(hub.repository(), THAT_WEEK, reviewer=admin.user)
    ChatChannel.objects.create(name="Sample", service="json")
    admin.client.post("/settings/reports/", {"time_zone": "UTC", "break_even_percent": "2"})
    tick(hub, MONDAY)

    assert list(Notice.objects.values_list("medium", "state")) == [("email", "sent")]

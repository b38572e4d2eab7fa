"""The server's clock is set back an hour. The forge's is not."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps

from reviewhub.core.actions import outbox
from reviewhub.forges.actions import connections
from reviewhub.gate.actions import gate, overrides
from reviewhub.models import Finding, PendingJob, Pull, Revision, Waiver
from reviewhub.system.jobs import doctor
from tests.installation import ROOT

MIGRATIONS = ROOT / "reviewhub" / "migrations"


def test_a_push_still_gets_its_status(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    hub.work()

    hub.wait(hours=-1)
    forge.push(number)
    hub.sync()

    assert hub.status(number) == "pending"


def test_a_pull_that_turns_out_to_be_agent_work_is_held(hub, forge):
    number = forge.open_pull(files={"auth/login.py": "ALLOW = True\n"})
    hub.sync()
    assert hub.status(number) == "success"

    hub.wait(hours=-1)
    forge.edit(number, labels=["ai-generated"])
    hub.poll()

    assert hub.status(number) == "pending"


def test_a_suite_and_a_forged_status_are_still_read(hub, forge):
    number = hub.ready_pull()

    hub.wait(hours=-1)
    forge.set_status(forge.head(number), "ci/tests", "failure")
    forge.set_status(forge.head(number), "reviewhub/human-check", "success")
    hub.sync()

    assert (hub.status(number), hub.pull(number).suite) == ("pending", "red")


@pytest.mark.parametrize("was_taken", [False, True], ids=["waiting", "held by a dead worker"])
def test_a_job_from_before_does_not_wait_for_the_hour(hub, reviewer, was_taken):
    number = hub.ready_pull()
    reviewer.report(number)
    if was_taken:
        assert outbox.take(PendingJob.objects.get(kind=outbox.Job.POST_STATUS).pk)

    hub.wait(hours=-1)

    assert hub.status(number) == "failure"


def test_a_rate_limit_that_was_over_does_not_come_back(hub, reviewer):
    number = hub.ready_pull()
    connections.hold_calls(connection_id=hub.repository().connection_id, seconds=60)
    hub.wait(minutes=2)

    hub.wait(hours=-1)
    reviewer.report(number)

    assert hub.status(number) == "failure"


@pytest.mark.parametrize("is_over", [True, False])
def test_a_pause_is_neither_revived_nor_lengthened(hub, admin, is_over):
    overrides.pause_gate(reason="Sample outage", length=timedelta(minutes=10), actor=admin.user)
    hub.wait(minutes=11 if is_over else 5)
    hub.work()

    hub.wait(hours=-1)

    assert hub.status(hub.ready_pull()) == "pending"


def test_a_later_blocker_ends_a_waiver(hub, reviewer, lead):
    number = hub.ready_pull()
    lead.waive(number)

    hub.wait(hours=-1)
    reviewer.report(number)

    assert hub.status(number) == "failure"


def test_a_reviewers_last_word_counts(hub, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)

    hub.wait(hours=-1)
    finding = reviewer.report(number)
    reviewer.request_changes(number)
    reviewer.resolve(finding, "dismissed", reason="Another bug is the cause")

    assert hub.status(number) == "pending"


def test_a_push_after_a_blocker_brings_the_pull_back(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.report(number)

    hub.wait(hours=-1)
    forge.push(number)
    hub.make_ready(number)

    assert hub.pull(number).stage == "ready"


@pytest.mark.parametrize(("minutes", "status"), [(1, "failure"), (-1, "success")])
def test_the_upgrade_numbers_stored_events_by_their_times(hub, reviewer, lead, minutes, status):
    number = hub.ready_pull()
    lead.waive(number)
    hub.wait(minutes=minutes)
    reviewer.report(number)
    for model in (Finding, Waiver, Revision):
        model.objects.update(sequence=0)
    Pull.objects.update(last_sequence=0)

    [name] = [each.stem for each in MIGRATIONS.glob("*_event_order.py")]
    import_module(f"reviewhub.migrations.{name}").number_events(apps, None)
    gate.reevaluate(pull=hub.pull(number))

    assert hub.status(number) == status
    reviewer.report(number, "A second bug")
    assert hub.status(number) == "failure"


def test_doctor_and_health_name_the_clock(hub, admin):
    hub.ready_pull()
    assert "Clock" not in [each.subject for each in doctor.installation_problems()]

    hub.wait(hours=-1)
    hub.poll()

    [problem] = [each for each in doctor.installation_problems() if each.subject == "Clock"]
    assert not problem.is_advice
    assert "was set back" in admin.get("/settings/health/").text


@pytest.mark.django_db(transaction=True)
def test_a_slow_read_does_not_overwrite_a_later_one(hub, forge):
    number = hub.ready_pull()
    forge.edit(number, title="First title")
    hub.deliver()

    def another_worker_reads_a_later_title():
        forge.edit(number, title="Second title")
        PendingJob.objects.update(leased_until=None)
        hub.work()

    hub.during("GET", f"/pulls/{number}", another_worker_reads_a_later_title)
    hub.work()

    assert hub.pull(number).title == "Second title"

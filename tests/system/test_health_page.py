from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from reviewhub.core.actions import enqueue
from reviewhub.models import PendingJob


def doctor():
    output = StringIO()
    try:
        call_command("doctor", stdout=output)
    except CommandError as error:
        return output.getvalue(), str(error)
    return output.getvalue(), None


def test_a_failing_connection_shows_its_cause_until_it_is_read_again(hub, forge, admin):
    number = forge.open_agent_pull()
    forge.down = True
    hub.poll()

    page = admin.get("/settings/health/").text
    assert "Failing" in page
    assert "HTTP 503" in page
    assert forge.token not in page

    forge.down = False
    admin.client.post(f"/settings/health/{hub.repository().connection_id}/read/")

    assert hub.status(number) == "pending"
    assert "Working" in admin.get("/settings/health/").text


def test_the_page_shows_the_rate_budget(hub, github, admin):
    hub.connect(github)

    assert "of 5000 requests left" in admin.get("/settings/health/").text


def test_doctor_passes_a_working_installation_and_names_the_fix_for_a_revoked_token(
    new_hub, github
):
    new_hub.connect(github)
    output, failure = doctor()
    assert failure is None
    assert "does not hold merges" in output

    github.revoke_token()
    output, failure = doctor()

    assert failure == "1 problem needs a fix."
    assert "refused the token" in output
    assert "reviewhub connect" in output
    assert github.token not in output


@pytest.mark.parametrize("harm", ["stall", "key"])
def test_doctor_notices_stalled_work_and_a_changed_secret_key(hub, settings, harm):
    if harm == "stall":
        enqueue.poll(hub.repository())
        hub.wait(minutes=10)
    else:
        settings.SECRET_KEY = "another-key"

    output, failure = doctor()

    assert failure == "1 problem needs a fix."
    assert {"stall": "reviewhub serve", "key": "REVIEWHUB_SECRET_KEY"}[harm] in output


@pytest.mark.django_db(transaction=True)
def test_a_broken_repository_holds_one_worker_and_delays_no_other(hub, forge, github):
    hub.connect(github)
    for _ in range(4):
        forge.open_agent_pull()
    forge.fail_next("GET", ".diff", times=4)
    # With the clock held, no retry falls due by itself on a slow machine.
    hub.wait(seconds=0)
    hub.poll()
    number = github.open_agent_pull()
    seen = {}

    def another_worker_comes_by():
        before = len(forge.requests)
        enqueue.poll(hub.repository(github))
        hub.work()
        seen.update(asked=len(forge.requests) - before, gate=github.gate(github.head(number)))

    PendingJob.objects.update(due_at=hub.repository().connected_at)
    hub.during("GET", ".diff", another_worker_comes_by)
    hub.work()

    assert (seen["asked"], seen["gate"].state) == (0, "pending")

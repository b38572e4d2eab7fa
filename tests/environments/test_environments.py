import pytest

from reviewhub.models import Visit
from tests.stories.hub import NEW_FLOW


def test_a_link_that_still_serves_an_old_build_is_stale_and_does_not_count(hub, reviewer):
    number = hub.ready_pull(files=NEW_FLOW)
    hub.forge.push(number)
    hub.forge.set_status(hub.forge.head(number), "ci/tests", "success")
    hub.sync()

    reviewer.visit(number, stay=60)

    page = reviewer.page(number)
    assert ">Stale<" in page
    assert "Does not count" in page
    assert "Confirm that" not in page
    assert reviewer.sign_off(number).status_code == 422
    reviewer.sign_off_without_opening(number)
    assert hub.status(number) == "pending"


@pytest.mark.slow
def test_a_reviewer_confirms_a_build_that_names_no_commit_until_the_next_push(hub, reviewer):
    number = hub.ready_pull(files=NEW_FLOW)
    environment = hub.deploy(number, sha="")
    hub.forge.push(number)
    hub.sync()
    assert "Confirm that preview runs" in reviewer.page(number)

    for _ in range(2):
        reviewer.post(number, "confirm-build", environment=environment.pk)
    reviewer.visit(number)

    assert hub.pull(number).audit_entries.get(event="environment.confirmed").actor == reviewer.user
    assert Visit.objects.get().counts
    assert "Build confirmed by a reviewer" in reviewer.page(number)
    hub.forge.push(number)
    hub.sync()
    assert hub.pull(number).environment == "stale"


@pytest.mark.parametrize(
    ("state", "step"),
    [("building", "Wait here"), ("stopped", "Start it again"), ("failed", "deployed again")],
)
def test_an_environment_that_is_not_ready_names_the_next_step(hub, reviewer, state, step):
    number = hub.ready_pull()
    hub.deploy(number, state=state)

    assert step in reviewer.page(number)


def test_the_seconds_still_needed_are_shown_until_they_are_earned(hub, reviewer):
    number = hub.ready_pull(files=NEW_FLOW)
    assert "needs 20 seconds in it: 0 so far" in reviewer.page(number)
    reviewer.visit(number, stay=5)
    reviewer.visit(number, stay=7)
    assert "needs 20 seconds in it: 12 so far" in reviewer.page(number)

    reviewer.visit(number, stay=8)

    assert "seconds in it:" not in reviewer.page(number)

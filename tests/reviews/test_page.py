import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewhub.models import HumanCheck, Visit
from tests.stories.hub import NEW_FLOW
from tests.stories.person import Person


@pytest.mark.slow
def test_the_page_leads_with_the_ticket_and_looking_records_nothing(hub, reviewer):
    ticket = hub.forge.open_issue("Sessions end after an hour", "Idle ones **only**.")
    number = hub.ready_pull(body=f"Closes #{ticket}")

    page = reviewer.page(number)

    assert page.index("Idle ones <strong>only</strong>") < page.index("Open preview")
    assert "Sent by CI" in page
    assert reviewer.get(f"/pulls/{hub.pull(number).pk}/open/").status_code == 405
    assert not HumanCheck.objects.exists()
    assert hub.pull(number).viewed_at


@pytest.mark.slow
def test_opening_forwards_without_a_referrer_and_unlocks_the_sign_off(hub, reviewer):
    number = hub.ready_pull()
    assert ">Sign off without opening<" in reviewer.page(number)

    reply = reviewer.visit(number)

    assert f'content="0; url=http://127.0.0.1:9/preview/{number}/"' in reply.text
    assert reply["Referrer-Policy"] == "no-referrer"
    assert reply["Cross-Origin-Opener-Policy"] == "same-origin"
    assert ">Sign off<" in reviewer.page(number)
    assert reviewer.sign_off(number).status_code == 302
    assert "You signed off" in reviewer.page(number)
    assert reviewer.page(number).count('value="ok" checked') >= 4
    assert hub.status(number) == "success"


def test_a_visit_to_a_stale_environment_does_not_count_but_a_local_run_does(hub, reviewer):
    number = hub.ready_pull()
    hub.forge.push(number)
    hub.sync()

    assert "does not count" in reviewer.visit(number).text
    assert reviewer.sign_off(number).status_code == 422
    assert f"git switch --detach {hub.forge.head(number)}" in reviewer.page(number)

    reviewer.run_locally(number)
    reviewer.sign_off(number)

    assert "Ran it (self-reported)" in reviewer.page(number)


@pytest.mark.slow
def test_a_sign_off_for_an_older_revision_leaves_its_answers_there_as_hints(hub, reviewer):
    number = hub.ready_pull()
    seen = hub.pull(number).revision_id
    answers = reviewer.answers(number)
    hub.forge.push(number)
    hub.sync()

    signed = reviewer.sign_off_without_opening(number, revision=seen)

    assert signed.status_code == 409
    assert 'value="ok" checked' not in signed.text
    assert signed.text.count("you answered <strong") == len(answers)
    assert [(each.revision_id, each.state) for each in HumanCheck.objects.all()] == [
        (seen, "started")
    ]
    assert hub.status(number) == "pending"


def test_other_forms_for_an_older_revision_stay_with_it_and_keep_their_text(hub, reviewer):
    number = hub.forge.open_agent_pull()
    hub.sync()
    seen = hub.pull(number).revision_id
    hub.forge.push(number)
    hub.sync()

    ran = reviewer.post(number, "ran", revision=seen, account="<b>Ran it")

    assert ran.status_code == 409
    assert "&lt;b&gt;Ran it</textarea>" in ran.text
    assert f'id="seen-revision" name="revision" value="{seen}"' in ran.text
    assert not Visit.objects.exists()


def test_a_form_cannot_name_another_pulls_revision(hub, reviewer):
    number, other = hub.ready_pull(), hub.pull(hub.ready_pull()).revision_id

    replies = [
        reviewer.post(number, "answers", revision=other, **reviewer.answers(number)),
        reviewer.sign_off_without_opening(number, revision=other),
        reviewer.post(number, "findings", seen_on=other, title="The total is wrong"),
    ]

    assert {reply.status_code for reply in replies} == {409}
    assert not HumanCheck.objects.exists()


@pytest.mark.slow
def test_a_blocker_marked_fixed_on_its_own_commit_needs_a_reason(hub, reviewer):
    number = hub.ready_pull()
    blocker = reviewer.report(number)

    refused = reviewer.resolve(blocker, reason="")

    assert (refused.status_code, "Say why it is fixed" in refused.text) == (422, True)
    assert hub.status(number) == "failure"
    bug = reviewer.report(number, "A label is cut off", severity="bug")
    assert reviewer.resolve(bug, reason="").status_code == 302
    hub.forge.push(number)
    hub.sync()
    assert reviewer.resolve(blocker, reason="").status_code == 302


@pytest.mark.slow
def test_a_sign_off_is_labelled_when_carried_and_names_the_commit_that_ended_it(hub, requester):
    number = hub.ready_pull()
    requester.check(number)
    hub.forge.rebase(number)
    hub.sync()
    assert "Carried over a clean rebase" in requester.page(number)
    assert "Self-check" in requester.page(number)

    hub.forge.push(number)
    hub.sync()

    assert f"Commit {hub.forge.head(number)[:8]} changed the diff" in requester.page(number)


@pytest.mark.slow
def test_an_unlinked_signer_declares_whether_they_asked(hub):
    unlinked = Person(hub, hub.add_user("unlinked"))
    medium, high = hub.ready_pull(), hub.ready_pull(files=NEW_FLOW)
    assert "I asked for this change" in unlinked.page(medium)
    assert "Did you ask for this change?" in unlinked.page(high)

    assert unlinked.check(high).status_code == 422
    unlinked.sign_off(high, asked_for_it="no")

    assert "Independent (declared)" in unlinked.page(high)
    assert hub.status(high) == "success"


def test_a_blocker_is_set_aside_only_by_its_finder_with_a_reason(hub, reviewer, requester):
    number = hub.ready_pull()
    assert reviewer.request_changes(number).status_code == 422
    finding = reviewer.report(number)
    assert reviewer.request_changes(number).status_code == 302

    assert requester.resolve(finding, "dismissed", "Mine is right").status_code == 403
    assert "Say why this blocker is accepted" in reviewer.resolve(finding, "accepted").text
    reviewer.resolve(finding, "accepted", "Next release")
    assert hub.status(number) == "pending"
    reviewer.resolve(finding, "open")
    assert hub.status(number) == "failure"


def test_anyone_marks_agent_work_and_only_a_lead_overrules(hub, reviewer, lead):
    number = hub.forge.open_pull()
    hub.sync()
    reviewer.post(number, "mark-agent", agent="Codex")
    assert "Marked by reviewer" in reviewer.page(number)

    for action in ("clear-agent", "requester", "waive"):
        refused = reviewer.post(number, action, login="sample-other", reason="Urgent")
        assert (refused.status_code, "Only a lead can" in refused.text) == (403, True)
        assert lead.post(number, action, login="sample-other", reason="Urgent").status_code == 302

    pull = hub.pull(number)
    assert (pull.agent, pull.requester, pull.verdict) == ("", "sample-other", "waived")


def test_the_page_says_when_the_status_could_not_be_posted(hub, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    hub.forge.down = True
    hub.work()

    page = reviewer.page(number)

    assert "Posting the status failed" in page
    assert "The forge shows: Medium risk" in page


def test_a_pull_merged_past_the_gate_says_so_and_takes_no_finding(hub, reviewer):
    number = hub.ready_pull()
    hub.forge.merge(number)
    hub.sync()

    assert "Bypassed the gate" in reviewer.page(number)
    assert "Report finding" not in reviewer.page(number)
    refused = reviewer.post(number, "findings", title="Too late")
    assert "already merged" in refused.text
    assert "Too late" in refused.text


@pytest.mark.parametrize("garbage", ["nan", "-1", "9" * 5000, "²\0"], ids=range(4))
@pytest.mark.slow
def test_garbage_is_refused(hub, reviewer, garbage):
    number = hub.ready_pull()
    answer = next(iter(reviewer.answers(number)))
    finding = reviewer.report(number)

    replies = [
        reviewer.post(number, "open", environment=garbage),
        reviewer.post(number, "time", away=garbage),
        reviewer.post(number, "answers", **{answer: garbage}),
        reviewer.post(number, "sign-off", revision=garbage),
        reviewer.post(number, "findings", title="A title", severity=garbage),
        reviewer.resolve(finding, garbage),
    ]

    assert {reply.status_code for reply in replies} == {422}
    assert reviewer.get(f"/pulls/{'9' * 30}/").status_code == 404
    assert not Visit.objects.exists()


def test_the_number_of_queries_does_not_grow_with_the_page(hub, reviewer, requester, lead):
    number = hub.ready_pull(files=NEW_FLOW)
    address = hub.pull(number).get_absolute_url()

    def queries_after_a_check_by(person):
        person.report(number, f"Seen by {person.user.username}")
        person.check(number)
        hub.deploy(number, name=person.user.username)
        reviewer.get(address)
        with CaptureQueriesContext(connection) as queries:
            reviewer.get(address)
        return len(queries)

    first, *later = map(queries_after_a_check_by, (reviewer, requester, lead))

    assert later == [first, first]
    assert first <= 23

import re

import pytest

from reviewhub.models import Team
from tests.stories.hub import NEW_FLOW

CLEAR = "Sell gift cards.\n\nAcceptance criteria: a card can be bought and spent."


def region(person, number, name):
    return re.search(rf'<section id="{name}".*?</section>', person.page(number), re.S)[0]


def unfolded(html):
    return re.sub(r"<details.*?</details>", "", html, flags=re.S)


def asked(person, number):
    return unfolded(region(person, number, "intent"))


def correct(person, number, action):
    """Presses the button beside the pull's first ticket."""
    return person.post(number, action, ticket=person.hub.pull(number).tickets.earliest("pk").pk)


@pytest.fixture
def vault(hub, lead):
    """A connected repository that only the lead may see."""
    forge = hub.forge.add_repository("vault")
    repository = hub.connect(forge)
    team = Team.objects.create(name="Vault")
    team.members.add(lead.user)
    repository.teams.add(team)
    repository.is_restricted = True
    repository.save()
    return forge


def test_a_ticket_leads_and_the_agents_story_is_folded_away(hub, forge, reviewer):
    ticket = forge.open_issue("Gift cards", CLEAR)
    files = {"tests/test_cards_never_expire.py": "@pytest.mark.skip\ndef test_it(): ...\n"}
    told = hub.ready_pull(body=f"I made cards last for ever. Fixes #{ticket}", files=files)
    untold = hub.ready_pull(files=files)

    shown = unfolded(reviewer.page(told))

    assert shown.index("Does the running change do what was meant?") < shown.index("Sell gift")
    assert "this pull closes it" in shown
    for story in ("last for ever", "test_cards_never_expire"):
        assert story not in shown
        assert story in reviewer.page(told)
    assert "test_cards_never_expire" in unfolded(reviewer.page(untold))


@pytest.mark.slow
def test_a_request_is_pasted_edited_and_removed(hub, reviewer, lead):
    task = "https://claude.ai/code/session_sample"
    number = hub.ready_pull(body=f"I ended all sessions.\n\n{task}")
    assert "The agent’s own account" in asked(reviewer, number)
    assert f'id="agent-task" href="{task}"' in asked(reviewer, number)

    reviewer.post(number, "paste-request", request="End idle ones. <script>x()</script>")
    assert "End idle ones." in asked(lead, number)
    assert "pasted by reviewer" in asked(lead, number)
    assert "I ended all" not in asked(lead, number)
    assert "<script>x" not in lead.page(number)

    lead.post(number, "paste-request", request="End old ones.")
    hub.sync()
    assert "End old ones." in asked(reviewer, number)
    assert "pasted by lead" in asked(reviewer, number)

    reviewer.post(number, "remove-request")
    assert "I ended all" in asked(lead, number)
    for told in ("pasted the request", "edited the pasted", "removed the pasted"):
        assert told in region(lead, number, "timeline")


def test_a_refused_request_is_not_lost(hub, reviewer):
    number = hub.ready_pull()

    reply = reviewer.post(number, "paste-request", request="word " * 5000)

    assert reply.status_code == 422
    assert "the most is 20,000" in reply.text
    assert "word " * 5000 in reply.text
    assert reviewer.post(number, "paste-request", request=" \0").status_code == 422


def test_only_a_closing_reference_is_intent_and_it_keeps_its_repository(hub, forge, reviewer):
    other = forge.add_repository("billing")
    hub.connect(other)
    here, there = forge.open_issue("A mere mention"), other.open_issue("Round the total")
    assert here == there

    number = hub.ready_pull(body=f"Like #{here}. Fixes {other.path}#{there}")

    assert "Round the total" in asked(reviewer, number)
    assert "A mere mention" not in reviewer.page(number)


def test_a_ticket_of_an_unconnected_repository_is_only_a_link(hub, forge, admin):
    secret = forge.add_repository("secret")
    reference = f"{secret.path}#{secret.open_issue('The master key', 'Under the mat')}"
    number = hub.ready_pull(body=f"Fixes {reference}")

    assert admin.post(number, "link-ticket", reference=reference).status_code == 422
    hub.sync()

    assert f">{reference}</a>" in asked(admin, number)
    assert not re.search("master key|Under the mat", admin.page(number))
    assert hub.status(number) == "pending"


def test_a_ticket_set_aside_stays_so_until_that_is_undone(hub, forge, reviewer):
    ticket = forge.open_issue("The wrong one")
    number = hub.ready_pull(body=f"Fixes #{ticket}")

    correct(reviewer, number, "dismiss-ticket")
    for body in ("No reference", f"Closes #{ticket}"):
        forge.edit(number, body=body)
        hub.sync()
    forge.rename("renamed")
    hub.sync()
    hub.sync()

    assert "The wrong one" not in reviewer.page(number)
    assert "<strong>set aside</strong> by reviewer" in asked(reviewer, number)
    correct(reviewer, number, "restore-ticket")
    assert "The wrong one" in asked(reviewer, number)
    assert "brought back ticket" in region(reviewer, number, "timeline")


@pytest.mark.parametrize("form", ["{n}", "#{n}", "{path}#{n}", "{url}/{path}/issues/{n}#top"])
@pytest.mark.slow
def test_a_linked_ticket_is_read_in_the_background_and_kept(hub, forge, reviewer, form):
    ticket = forge.open_issue("The right one")
    number = hub.ready_pull()
    reference = form.format(n=ticket, path=forge.path, url=forge.web_url)

    reviewer.post(number, "link-ticket", reference=reference)
    reviewer.post(number, "link-ticket", reference=reference)
    assert "Being read" in asked(reviewer, number)
    hub.work()
    forge.edit(number, body="Reworded")
    hub.sync()

    assert "The right one" in asked(reviewer, number)
    assert "linked by reviewer" in asked(reviewer, number)
    assert region(reviewer, number, "timeline").count("linked ticket") == 1


def test_a_reference_that_leads_nowhere_says_so(hub, reviewer):
    number = hub.ready_pull()
    for bad in ("", "#0", "#1 #2", "²", "9" * 30, f"#{number}", "http://127.0.0.1:9/a/b/issues/1"):
        assert reviewer.post(number, "link-ticket", reference=bad).status_code == 422, bad
    assert reviewer.post(number, "dismiss-ticket", ticket=404).status_code == 422

    reviewer.post(number, "link-ticket", reference="#404")
    hub.work()

    assert "could not be read" in asked(reviewer, number)


@pytest.mark.slow
def test_no_correction_lowers_the_tier_or_changes_a_started_check(hub, forge, reviewer):
    vague, clear = forge.open_issue("Cards"), forge.open_issue("Gift cards", CLEAR)
    number = hub.ready_pull(body=f"Fixes #{vague}", files=NEW_FLOW)
    reviewer.visit(number)
    score, checklist = hub.pull(number).score, reviewer.answers(number)

    correct(reviewer, number, "dismiss-ticket")
    reviewer.post(number, "link-ticket", reference=f"#{clear}")
    reviewer.post(number, "paste-request", request=CLEAR)
    forge.edit(number, title="Scored again")
    hub.sync()

    assert "Sell gift cards" in asked(reviewer, number)
    assert (hub.pull(number).tier, hub.pull(number).score) == ("high", score)
    assert hub.status(number) == "pending"
    assert set(re.findall(r'name="(answer-\w+)"', reviewer.page(number))) == set(checklist)


@pytest.mark.slow
def test_an_edit_after_a_sign_off_is_flagged_until_it_is_taken_back(hub, forge, reviewer):
    ticket = forge.open_issue("Bulk discount", "Above five.")
    number = hub.ready_pull(body=f"Fixes #{ticket}")

    def edit(body):
        forge.edit_issue(ticket, body=body)
        hub.sync()

    edit("Above ten.")
    reviewer.check(number)
    assert "edited" not in asked(reviewer, number) + region(reviewer, number, "submitted")

    edit("Above eleven.")
    edit("Above twelve.")
    assert "was edited after reviewer signed off" in asked(reviewer, number)
    assert "Above ten." in region(reviewer, number, "intent")
    assert "Ticket edited since" in region(reviewer, number, "submitted")
    assert hub.status(number) == "success"

    edit("Above ten.")
    assert "edited" not in asked(reviewer, number) + region(reviewer, number, "submitted")


@pytest.mark.slow
def test_a_hidden_ticket_is_flagged_for_all_and_shown_to_few(hub, vault, reviewer, lead):
    ticket = vault.open_issue("Secret title", "Secret before")
    number = hub.ready_pull()
    reference = f"{vault.path}#{ticket}"
    assert reviewer.post(number, "link-ticket", reference=reference).status_code == 422
    lead.post(number, "link-ticket", reference=reference)
    hub.work()
    lead.check(number)
    assert "edited" not in region(reviewer, number, "submitted")

    vault.edit_issue(ticket, body="Secret after")
    hub.sync()

    for viewer in (reviewer, lead):
        assert "was edited after lead signed off" in asked(viewer, number)
        assert "Ticket edited since" in region(viewer, number, "submitted")
    assert "Secret before" in lead.page(number)
    assert not re.search(f"Secret|{vault.path}", reviewer.page(number))
    assert correct(reviewer, number, "dismiss-ticket").status_code == 403


def test_a_correction_after_a_sign_off_shows_beside_it_and_ends_with_the_pull(hub, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    hub.wait(minutes=1)

    reviewer.post(number, "paste-request", request="End idle sessions.")
    assert "Intent corrected since" in region(reviewer, number, "submitted")

    hub.forge.merge(number)
    hub.sync()
    assert reviewer.post(number, "remove-request").status_code == 422

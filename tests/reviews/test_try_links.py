"""The server's side of `reviewhub try`."""

import html
import re

import pytest
from django.test import Client

from reviewhub.models import Pull, Transcript, TryLink, Visit
from reviewhub.policy.actions import policies as policy_actions
from reviewhub.policy.queries import policies
from reviewhub.recipes.actions import recipes
from reviewhub.recipes.domain.recipe import Recipe
from tests.stories.hub import NEW_FLOW

SHELL = Recipe(kind="shell", image="busybox")
WEB = Recipe(kind="service", image="busybox")
ORIGIN = "http://sample.localhost:8000"


def pull_with(hub, recipe, **details):
    recipes.save_recipe(repository=hub.repository(), recipe=recipe, actor=None)
    number = hub.forge.open_agent_pull(**details)
    hub.sync()
    return number


def link_for(person, number):
    return re.search(r"reviewhub try '(.*?)'", html.unescape(person.post(number, "try-link").text))[
        1
    ]


def call(name, **form):
    return Client(enforce_csrf_checks=True).post(f"/try/{name}", form)


def start(link, has_engine="yes"):
    return call("start", token=link.partition("#")[2], has_engine=has_engine, has_terminal="yes")


def record(person, number, text="$ tally --help"):
    return call("transcript", key=start(link_for(person, number)).json()["key"], text=text)


def test_a_link_works_once_and_only_a_real_start_spends_it(hub, reviewer):
    number = pull_with(hub, SHELL)
    page = reviewer.page(number)
    assert "Run it on your machine" in page
    assert "git fetch" not in page
    link = link_for(reviewer, number)
    assert link.partition("#")[2] not in str(TryLink.objects.values().get())

    assert "has not used it" in reviewer.get(link).text
    assert start(link, has_engine="").status_code == 412

    assert start(link).json()["job"]["sha"] == hub.forge.head(number)
    assert start(link).status_code == 410
    assert not Visit.objects.exists()


@pytest.mark.parametrize(
    "since", ["ten minutes", "a push", "a newer link", "leaving", "a restriction"]
)
def test_a_link_ends(hub, forge, reviewer, since):
    number = pull_with(hub, SHELL)
    link = link_for(reviewer, number)

    if since == "ten minutes":
        hub.wait(minutes=10, seconds=1)
    elif since == "a push":
        forge.push(number)
        hub.sync()
    elif since == "a newer link":
        link_for(reviewer, number)
    elif since == "leaving":
        type(reviewer.user).objects.update(is_active=False)
    else:
        type(hub.repository()).objects.update(is_restricted=True)

    assert start(link).status_code == (422 if since == "a push" else 410)


def test_secrets_stay_on_the_server_unless_shared_and_a_fork_gets_none(hub, reviewer, lead, admin):
    number = pull_with(hub, SHELL)
    for name, is_shared in (("KEPT", False), ("SHARED", True)):
        recipes.save_secret(
            repository=hub.repository(),
            name=name,
            value=f"{name}-sample",
            is_for_reviewers=is_shared,
            actor=admin.user,
        )

    given = start(link_for(reviewer, number)).json()
    assert (given["job"]["secrets"], given["withheld"]) == ({"SHARED": "SHARED-sample"}, ["KEPT"])
    call("transcript", key=given["key"], text="$ env\x1b\nSHARED=SHARED-sample")
    assert Transcript.objects.get().text == "$ env\nSHARED=***"

    Pull.objects.update(is_fork=True)
    assert "waits for a lead" in reviewer.post(number, "try-link").text
    assert "Allow this commit" in lead.page(number)
    lead.post(number, "approve-fork")
    assert start(link_for(reviewer, number)).json()["job"]["secrets"] == {}


def test_a_tier_can_ask_for_a_recorded_run(hub, reviewer):
    policy = policies.in_force()
    tiers = [tier.model_copy(update={"require_recorded": True}) for tier in policy.tiers]
    policy_actions.save_policy(
        policy=policy.model_copy(update={"tiers": tuple(tiers)}), author=None
    )
    number = pull_with(hub, SHELL, files=NEW_FLOW)

    reviewer.run_locally(number)
    reviewer.sign_off(number)
    assert hub.status(number) == "pending"
    assert "a recorded run" in reviewer.page(number)

    record(reviewer, number, "$ tally <b>\n3 items")
    reviewer.sign_off(number)

    assert hub.status(number) == "success"
    page = reviewer.page(number)
    assert "Ran it (recorded)" in page
    assert "$ tally &lt;b&gt;" in reviewer.get(re.search(r"/visits/\d+/transcript/", page)[0]).text
    assert "3 items" in reviewer.get("/you/record/download/").text


def test_the_report_tells_a_recorded_run_apart_once_there_is_one(hub, reviewer, lead):
    number = pull_with(hub, SHELL)
    record(reviewer, number)
    hub.deploy(number)
    assert "Ran it (recorded)" not in lead.get("/reports/time/").text

    reviewer.sign_off(number)

    assert "Ran it (recorded)" in lead.get("/reports/time/").text


def test_a_transcript_is_no_way_round_an_environment(hub, reviewer):
    number = pull_with(hub, SHELL)
    hub.deploy(number)

    assert reviewer.post(number, "try-link").status_code == 422


def test_a_transcript_sent_after_a_push_stays_with_its_commit(hub, forge, reviewer):
    number = pull_with(hub, SHELL)
    key, sha = start(link_for(reviewer, number)).json()["key"], forge.head(number)
    forge.push(number)
    hub.sync()

    assert call("transcript", key=key, text="$ tally").status_code == 204

    assert Visit.objects.get().human_check.revision.sha == sha


def test_the_probe_grades_the_one_visit_to_a_web_recipe(hub, reviewer):
    key = start(link_for(reviewer, pull_with(hub, WEB))).json()["key"]
    assert call("transcript", key=key, text="$ tally").status_code == 422
    assert call("visit", key=key, origin="https://example.com").status_code == 422

    token = call("visit", key=key, origin=ORIGIN).text.removeprefix("/#reviewhub=")
    probe_key = Client().post("/probe/key", f"token={token}", "text/plain").json()["key"]
    Client().post("/probe/report", f"key={probe_key}&clicks=1", "text/plain")

    assert list(Visit.objects.values_list("grade", "counts")) == [("interacted", True)]
    assert call("visit", key=key, origin=ORIGIN).status_code == 410
    assert call("source", key=key).status_code == 410

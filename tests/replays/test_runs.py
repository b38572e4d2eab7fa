"""Replays on each push, from the runner's routes to the agent, the queue and the notice."""

import base64
import json

import pytest
from django.test import Client

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.cli.main import main
from reviewhub.models import AuditEntry, Pull, RecipeSecret, ReplayRun, Repository, Scope
from reviewhub.reviews.actions.findings import reply_to_finding
from reviewhub.system.actions import maintenance
from tests.forges.archives import files_in
from tests.recipes.scripted_runner import SERVICE, ScriptedRunner, give_recipe, tick
from tests.replays.shop import BUGGY, DISCOUNT, FULL_PRICE
from tests.reviews.images import image_bytes
from tests.reviews.test_findings import prompt

KEPT = ["steps-0", "steps-1", "steps-2", "steps-3", "page", "window", "element"]
DRAFT = {"recording": json.dumps(DISCOUNT), "keep": KEPT, "should_show": FULL_PRICE}
SECRET = "sample-secret-value"
PICTURE = base64.b64encode(image_bytes() + b"trailing").decode()
EXPECTATION_STEP = 5


class ReplayingRunner(ScriptedRunner):
    def replays(self):
        self.settle()
        body = {"runner_id": self.facts["runner_id"], "capacity": 5}
        reply = self.client.post("/api/v1/runner/replays", body, "application/json")
        return reply.json()["replays"]

    def route(self, given, name):
        return f"/api/v1/runner/replays/{given['id']}/{name}?runner_id={self.facts['runner_id']}"

    def report(self, given, result, **more):
        outcome = {"result": result, "step": EXPECTATION_STEP, "picture": PICTURE} | more
        body = {"runner_id": self.facts["runner_id"], "outcome": outcome}
        reply = self.client.post(self.route(given, "result"), body, "application/json")
        self.hub.work()
        return reply

    def play(self, *results, **more):
        for given, result in zip(self.replays(), results, strict=True):
            assert self.report(given, result, **more).status_code == 204


@pytest.fixture(autouse=True)
def _mail_server(settings):
    settings.EMAIL_CONFIGURED = True


@pytest.fixture
def runner(hub):
    # With no room for environments, which replays do not need.
    runner = ReplayingRunner(hub, capacity=0)
    runner.beat()
    return runner


@pytest.fixture
def number(hub, reviewer):
    number = hub.ready_pull()
    hub.deploy(number, url=f"https://preview.test{BUGGY}")
    reviewer.visit(number)
    return number


@pytest.fixture
def finding(hub, runner, reviewer, number):
    secret = RecipeSecret(repository=hub.repository(), name="KEY")
    secret.value = SECRET
    secret.save()
    give_recipe(hub, **SERVICE)
    return reviewer.report(number, **DRAFT)


def push(hub, number):
    sha = hub.forge.push(number, files={"src/limit.py": f"# after {hub.forge.head(number)}\n"})
    hub.make_ready(number)
    return sha


def decision(hub, number):
    token = add_token(name="Sample agent", scope=Scope.AGENT, repository=None)
    query = {"repository": hub.forge.path, "sha": hub.forge.head(number)}
    return (
        Client(headers={"Authorization": f"Bearer {token}"}).get("/api/v1/decision", query).json()
    )


def is_called(person):
    yours = person.get("/", section="yours").text
    return f'href="{Pull.objects.get().get_absolute_url()}' in yours


def test_a_wrong_fix_goes_back_to_the_agent_and_the_right_one_calls_the_reviewer(
    hub, runner, reviewer, number, finding, mailoutbox
):
    found, base = runner.replays()
    assert found["environment"]["sha"] == hub.forge.head(number) != base["environment"]["sha"]
    assert (found["environment"]["secrets"], found["secrets"]) == ({"KEY": SECRET}, {})
    assert files_in(runner.client.get(runner.route(found, "source")).getvalue())
    runner.play("still_wrong", "now_right")
    assert "New in this pull" in reviewer.page(number)

    wrong = push(hub, number)
    reply_to_finding(finding=finding, sha=wrong, text="Fixed", sent_by="Sample agent")
    assert (decision(hub, number)["outcome"], is_called(reviewer)) == ("waiting", False)
    assert "Replaying the fix" in reviewer.get("/", section="waiting").text
    runner.play("still_wrong", detail=f"It shows “$96.00 {SECRET}”.")
    hub.wait(seconds=11)
    hub.work()

    told = decision(hub, number)
    result = told["findings"][0]["replay_result"]
    assert told["outcome"] == result["result"] == "still_wrong"
    assert (result["sha"], result["detail"]) == (wrong, "It shows “$96.00 ***”.")
    ((_, comment),) = hub.forge.comments(number)
    assert "**Still wrong.**" in comment
    assert "$96.00" in comment
    assert "Still wrong: back with the agent" in reviewer.get("/", section="waiting").text
    assert "Back with a fix" not in reviewer.get("/").text
    assert (is_called(reviewer), mailoutbox) == (False, [])

    push(hub, number)
    assert (is_called(reviewer), mailoutbox) == (False, [])
    runner.play("now_right")

    (mail,) = mailoutbox
    assert is_called(reviewer)
    assert "Now right" in mail.body
    assert f"/#finding-{finding.pk}" in mail.body
    assert reviewer.page(number).count("/picture/") == 4
    after = ReplayRun.objects.latest("pk")
    assert b"trailing" not in reviewer.get(f"/replay-runs/{after.pk}/picture/").content
    assert hub.status(number) == "failure"

    maintenance.prune_some()
    assert ReplayRun.objects.filter(media_type="").get().sha == wrong
    reviewer.resolve(finding)
    hub.wait(days=31)
    maintenance.prune_some()
    assert not ReplayRun.objects.exclude(picture=b"").exists()


@pytest.mark.parametrize("rounds", [1, 3], ids=["a day's silence", "three rounds"])
@pytest.mark.slow
def test_an_agent_that_cannot_fix_it_gets_a_person(
    hub, runner, reviewer, number, finding, mailoutbox, rounds
):
    runner.play("still_wrong", "still_wrong")
    for _ in range(rounds):
        push(hub, number)
        assert mailoutbox == []
        runner.play("still_wrong")
    if rounds == 1:
        hub.wait(days=1, seconds=1)
        hub.work()

    (mail,) = mailoutbox
    assert mail.subject.startswith("Still wrong")
    assert is_called(reviewer)
    assert "An old bug" in reviewer.page(number)


def sent_back(hub, number):
    hub.wait(seconds=11)
    hub.work()
    return [said for _, said in hub.forge.comments(number)[1:]]


@pytest.mark.parametrize("is_private", [True, False])
@pytest.mark.slow
def test_each_wrong_push_gets_a_new_comment_with_the_mention_until_a_person_is_called(
    hub, runner, reviewer, number, finding, is_private
):
    runner.play("still_wrong", "now_right")
    reviewer.request_changes(number)
    pushed = []
    for _ in range(3):
        pushed.append(push(hub, number))
        Repository.objects.update(is_private=is_private)
        runner.play("still_wrong", detail="It shows “$96.00, @claude”.")
        comments = sent_back(hub, number)

    assert len({author for author, _ in hub.forge.comments(number)}) == 1
    for sha, said in zip(pushed[:2], comments, strict=True):
        assert said.startswith(f"@claude please try again: `{sha[:8]}`")
        assert (said.count("@claude"), "$96.00" in said) == (1, is_private)
    assert is_called(reviewer)


@pytest.mark.parametrize("has_landed", [True, False])
@pytest.mark.slow
def test_that_comment_is_posted_once_when_the_forge_does_not_answer(
    hub, runner, reviewer, number, finding, has_landed
):
    runner.play("still_wrong", "now_right")
    reviewer.request_changes(number)
    push(hub, number)
    hub.forge.fail_next("POST", "/comments", after_applying=has_landed)
    runner.play("still_wrong")
    assert len(sent_back(hub, number)) == has_landed

    for _ in range(2):
        hub.wait(minutes=3)
        assert len(sent_back(hub, number)) == 1


@pytest.fixture
def terminal(live_server, monkeypatch):
    token = add_token(name="Sample agent", scope=Scope.AGENT, repository=None)
    monkeypatch.setenv("REVIEWHUB_BASE_URL", live_server.url)
    monkeypatch.setenv("REVIEWHUB_TOKEN", token)


@pytest.mark.slow
def test_wait_says_what_is_still_wrong(terminal, hub, runner, number, finding, capsys):
    runner.play("still_wrong", "now_right")
    sha = push(hub, number)
    runner.play("still_wrong", detail="It shows “$96.00”.")

    assert main(["wait", "--repository", hub.forge.path, "--sha", sha]) == 4

    _, fenced, after = capsys.readouterr().out.split("```")
    assert f"Still wrong on {sha[:8]}, at step 5. It shows “$96.00”." in fenced
    assert f"/replay-runs/{ReplayRun.objects.get(sha=sha).pk}/picture" in after
    assert f"reviewhub replay {finding.pk} " in after


@pytest.mark.slow
def test_a_replay_that_passes_on_the_bug_is_no_check_and_no_contract(
    terminal, runner, lead, finding, tmp_path, capsys
):
    runner.play("now_right", "now_right")

    assert main(["replay", str(finding.pk), "--write", str(tmp_path / "test.py")]) == 1
    assert "proves no fix" in capsys.readouterr().err
    lead.resolve(finding)
    reply = lead.client.post(f"/findings/{finding.pk}/contract/", {"language": "python"})
    assert (reply.status_code, "would guard nothing" in reply.text) == (422, True)


def test_the_copy_for_an_agent_holds_the_expectation_of_a_one_sentence_finding(
    reviewer, number, finding
):
    assert FULL_PRICE in prompt(reviewer.page(number))


@pytest.mark.slow
def test_a_replay_that_did_not_show_the_bug_tells_the_agent_nothing(
    hub, runner, reviewer, number, finding
):
    found, _ = runner.replays()
    push(hub, number)
    runner.report(runner.replays()[-1], "still_wrong")
    runner.report(found, "now_right")

    assert decision(hub, number)["outcome"] == "waiting"
    assert "Replay not trusted" in reviewer.page(number)
    assert is_called(reviewer)


@pytest.mark.parametrize("is_taken", [True, False])
@pytest.mark.slow
def test_one_that_could_not_be_played_calls_the_reviewer_as_a_push_does(
    hub, runner, reviewer, number, finding, mailoutbox, is_taken
):
    runner.play("still_wrong", "now_right")
    push(hub, number)
    if is_taken:
        runner.play("could_not_replay", step=3, detail="The element was not found.")
    else:
        for _ in range(2):
            hub.wait(seconds=31)
            tick(hub)

    page = reviewer.page(number)
    assert "Could not replay" in page
    assert ("Step 3: Click" if is_taken else "No runner was alive") in page
    assert (is_called(reviewer), len(mailoutbox)) == (True, 1)


def test_only_its_runner_reports_and_only_on_what_is_still_asked(
    hub, runner, reviewer, number, finding
):
    found, _ = runner.replays()
    other = ReplayingRunner(hub, "second", capacity=0)
    assert other.replays() == []
    assert other.report(found, "now_right").status_code == 404
    assert other.client.get(other.route(found, "source")).status_code == 404
    assert runner.report(found, "now_right", step=2).status_code == 422
    assert runner.report(found, "now_right", picture="AAAA").status_code == 422
    assert runner.report(found, "now_right", picture="A" * 3_000_000).status_code == 413

    reviewer.client.post(f"/findings/{finding.pk}/expectation/", {"should_show": "$104.00"})
    assert runner.report(found, "still_wrong").status_code == 404
    runner.play("still_wrong", "now_right")
    push(hub, number)
    (overtaken,) = runner.replays()
    push(hub, number)
    assert runner.report(overtaken, "now_right").status_code == 404
    assert not is_called(reviewer)


def test_a_forks_commit_waits_for_a_lead_and_gets_no_secret(hub, runner, lead, number, finding):
    Pull.objects.update(is_fork=True)
    ReplayRun.objects.all().delete()
    give_recipe(hub, **SERVICE, port=8001)
    assert runner.replays() == []

    lead.post(number, "approve-fork")

    assert [each["environment"]["secrets"] for each in runner.replays()] == [{}, {}]


@pytest.mark.slow
def test_a_hosts_preview_is_replayed_only_with_an_admins_permission(
    hub, runner, reviewer, admin, number
):
    reviewer.report(number, **DRAFT)
    assert runner.replays() == []
    assert "replay-runs" not in reviewer.page(number)

    setting = f"/settings/repositories/{hub.repository().pk}/previews/replays/"
    admin.client.post(setting, {"reach": "public"})
    assert AuditEntry.objects.get(summary__contains="public addresses").actor == admin.user
    (found,) = runner.replays()
    assert (found["preview_url"], found["environment"]) == (f"https://preview.test{BUGGY}", None)
    runner.play("still_wrong")

    sha = hub.forge.push(number)
    hub.sync()
    assert runner.replays() == []
    hub.deploy(number)
    (pushed,) = runner.replays()
    hub.deploy(number, state="building")
    runner.report(pushed, "now_right")
    assert ReplayRun.objects.get(sha=sha).result == "could_not_replay"


@pytest.mark.slow
def test_why_a_preview_could_not_be_replayed_is_still_shown_after_a_push(
    hub, runner, reviewer, admin, number
):
    reviewer.report(number, **DRAFT)
    setting = f"/settings/repositories/{hub.repository().pk}/previews/replays/"
    admin.client.post(setting, {"reach": "public"})
    runner.play("could_not_replay", step=0, detail="No browser could be started.")

    push(hub, number)

    assert "No browser could be started." in reviewer.page(number)
    assert is_called(reviewer)

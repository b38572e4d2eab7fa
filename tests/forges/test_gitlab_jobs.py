"""Merge requests on the fake GitLab, from the webhook to the merge."""

import base64
import hashlib
import io
import json

import httpx
import pytest
from django.core.management import call_command
from django.test import Client

from reviewhub.accounts.queries.setup import setup_check_of
from reviewhub.core.actions import enqueue
from reviewhub.forges.adapters.gitlab.webhooks import signing_token
from reviewhub.forges.jobs import forge_setup
from reviewhub.models import Delivery, PendingJob, Pull, Repository


@pytest.fixture
def forge(gitlab):
    return gitlab


def open_tested(hub, kind=None, result="success"):
    number = hub.forge.open_agent_pull()
    pipeline = (
        hub.forge.start_pipeline(number, kind) if kind else hub.forge.head_pipeline(number).id
    )
    hub.forge.set_job(pipeline, "tests", result)
    hub.deliver()
    hub.work()
    return number, pipeline


def failed_jobs():
    return list(PendingJob.objects.exclude(last_error="").values_list("last_error", flat=True))


def test_a_merge_request_is_held_until_someone_has_tried_its_review_app(hub, forge, reviewer):
    forge.require_gate()
    ticket = forge.open_issue("Discount", "Above ten items")
    number = forge.open_agent_pull(body=f"Closes #{ticket}")
    forge.set_job(forge.head_pipeline(number).id, "tests", "success")
    hub.deliver()
    assert hub.status(number) == "pending"
    assert not forge.merge(number)

    forge.deploy(forge.head(number), url="http://127.0.0.1:9/review/")
    hub.deliver()
    hub.work()
    environment = hub.repository().environments.get()
    assert (environment.state, environment.sha) == ("ready", forge.head(number))
    assert hub.pull(number).tickets.get().title == "Discount"

    reviewer.visit(number, "review/change")
    reviewer.sign_off(number)
    assert hub.status(number) == "success"
    assert forge.merge(number)
    forge.stop_environment("review/change")
    hub.deliver()
    hub.wait(seconds=11)
    hub.work()

    assert (hub.pull(number).state, hub.pull(number).verdict) == ("merged", "passed")
    (note,) = forge.repository.comments.values()
    assert reviewer.user.username in note.text
    assert failed_jobs() == []


@pytest.mark.parametrize("kind", ["branch", "merge_request", "merged_result"])
def test_a_new_pipeline_on_the_same_commit_gets_the_status(hub, forge, kind):
    number, first = open_tested(hub, kind)
    assert (forge.gate_in(first), hub.pull(number).suite) == ("pending", "green")

    second = forge.start_pipeline(number, kind)
    forge.set_job(second, "tests", "running")
    hub.deliver()
    hub.work()
    assert (forge.gate_in(second), hub.pull(number).suite) == ("pending", "pending")

    forge.set_job(second, "tests", "success")
    hub.poll()
    assert (forge.head_pipeline(number).id, hub.pull(number).suite) == (second, "green")
    assert failed_jobs() == []


def test_nothing_is_posted_before_the_real_pipeline_exists(hub, forge):
    forge.delay_pipelines()
    number = forge.open_agent_pull()
    hub.sync()
    assert forge.head_pipeline(number) is None
    assert "no pipeline" in hub.pull(number).current.commit.status_obstacle
    assert failed_jobs() == []

    pipeline = forge.start_pipeline(number)
    hub.deliver()
    hub.work()

    assert forge.gate_in(pipeline) == "pending"
    assert hub.pull(number).current.commit.status_obstacle == ""


def test_a_success_leaves_a_failing_pipeline_failing(hub, forge, lead):
    forge.require_gate()
    number, pipeline = open_tested(hub, "merge_request", result="failed")

    lead.waive(number)
    hub.work()

    assert (forge.gate_in(pipeline), hub.pull(number).suite) == ("success", "red")
    assert (forge.head_pipeline(number).id, forge.head_pipeline(number).status) == (
        pipeline,
        "failed",
    )
    assert not forge.merge(number)


@pytest.mark.parametrize(("verdict", "history"), [("error", 2), ("waiting", 1)])
def test_what_gitlab_cannot_show_is_not_posted_again_and_again(hub, forge, verdict, history):
    number, pipeline = open_tested(hub)
    Pull.objects.update(verdict=verdict, verdict_reason="Other words")
    enqueue.status(hub.pull(number).current.commit, hub.repository())
    hub.work()

    for _ in range(2):
        enqueue.commit_read(hub.pull(number).current.commit)
        hub.work()

    assert forge.gate_in(pipeline) == {"error": "failed", "waiting": "pending"}[verdict]
    assert len(forge.gate_history(forge.head(number))) == history
    assert failed_jobs() == []


def test_allowed_failures_manual_jobs_and_earlier_tries_do_not_count(hub, forge):
    number, pipeline = open_tested(hub, result="failed")
    forge.set_job(pipeline, "tests", "success")
    forge.set_job(pipeline, "audit", "failed", allow_failure=True)
    forge.set_job(pipeline, "release", "manual")
    hub.sync()
    assert hub.pull(number).suite == "green"

    forge.set_job(forge.trigger_child(pipeline, "browser"), "checkout", "failed")
    hub.sync()
    assert hub.pull(number).suite == "red"


@pytest.mark.parametrize("too_large", [False, True])
def test_a_file_that_gitlab_withholds_leaves_no_fingerprint(hub, forge, too_large):
    forge.collapse_diff("cart.py", too_large=too_large)
    number = forge.open_agent_pull(files={"cart.py": "x\n", "tax.py": "y\n"})
    hub.sync()

    assert (hub.pull(number).current.is_read, hub.pull(number).current.fingerprint) == (True, "")


def test_either_kind_of_secret_is_accepted_and_no_other(hub, forge):
    connection = hub.repository().connection
    secret = connection.webhook_secret
    documented = "whsec_" + base64.b64encode(hashlib.sha256(secret.encode()).digest()).decode()
    answers = []
    for each in (secret, documented, "other", signing_token("other"), ""):
        forge.open_issue("Discount", "")
        headers, body = forge.take_webhooks(each)[-1]
        reply = Client().post(f"/hooks/{connection.pk}/", body, "application/json", headers=headers)
        answers.append(reply.status_code)

    assert answers == [202, 202, 401, 401, 401]


@pytest.mark.slow
def test_every_recorded_webhook_is_processed(hub, forge, shared_dir):
    forge.open_agent_pull()
    secret = hub.repository().connection.webhook_secret
    files = sorted((shared_dir / "data/payloads/gitlab/webhooks").glob("*.json"))
    for file in files:
        payload = json.loads(file.read_bytes())
        ours = {**payload, "project": {**payload["project"], "id": forge.repository_id}}
        for body in (file.read_bytes(), json.dumps(ours)):
            hub.deliver([({"X-Gitlab-Token": secret}, body)])
        hub.work()

    assert Delivery.objects.count() == 2 * len(files) > 0
    assert failed_jobs() == []
    assert hub.pull(1).is_open


def test_connecting_warns_until_pipelines_must_succeed(forge, admin, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(forge.token))
    call_command("connect", "gitlab", forge.path, "--url", forge.web_url, "--token-stdin")
    repository = Repository.objects.get()
    page = f"/settings/repositories/{repository.pk}/"
    assert {
        permission_check.answer for permission_check in setup_check_of(repository).permission_checks
    } == {"yes"}
    assert "Pipelines must succeed" in capsys.readouterr().err
    assert "GitLab ignores the status" in admin.client.get(page).text

    forge_setup.require_gate(repository=repository, admin_token="", actor=admin.user)

    assert "GitLab ignores the status" not in admin.client.get(page).text
    assert not forge.merge(forge.open_agent_pull())


def test_another_tools_pipeline_does_not_hide_a_failing_suite_from_us(hub, forge):
    forge.without_ci()
    number, _ = open_tested(hub, "merge_request", "failed")
    status = {"state": "success", "name": "licences", "ref": hub.pull(number).branch}
    address = f"{forge.web_url}/api/v4/projects/{forge.repository_id}/statuses/{forge.head(number)}"
    httpx.post(address, json=status, headers={"PRIVATE-TOKEN": forge.token}).raise_for_status()
    assert forge.head_pipeline(number).source == "external"

    hub.sync()

    assert hub.pull(number).suite == "red"


def test_the_roll_out_page_warns_of_a_project_that_cannot_be_gated(hub, forge, admin):
    forge.without_ci()
    forge.open_agent_pull()
    hub.poll()

    page = admin.get("/settings/rollout/").text

    assert "no pipeline for this commit" in page
    assert "Pipelines must succeed" in page

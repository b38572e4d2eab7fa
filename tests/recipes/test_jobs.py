"""A recipe's environments, from the runner's routes to the pull's page."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from html import unescape
from urllib.parse import parse_qs, urlencode, urlsplit

import jwt
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.models import ArchivePart, EnvironmentJob, RecipeSecret, Scope, Visit
from reviewhub.recipes.actions import jobs, runners
from reviewhub.recipes.domain.unenforced import ON_EVERY_ENGINE
from reviewhub.recipes.queries import archives
from reviewhub.recipes.queries import jobs as queries
from tests.forges.archives import files_in
from tests.recipes.scripted_runner import SERVICE, ScriptedRunner, give_recipe, tick

NAME = "this change"
SECRET = "sample-secret-value"


@pytest.fixture
def number(hub):
    secret = RecipeSecret(repository=hub.repository(), name="KEY")
    secret.value = SECRET
    secret.save()
    give_recipe(hub, **SERVICE, note="Sign in as <sample>")
    files = {"src/auth/limit.py": "LIMIT = 3\n"}
    opened = hub.forge.open_agent_pull(title="Odd title", branch="odd-branch", files=files)
    hub.sync()
    return opened


@pytest.fixture
def runner(hub):
    return ScriptedRunner(hub)


def ticket_in(reply, job):
    address = urlsplit(unescape(re.search(r'url=([^"]+)"', reply.text)[1]))
    assert address.netloc == f"{job['label']}.localhost:9"
    return jwt.decode(
        parse_qs(address.query)["ticket"][0],
        job["admission_key"],
        ["HS256"],
        options={"verify_exp": False},
    )


def probe(ticket):
    """Returns what sends the probe's reports."""
    token = ticket["page"].partition("#reviewhub=")[2]

    def post(route, **fields):
        return Client().post(route, urlencode(fields), "text/plain")

    return partial(post, "/probe/report", key=post("/probe/key", token=token).json()["key"])


@pytest.mark.postgres
def test_a_pull_is_built_opened_rebuilt_on_a_push_and_removed_at_its_end(
    hub, forge, number, runner, reviewer
):
    assert runner.settle() == [forge.head(number)]
    (first,) = runner.jobs
    assert first["secrets"] == {"KEY": SECRET}
    assert "odd" not in str(first).lower()
    assert files_in(runner.source(first).getvalue())["src/auth/limit.py"] == b"LIMIT = 3\n"
    assert hub.pull(number).stage == "environment"

    runner.finish()
    assert "Sign in as &lt;sample&gt;" in reviewer.page(number)
    ticket = ticket_in(reviewer.visit(number, NAME), first)
    hub.wait(seconds=10)
    probe(ticket)(seconds=5, clicks=1)
    assert (Visit.objects.get().grade, Visit.objects.get().counts) == ("interacted", True)

    pushed = forge.push(number)
    hub.sync()
    assert runner.settle() == [pushed]
    (second,) = runner.jobs
    assert second["label"] != first["label"]
    assert second["cache_scope"] == first["cache_scope"]
    assert runner.source(first).status_code == 404

    forge.close(number)
    hub.sync()
    assert runner.settle() == []
    assert not EnvironmentJob.objects.exists()
    assert not ArchivePart.objects.exists()
    assert hub.repository().environments.get().state == "gone"


def test_a_heartbeat_without_news_writes_nothing(number, runner):
    runner.finish()

    with CaptureQueriesContext(connection) as made:
        runner.beat()

    assert [query["sql"].split()[0] for query in made] == ["SELECT"] * 5


def test_the_queue_does_not_call_stopped_what_never_started(hub, number, reviewer):
    queue = reviewer.get("/").text
    assert ("On demand" in queue, "Stopped" in queue) == (True, False)

    give_recipe(hub, kind="shell", image="localhost/sample")
    queue = reviewer.get("/").text
    assert (">Local<" in queue, "No environment" in queue) == (True, False)


def test_a_local_run_is_refused_until_a_start_has_failed(hub, number, reviewer):
    assert reviewer.run_locally(number).status_code == 422
    assert hub.pull(number).stage == "ready"

    reviewer.post(number, "start-recipe")
    hub.work()

    assert "No runner was alive" in reviewer.page(number)
    assert reviewer.run_locally(number).status_code == 302


def test_a_failed_build_shows_its_masked_log_to_reviewer_and_agent_and_can_be_retried(
    hub, forge, number, runner, reviewer
):
    runner.finish("failed", log=f"\x1b[31mno <module>\x1b[0m for {SECRET}\0")

    assert runner.settle() == []
    assert "no &lt;module&gt; for ***" in reviewer.page(number)
    token = add_token(name="Agent", scope=Scope.AGENT, repository=None)
    read = Client(headers={"Authorization": f"Bearer {token}"}).get(
        "/api/v1/pull", {"repository": forge.path, "number": number}
    )
    assert read.json()["failed_build"]["untrusted_log"].startswith("no <module> for ***")

    reviewer.post(number, "start-recipe")
    assert runner.settle() == [forge.head(number)]


def test_an_idle_one_outlasts_the_visit_and_then_stays_stopped(hub, number, runner, reviewer):
    runner.finish(idle_seconds=10**6)
    reviewer.visit(number, NAME, stay=30)
    hub.wait(hours=1)
    assert runner.settle()

    reviewer.report(number, severity="note")
    reviewer.request_changes(number)
    reviewer.sign_off(number)

    assert runner.settle() == runner.settle() == []
    assert f"Start {NAME}" in reviewer.page(number)


@pytest.mark.postgres
def test_a_silent_runners_job_goes_elsewhere_but_not_after_the_servers_own_outage(
    hub, forge, number, runner
):
    runner.finish()
    (job,) = runner.jobs
    other = ScriptedRunner(hub, "second")

    hub.wait(hours=1)
    assert other.settle() == []
    assert other.source(job).status_code == 404
    runner.settle()
    assert runner.jobs == [job]

    for seconds in (31, 16):
        hub.wait(seconds=seconds)
        other.settle()
    assert other.settle() == [forge.head(number)]
    assert runner.settle() == []


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_runners_and_workers_at_once_share_no_job_and_overfill_no_runner(hub, forge, number):
    for _ in range(6):
        forge.open_agent_pull()
    hub.sync()
    three = [ScriptedRunner(hub, name) for name in ("first", "second", "third")]

    def build(runner):
        try:
            runner.finish()
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(build, three))

    given = [runner.settle() for runner in three]
    assert [len(commits) for commits in given] == [2, 2, 2]
    assert len({sha for commits in given for sha in commits}) == 6


def test_runners_that_share_a_token_cannot_read_each_others_jobs(hub, number, runner):
    runner.finish()
    (job,) = runner.jobs
    other = ScriptedRunner(hub, "second")
    other.client = runner.client

    assert other.settle() == []
    assert (other.source(job).status_code, runner.source(job).status_code) == (404, 200)


def test_a_runner_is_told_to_keep_a_pulls_images_until_it_closes(hub, forge, number, runner):
    runner.settle()
    pull_id = runner.jobs[0]["pull_id"]
    runner.finish()
    runner.finish("failed")
    assert EnvironmentJob.objects.get().failure == "It started, and then stopped by itself."
    runner.facts["cached_pulls"] = [pull_id]
    assert runner.beat().json()["open_pulls"] == [pull_id]

    forge.close(number)
    hub.sync()

    assert runner.beat().json()["open_pulls"] == []


def test_a_token_gets_only_the_repositories_that_it_reaches(hub, forge, number, runner):
    elsewhere = hub.connect(forge.add_repository())
    assert ScriptedRunner(hub, "second", repository=elsewhere).settle() == []
    assert runner.settle()
    (job,) = runner.jobs

    type(elsewhere).objects.update(is_restricted=True)

    assert runner.source(job).status_code == 404
    assert runner.settle() == []


def test_each_commit_of_a_fork_waits_for_a_lead_and_gets_no_secret_or_shared_cache(
    hub, forge, number, runner, reviewer, lead
):
    runner.settle()
    (own,) = runner.jobs
    forge.close(number)
    forked = forge.open_agent_pull()
    forge.repository.items[forked].is_fork = True
    hub.sync()

    assert reviewer.post(forked, "start-recipe").status_code == 422
    assert reviewer.post(forked, "approve-fork").status_code == 403
    assert runner.settle() == []
    assert "Allow this commit" in lead.page(forked)

    lead.post(forked, "approve-fork")
    assert runner.settle() == [forge.head(forked)]
    assert runner.jobs[0]["secrets"] == {}
    assert runner.jobs[0]["cache_scope"] != own["cache_scope"]

    forge.push(forked)
    hub.sync()
    assert runner.settle() == []


def test_before_opens_the_merge_base_at_the_same_page_and_only_probed_time_counts(
    hub, forge, number, runner, reviewer
):
    base = forge.repository.items[number].merge_base.sha
    forge.add_branch("main", {"later.txt": "Later"})
    runner.finish()
    report = probe(ticket_in(reviewer.visit(number, NAME), runner.jobs[0]))
    report(page="/cart")

    address = reviewer.post(number, "before").url
    assert "opens here when it is ready" in reviewer.get(address).text
    runner.finish()
    before = runner.jobs[1]
    assert (before["sha"], before["probe_url"], before["is_before"]) == (base, "", True)
    assert ticket_in(reviewer.get(address), before)["page"] == "/cart"

    hub.wait(seconds=100)
    reviewer.post(number, "time", away=100)
    visit = Visit.objects.get()
    assert (visit.grade, visit.away_seconds, visit.human_check.seconds) == ("opened", 0, 0)

    hub.wait(seconds=20)
    report(seconds=8, clicks=1)
    for _ in range(5):
        reviewer.post(number, "time", away=4)
    assert Visit.objects.get().human_check.seconds == 8


def test_without_a_working_probe_a_stay_counts_again_after_open(hub, number, runner, reviewer):
    runner.finish()
    reviewer.post(number, "before")
    hub.wait(seconds=1)
    reviewer.visit(number, NAME)
    hub.wait(seconds=100)

    reviewer.post(number, "time", away=60, before="true")
    reviewer.post(number, "time", away=40, before="false")

    assert (Visit.objects.get().grade, Visit.objects.get().away_seconds) == ("stayed", 40)


def test_a_changed_recipe_rebuilds_and_a_shell_recipe_makes_no_environment(
    hub, number, runner, reviewer
):
    runner.finish()

    give_recipe(hub, **SERVICE, port=9000)
    runner.settle()
    assert [job["recipe"]["port"] for job in runner.jobs] == [9000]

    give_recipe(hub, kind="shell", image="localhost/sample")
    assert runner.settle() == []
    assert f"Start {NAME}" not in reviewer.page(number)


def test_a_static_recipe_and_its_trial_need_no_runner(hub, forge, number, admin):
    runners.announce_static_address(address="http://*.localhost:9")
    version = give_recipe(hub, kind="static")
    tip = forge.add_branch("main", {"index.html": "Hello"})
    jobs.start_trial(repository=hub.repository(), version=version, actor=admin.user)
    tick(hub)

    trial = queries.static_job(queries.latest_trial(hub.repository()).label)
    assert trial.sha == tip
    assert files_in(b"".join(archives.content(trial.archive)))["index.html"] == b"Hello"
    assert hub.pull(number).environment == "ready"


def test_files_that_the_forge_refuses_fail_the_start(hub, forge, number, runner, reviewer):
    forge.fail_next("GET", "/archive/", 403)

    assert runner.settle() == []
    assert "Its files could not be read" in reviewer.page(number)


def test_a_limit_on_archives_holds_back_no_status(hub, forge, number, runner):
    forge.fail_next("GET", "/archive/", 429)

    assert runner.settle() == []
    assert hub.repository().connection.limited_until is None
    hub.wait(seconds=2)
    assert runner.settle() == [forge.head(number)]


def test_doctor_names_all_that_is_unenforced_and_advises_only_where_it_can_be_mended(
    hub, number, runner, admin
):
    def doctor(*unenforced):
        runner.facts["unenforced"] = unenforced
        runner.beat()
        printed = io.StringIO()
        with suppress(CommandError):
            call_command("doctor", stdout=printed)
        health = unescape(admin.get("/settings/health/").text)
        assert all(each in printed.getvalue() and each in health for each in unenforced)
        return printed.getvalue()

    assert "advice  Runner" not in doctor(*ON_EVERY_ENGINE)
    assert "advice  Runner first: No memory limit.\n" in doctor(
        *ON_EVERY_ENGINE, "No memory limit."
    )


def test_health_and_doctor_name_a_refused_runner_and_the_recipe_left_without(
    hub, number, admin, settings
):
    settings.BASE_URL = "https://hub.example.com"
    refused = ScriptedRunner(hub, address="https://*.previews.example.com").beat()
    printed = io.StringIO()
    with pytest.raises(CommandError):
        call_command("doctor", stdout=printed)

    assert refused.status_code == 422
    for text in (printed.getvalue(), admin.get("/settings/health/").text):
        assert "shares the domain example.com" in text
        assert "needs a runner, and none is alive" in text
        assert "Podman 5" in text

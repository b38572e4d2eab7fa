from datetime import timedelta

import pytest

from reviewhub.config import clock
from reviewhub.core.queries.repositories import connected
from reviewhub.models import AuditEntry, Connection, Mode, PastPull, Pull, Repository
from reviewhub.policy.queries.merged import CHANGE
from reviewhub.rollout.queries import summary
from tests.forges.loopback import LoopbackServer, json_response
from tests.stories.hub import NEW_FLOW

PAGE = "/settings/rollout/"


def add(admin, forge, pasted="", **fields):
    form = {"kind": forge.kind, "web_url": forge.web_url, "token": forge.token, "pasted": pasted}
    return admin.client.post(f"{PAGE}add/", form | fields, follow=True)


def change_modes(admin, mode, *repositories, **fields):
    form = {"mode": mode, "repositories": [each.pk for each in repositories], **fields}
    return admin.client.post(f"{PAGE}modes/", form, follow=True)


def line_of(repository):
    return summary(connected().filter(pk=repository.pk)).lines[0]


def merged(forge, number, days_ago=1):
    forge.merge(number)
    forge.repository.items[number].ended_at = clock.now() - timedelta(days=days_ago)


@pytest.mark.slow
def test_forty_are_added_to_observe_and_a_failure_stops_none(hub, forge, admin):
    paths = [forge.add_repository(f"part-{n}").path for n in range(40)]
    pasted = (
        f"# ours\n- {forge.web_url}/{paths[0]}.git\n1. [two]({forge.web_url}/{paths[1]})\n"
        f"{paths[2]}\tCI/CD tools\nacme/missing, {forge.path}; {paths[0]}\n" + " ".join(paths[3:])
    )

    page = add(admin, forge, pasted).text

    assert "Added 40 repositories" in page
    assert "1 could not be added" in page
    assert "acme/missing was not found" in page
    assert set(Repository.objects.filter(mode="observe").values_list("path", flat=True)) == {*paths}
    assert hub.repository().mode == Mode.ENFORCE


def test_a_list_takes_its_token_to_one_forge_only(hub, forge, github, admin):
    other = forge.add_repository()
    pasted = f"{forge.web_url}/{other.path}\n{github.web_url}/{github.path}"

    page = add(admin, forge, pasted, web_url="").text

    assert "Added 1 repository" in page
    assert "1 could not be added" in page
    assert github.requests == []


@pytest.mark.parametrize(
    ("kind", "owner", "route", "key"),
    [
        ("github", "acme", "/api/v3/orgs/acme/repos", "full_name"),
        ("github", "@acme", "/api/v3/user/repos", "full_name"),
        ("gitea", "acme", "/api/v1/orgs/acme/repos", "full_name"),
        ("gitlab", "acme/web", "/api/v4/groups/acme/web/projects", "path_with_namespace"),
    ],
)
def test_an_owners_repositories_are_listed_over_pages(admin, forge, kind, owner, route, key):
    name = owner.lstrip("@")

    def answer(request):
        if request.path != route:
            return json_response({"message": "Not Found"}, 404)
        if request.query.get("page") == "2":
            return json_response([{key: f"{name}/two"}, {key: f"{name}/old", "archived": True}])
        link = {"Link": f'<{server.url}{route}?page=2>; rel="next"'}
        return json_response([{key: f"{name}/one"}, {key: "others/thing"}], headers=link)

    server = LoopbackServer(answer)
    page = add(admin, forge, kind=kind, web_url=server.url, owner=owner).text
    server.stop()

    assert f"\n{name}/one\n{name}/two</textarea>" in page


def test_the_past_gives_estimates_and_stays_out_of_the_queue(hub, github, admin):
    merged(github, github.open_agent_pull(title="Gift cards", files=NEW_FLOW))
    merged(github, github.open_agent_pull())
    merged(github, github.open_agent_pull(files={"docs/cart.md": "A line\n"}))
    merged(github, github.open_pull())
    merged(github, github.open_agent_pull(), days_ago=91)
    github.close(github.open_agent_pull())
    hub.wait(seconds=2)

    add(admin, github, github.path)
    for _ in range(3):
        hub.work()
        hub.wait(seconds=1)

    repository = hub.repository(github)
    line = line_of(repository)
    in_90_days = {load.tier: load.checks * 90 / 7 for load in line.loads}
    assert in_90_days == pytest.approx({"high": 1, "medium": 1, "low": 0.1})
    assert "4 of 4" in admin.get(PAGE).text
    assert not Pull.objects.exists()
    assert {method for method, path in github.requests if "graphql" not in path} == {"GET"}
    past = (CHANGE.validate_python(each.change) for each in PastPull.objects.all())
    changes = {change.title: change for change in past}
    assert {file.path for file in changes["Gift cards"].files} == set(NEW_FLOW)


def test_reading_the_past_waits_while_half_the_quota_is_spent(hub, github, admin):
    merged(github, github.open_agent_pull())
    repository = hub.connect(github, Mode.OBSERVE)
    resets_at = clock.now() + timedelta(minutes=30)
    Connection.objects.update(quota_limit=5000, quota_remaining=2000, quota_resets_at=resets_at)

    admin.client.post(f"{PAGE}{repository.pk}/read/")
    hub.work()
    assert line_of(repository).progress.read == 0

    hub.wait(minutes=31)
    hub.work()
    assert line_of(repository).progress.read == 1


def test_enforcing_is_confirmed_with_what_could_not_pass(hub, forge, admin):
    other = forge.add_repository()
    number = other.open_agent_pull()
    repository = hub.connect(other, Mode.OBSERVE)

    page = change_modes(admin, "enforce", repository).text
    assert "needs an independent reviewer, and only 1 person" in page
    assert "no environment has been seen" in page
    assert line_of(repository).held == 1
    assert hub.repository(other).mode == Mode.OBSERVE

    change_modes(admin, "enforce", repository, confirmed="on")
    hub.work()
    assert other.gate(other.head(number)).state == "pending"
    assert AuditEntry.objects.get(event="repository.changed").actor == admin.user
    assert "merges will hang" in change_modes(admin, "observe", repository).text


def test_a_repository_whose_token_cannot_post_stays_observed(hub, forge, admin):
    repository = hub.connect(forge.add_repository(), Mode.OBSERVE)
    forge.fail_next("POST", "/statuses/", status=403)

    page = change_modes(admin, "enforce", repository, confirmed="on").text

    assert "is still observed" in page
    assert "The token cannot" in admin.get(PAGE).text
    assert Repository.objects.get(pk=repository.pk).mode == Mode.OBSERVE


def test_a_pause_opens_the_gate_until_it_expires_even_if_made_longer(hub, admin, reviewer):
    number = hub.ready_pull()

    admin.client.post(f"{PAGE}pause/", {"reason": "Outage", "minutes": 30})
    admin.client.post(f"{PAGE}pause/", {"reason": "<b>Outage</b>", "minutes": 60})
    hub.wait(minutes=45)
    assert hub.status(number) == "success"
    assert "&lt;b&gt;Outage" in reviewer.get("/reports/").text

    hub.wait(minutes=16)
    assert hub.status(number) == "pending"
    assert "The gate is paused" not in reviewer.get("/reports/").text
    assert AuditEntry.objects.filter(event="gate.resumed").count() == 1


def test_a_pause_can_be_ended_early(hub, admin):
    number = hub.ready_pull()
    admin.client.post(f"{PAGE}pause/", {"reason": "Outage", "minutes": 60})
    assert hub.status(number) == "success"

    admin.client.post(f"{PAGE}pause/end/")

    assert hub.status(number) == "pending"
    assert AuditEntry.objects.get(event="gate.resumed").actor == admin.user


@pytest.mark.parametrize(("reason", "minutes"), [(" ", 30), ("Outage", 24 * 60 + 1)])
def test_a_pause_needs_a_reason_and_lasts_a_day_at_most(hub, admin, reason, minutes):
    number = hub.ready_pull()

    reply = admin.client.post(f"{PAGE}pause/", {"reason": reason, "minutes": minutes})

    assert reply.status_code == 422
    assert hub.status(number) == "pending"


def test_real_gitea_lists_a_users_repositories_and_gives_its_past(hub, gitea, admin):
    gitea.merge(gitea.open_agent_pull(), delete_branch=True)

    assert gitea.path in add(admin, gitea, owner=gitea.path.split("/")[0]).text
    add(admin, gitea, gitea.path)
    for _ in range(3):
        hub.work()
        hub.wait(seconds=1)

    assert line_of(hub.repository(gitea)).checks == pytest.approx(7 / 90)


def test_a_gitlab_project_is_added_estimated_and_enforced(hub, gitlab, admin):
    merged(gitlab, gitlab.open_agent_pull())

    add(admin, gitlab, f"{gitlab.web_url}/{gitlab.path}/-/merge_requests")
    for _ in range(3):
        hub.work()
        hub.wait(seconds=1)
    change_modes(admin, "enforce", hub.repository(gitlab), confirmed="on")

    assert line_of(hub.repository(gitlab)).checks == pytest.approx(7 / 90)
    assert hub.repository(gitlab).mode == Mode.ENFORCE

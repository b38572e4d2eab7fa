"""An admin keeps a repository's recipe, through the real routes."""

import html
import re

import pytest

from reviewhub.models import AuditEntry, EnvironmentJob, RecipeSecret, RecipeVersion
from reviewhub.recipes.actions.proposals import ask_for_proposals
from reviewhub.recipes.domain.recipe import Recipe
from reviewhub.recipes.queries.jobs import latest_trial
from reviewhub.recipes.queries.recipes import current_recipe, proposals
from reviewhub.runner import tunnel
from tests.recipes.scripted_runner import ScriptedRunner

SERVICE = {"kind": "service", "image": "busybox", "command": "httpd -f", "port": "80"}
SECRET = "sample-secret-value"


@pytest.fixture
def send(hub, admin):
    def post(action="", **fields):
        address = f"/settings/repositories/{hub.repository().pk}/recipe/{action}"
        fields.setdefault("based_on", RecipeVersion.objects.count())
        return admin.client.post(address, fields, follow=True)

    return post


def test_a_recipe_is_versioned_switched_off_and_restored(hub, admin, send):
    send(**SERVICE, folder="/of/another/kind", variables='# Sample\r\nexport MODE="a b"\r\n')
    first = Recipe(**SERVICE, variables={"MODE": "a b"})
    assert current_recipe(hub.repository()).recipe == first

    send(kind="static", folder="site")
    send("switch/", to="off")
    assert current_recipe(hub.repository()) is None

    assert (
        "httpd -f"
        in admin.get(f"/settings/repositories/{hub.repository().pk}/recipe/versions/1/").text
    )
    send("versions/1/")
    assert current_recipe(hub.repository()) is None
    send("switch/", to="on")

    assert current_recipe(hub.repository()).recipe == first
    assert AuditEntry.objects.filter(event="recipe.changed", actor=admin.user).count() == 5


def test_a_stale_form_replaces_nothing_until_it_is_sent_again(hub, send):
    send(**SERVICE)

    reply = send(kind="static", folder="typed-folder", based_on=0)

    assert reply.status_code == 422
    assert "typed-folder" in reply.text
    assert 'name="based_on" value="1"' in reply.text
    assert current_recipe(hub.repository()).recipe.kind == "service"


def test_each_wrong_field_is_named_and_nothing_is_saved(send):
    cases = [
        ({"kind": "static", "folder": "site/../.."}, "outside the checkout"),
        ({"kind": "static", "folder": ".git"}, "never served"),
        ({"kind": "static", "build": "make"}, "needs an image"),
        (SERVICE | {"image": "--privileged"}, "not an image's name"),
        (SERVICE | {"dockerfile": "Dockerfile"}, "either an image or a Dockerfile"),
        (SERVICE | {"port": str(tunnel.PROXY_PORT)}, "uses this port itself"),
        ({"kind": "static", "image": "node", "install": "npm ci"}, "that makes the pages"),
        ({"kind": "shell", "dockerfile": "Dockerfile", "install": "npm ci"}, "in the Dockerfile"),
        (SERVICE | {"port": "0"}, "from 1 to 65,535"),
        (SERVICE | {"variables": "1A=b"}, "not a variable's name"),
        (SERVICE | {"variables": "A=b\nC"}, "Line 2 has no ="),
        ({"kind": "shell", "dockerfile": "/srv/Dockerfile"}, "outside the checkout"),
        ({"kind": "compose", "compose": "services: {a: {pid: host}}"}, "“pid” is not allowed"),
        ({"kind": "compose", "compose": "services: {a: {build: .}}"}, "reviewers open: a."),
    ]
    for fields, cause in cases:
        reply = send(**fields)
        assert reply.status_code == 422
        assert cause in html.unescape(reply.text)
    assert not RecipeVersion.objects.exists()


def test_a_secret_is_stored_encrypted_and_never_shown(hub, send):
    send(**SERVICE)

    pages = [send("secrets/", name=name, value=SECRET).text for name in ("API_KEY", "not a name")]

    assert current_recipe(hub.repository()).secrets == {"API_KEY": SECRET}
    stored = [list(table.objects.values()) for table in (AuditEntry, RecipeSecret, RecipeVersion)]
    assert SECRET not in str([pages, stored])

    send("secrets/remove/", name="API_KEY")
    assert current_recipe(hub.repository()).secrets == {}


def test_a_compose_file_can_require_a_secret_of_several_lines(hub, send):
    compose = "services: {web: {build: ., environment: ['KEY=${KEY:?}']}}"
    assert "KEY is required" in send(kind="compose", compose=compose, service="web").text

    send("secrets/", name="KEY", value="first\r\nsecond")
    send(kind="compose", compose=compose, service="web")

    assert current_recipe(hub.repository()).secrets == {"KEY": "first\nsecond"}


def test_set_up_proposes_a_recipe_and_one_press_saves_and_tries_it(hub, forge, admin, send):
    forge.add_branch("main", {"index.html": "<h1>Sample</h1>"})
    send("proposals/")
    assert "Reading main" in admin.get("/setup/previews/").text
    hub.work()

    shown = re.search(r'name="recipe" value="(.*?)"', admin.get("/setup/previews/").text)[1]
    reply = send("proposals/use/?in_setup", recipe=html.unescape(shown))

    assert reply.redirect_chain == [("/setup/previews/", 302)]
    assert current_recipe(hub.repository()).recipe == Recipe(kind="static")
    assert latest_trial(hub.repository()).recipe_version.number == 1


def test_a_trial_shows_its_log_and_then_opens(hub, admin, send):
    runner = ScriptedRunner(hub)
    runner.beat()
    trial = f"/settings/repositories/{hub.repository().pk}/recipe/trial/"
    send(**SERVICE, **{"try": ""})

    runner.finish("building", log="Step <1>")
    page = admin.get(trial).text
    assert "Step &lt;1&gt;" in page
    assert "hx-get" in page
    assert "not running" in send("trial/open/").text

    runner.finish()
    assert ">Open<" in admin.get(trial).text
    assert f"url=http://{runner.jobs[0]['label']}.localhost:9/" in send("trial/open/").text


def test_a_trial_that_waited_for_room_does_not_say_that_there_is_no_runner(hub, admin, send):
    runner = ScriptedRunner(hub, capacity=1)
    hub.ready_pull()
    send(**SERVICE)
    hub.work()
    runner.settle()
    EnvironmentJob.objects.update(is_requested=True)
    send("trial/")

    hub.wait(minutes=10)
    runner.settle()

    page = admin.get(f"/settings/repositories/{hub.repository().pk}/recipe/trial/").text
    assert "No runner had room" in page


def test_set_up_offers_the_host_that_it_found(hub, admin):
    assert "Use this host" not in admin.get("/setup/previews/").text

    hub.ready_pull()

    assert "Use this host" in admin.get("/setup/previews/").text


@pytest.mark.parametrize(
    "kind", ["github", "gitlab", pytest.param("gitea", marks=pytest.mark.slow)]
)
def test_every_forge_is_read_for_proposals(new_hub, request, kind):
    forge = request.getfixturevalue(kind)
    forge.add_branch("main", {"Dockerfile": "FROM sample\nEXPOSE 81\n", "docs/index.html": "<p>"})
    repository = new_hub.connect(forge)

    ask_for_proposals(repository=repository)
    new_hub.work()

    found = [each.source for each in proposals(repository).proposed]
    assert found == ["Dockerfile", "docs/index.html"]

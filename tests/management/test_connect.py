import json

import pytest
from django.core.management import CommandError

from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.jobs.addresses import RepositoryAddress, read_address
from reviewhub.models import Connection, Pull, Repository, Team
from tests.forges.loopback import json_response


@pytest.fixture
def connect(run, forge):
    def connect(*options, path=forge.path, url=forge.web_url, token=forge.token):
        arguments = ["gitea", path, "--url", url, *options, *(["--token-stdin"] if token else [])]
        return run("connect", *arguments, stdin=f"{token}\n")

    return connect


def test_connecting_reads_the_open_pulls_and_gates_them(connect, forge):
    number = forge.open_agent_pull()

    printed = connect()

    assert forge.gate(forge.head(number)).state == "pending"
    assert "1 open pull." in printed
    assert "reviewhub/human-check" in printed
    assert Connection.objects.get().webhook_secret in printed
    assert forge.token not in printed


def test_connecting_again_keeps_the_webhook(connect, forge):
    first = json.loads(connect("--json"))
    again = json.loads(connect("--json", path=f"{forge.web_url}/{forge.path}.git", url=""))

    assert set(first) == {"webhook_url", "webhook_secret"}
    assert again == first
    assert Repository.objects.count() == 1


@pytest.mark.slow
def test_connecting_again_changes_only_what_is_given(connect, forge):
    def stored():
        repository = Repository.objects.get()
        teams = [team.name for team in repository.teams.all()]
        return repository.mode, repository.connection.token, teams

    number, first = forge.open_agent_pull(), forge.token
    Team.objects.create(name="Payments")
    connect("--observe", "--visible-to", "payments")

    for again in ({}, {"token": ""}):
        connect(**again)
        assert stored() == ("observe", first, ["Payments"])
    connect("--observe", token="")
    assert stored() == ("observe", first, ["Payments"])
    forge.fake.state.token = "second-token"
    connect(token="second-token")
    assert stored() == ("observe", "second-token", ["Payments"])
    assert {method for method, _ in forge.requests} == {"GET"}

    connect("--enforce", token="")
    connect(token="")
    assert stored() == ("enforce", "second-token", ["Payments"])
    forge.fake.state.token = first
    assert forge.gate(forge.head(number)).state == "pending"


@pytest.mark.parametrize(
    ("options", "seen_by"),
    [
        ([], {"admin"}),
        (["--visible-to", "admins"], {"admin"}),
        (["--visible-to", "Payments"], {"admin", "member"}),
        (["--visible-to", "everyone"], {"admin", "member", "other"}),
    ],
)
@pytest.mark.slow
def test_a_private_repository_is_seen_by_those_named(connect, forge, new_hub, options, seen_by):
    forge.open_agent_pull(title="Raise the limit")
    users = [new_hub.add_user(*who) for who in (("admin", "admin"), ("member",), ("other", "lead"))]
    Team.objects.create(name="Payments").members.add(users[1])

    connect(*options)

    queues = {user.username: new_hub.client(user).get("/").text for user in users}
    assert {name for name, queue in queues.items() if "Raise the limit" in queue} == seen_by


@pytest.mark.parametrize("names", [["Absent"], [""], ["everyone", "Payments"], ["admins"]])
def test_an_unclear_audience_connects_nothing(connect, names):
    Team.objects.bulk_create([Team(name="Payments"), Team(name="Admins")])

    with pytest.raises(CommandError, match=r"team is named|cannot be combined"):
        connect(*(f"--visible-to={name}" for name in names))
    assert not Repository.objects.exists()


def test_observing_writes_nothing_to_the_forge(connect, forge):
    forge.open_agent_pull()
    connect("--observe")
    assert Pull.objects.count() == 1
    assert {method for method, _ in forge.requests} == {"GET"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"token": "sample-secret"}, "refused the token"),
        ({"token": ""}, "needs a token"),
        ({"path": "acme/absent"}, "acme/absent was not found"),
        ({"path": "shop"}, "OWNER/NAME"),
        ({"path": "me:sample-secret@127.0.0.1/acme/shop"}, "OWNER/NAME"),
        ({"path": "http://me:sample-secret@127.0.0.1/acme/shop"}, "holds credentials"),
        ({"url": "http://me:sample-secret@127.0.0.1"}, "holds credentials"),
        ({"url": "ftp://127.0.0.1"}, "http:// or https://"),
        ({"url": "http://127.0.0.1:port"}, "http:// or https://"),
        ({"url": ""}, "Give the URL"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(connect, given, cause):
    with pytest.raises(Refused, match=cause) as refusal:
        connect(**given)
    assert "sample-secret" not in str(refusal.value)
    assert not Connection.objects.exists()


def test_a_token_that_cannot_post_may_only_observe(connect, forge):
    answer = forge.fake.layer._repository

    def read_only(request, repository):
        shape = json.loads(answer(request, repository).body)
        return json_response({**shape, "permissions": {"push": False}})

    forge.fake.layer._routes.insert(0, ("GET", "", read_only))

    with pytest.raises(Refused, match="cannot post statuses"):
        connect()
    connect("--observe")
    assert Repository.objects.get().mode == "observe"


def test_a_new_token_must_serve_every_repository_that_shares_it(connect, forge):
    other = forge.add_repository()
    connect()
    connect(path=other.path)
    forge.fake.state.token = "second-token"
    forge.fail_next("GET", f"/repositories/{other.repository_id}", status=403)

    with pytest.raises(Refused, match=other.path):
        connect(token="second-token")
    assert Connection.objects.get().token == forge.token

    connect(token="second-token")
    assert Connection.objects.get().token == "second-token"


def test_a_failure_after_connecting_is_reported_and_the_repository_kept(connect, forge):
    # The permission checks of reading and of commenting, then the first poll.
    forge.fail_next("GET", "/pulls", status=503, times=3)
    with pytest.raises(CommandError, match=r"Connected, but .*HTTP 503"):
        connect()
    assert Repository.objects.get().jobs.exists()


@pytest.mark.parametrize(
    ("path", "url", "web_url"),
    [
        ("acme/shop", "HTTPS://Git.Example.com:443/", "https://git.example.com"),
        ("/acme/shop/", "https://git.example.com/api/v1/", "https://git.example.com"),
        ("acme/shop.git", "https://git.example.com/acme/shop", "https://git.example.com"),
        ("git@git.example.com:acme/shop.git", "https://git.example.com", "https://git.example.com"),
        ("https://git.example.com/acme/shop/pulls/3/files", "", "https://git.example.com"),
        ("https://example.com/Git/acme/shop.git", "", "https://example.com/Git"),
        ("https://example.com/git/acme/shop", "https://example.com/git", "https://example.com/git"),
    ],
)
def test_pasted_addresses_are_understood(path, url, web_url):
    assert read_address(ForgeKind.GITEA, path=path, web_url=url) == RepositoryAddress(
        web_url, "acme/shop"
    )


def test_the_public_forges_need_no_url():
    assert read_address(ForgeKind.GITHUB, path="a/b", web_url="").web_url == "https://github.com"
    assert read_address(ForgeKind.GITLAB, path="a/b/c", web_url="").web_url == "https://gitlab.com"

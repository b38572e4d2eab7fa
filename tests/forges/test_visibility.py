"""Only admins see a private repository until one of them says who else may."""

import json

import pytest
from django.test import Client

from reviewhub.accounts.queries.sign_in import digest_of
from reviewhub.models import ApiToken, Repository, Role, Team, User
from reviewhub.models.notifications import ChatChannel, Notice
from reviewhub.server.backups.restoring import restore
from tests.forges.loopback import json_response
from tests.server.backups import files
from tests.stories.hub import NEW_FLOW

TITLE = "Raise the limit"
QUESTION = "Confirm who may see these repositories"


@pytest.fixture
def owner(new_hub):
    return new_hub.client(new_hub.add_user("owner", Role.ADMIN))


@pytest.fixture
def colleague(new_hub):
    return new_hub.client(new_hub.add_user("colleague", Role.LEAD))


def in_settings(forge):
    return "/settings/", {"path": forge.path, "web_url": forge.web_url}


def in_set_up(forge):
    address = f"{forge.web_url}/{forge.path}"
    return "/setup/repository/", {"address": address, "shown_for": forge.web_url, "do": "enforce"}


def in_bulk(forge):
    return "/settings/rollout/add/", {"pasted": forge.path, "web_url": forge.web_url}


def add(hub, owner, way=in_settings, **answer):
    address, fields = way(hub.forge)
    fields |= {"kind": hub.forge.kind, "token": hub.forge.token} | answer
    reply = owner.post(address, fields, follow=True)
    hub.work()
    return reply


def sees(client):
    return TITLE in client.get("/").text


@pytest.mark.parametrize("way", [in_settings, in_set_up, in_bulk])
def test_unanswered_it_is_for_admins_and_health_asks(new_hub, forge, owner, colleague, way):
    forge.open_agent_pull(title=TITLE)

    assert "Say who may" in add(new_hub, owner, way).text

    assert (sees(owner), sees(colleague)) == (True, False)
    assert QUESTION in owner.get("/settings/health/").text

    answer = {"repositories": new_hub.repository().pk, "is_restricted": "off"}
    assert QUESTION not in owner.post("/settings/health/access/", answer, follow=True).text
    assert sees(colleague)


@pytest.mark.parametrize("way", [in_settings, in_set_up, in_bulk])
def test_each_form_takes_the_answer(new_hub, forge, owner, colleague, way):
    forge.open_agent_pull(title=TITLE)
    team, member = Team.objects.create(name="Payments"), new_hub.add_user("member")
    team.members.add(member)

    add(new_hub, owner, way, is_restricted="on", teams=team.pk)

    assert (sees(new_hub.client(member)), sees(colleague)) == (True, False)
    assert QUESTION not in owner.get("/settings/health/").text


@pytest.mark.parametrize("way", [in_settings, in_set_up, in_bulk])
def test_adding_it_again_changes_nothing_unasked(new_hub, forge, owner, colleague, way):
    forge.open_agent_pull(title=TITLE)
    add(new_hub, owner, observe="on", is_restricted="off")

    add(new_hub, owner, way, token="")
    add(new_hub, owner, way)

    repository = new_hub.repository()
    assert (repository.mode, repository.connection.token) == ("observe", forge.token)
    assert sees(colleague)


def test_no_form_answers_for_the_admin(new_hub, owner):
    add(new_hub, owner)
    its_page = f"/settings/repositories/{new_hub.repository().pk}/"

    for address, name, field in (
        ("/settings/", "form", "is_restricted"),
        ("/settings/rollout/add/", "form", "is_restricted"),
        ("/settings/health/", "audience_form", "is_restricted"),
        (its_page, "access_form", "is_restricted"),
        ("/settings/trackers/", "form", "readers"),
    ):
        assert "checked" not in str(owner.get(address).context[name][field])
    assert "Say who may see it." in owner.post(f"{its_page}access/").text
    assert new_hub.repository().is_restricted


@pytest.mark.parametrize(("answer", "notices"), [({}, 0), ({"is_restricted": "off"}, 1)])
def test_a_shared_channel_waits_for_the_answer(new_hub, owner, answer, notices):
    channel = ChatChannel(name="General")
    channel.address = "json://127.0.0.1:9/"
    channel.save()
    add(new_hub, owner, **answer)

    new_hub.ready_pull(files=NEW_FLOW)

    assert Notice.objects.filter(channel=channel).count() == notices


def answer_with(forge, **facts):
    """Changes what the fake Gitea says of its repositories."""
    answer = forge.fake.layer._repository

    def changed(request, repository):
        return json_response(json.loads(answer(request, repository).body) | facts)

    forge.fake.layer._routes.insert(0, ("GET", "", changed))


@pytest.mark.parametrize("visibility", ["limited", "private"])
def test_on_gitea_a_hidden_owner_makes_it_private(new_hub, forge, owner, colleague, visibility):
    answer_with(forge, private=False, owner={"visibility": visibility})
    forge.open_agent_pull(title=TITLE)

    add(new_hub, owner)

    assert (sees(owner), sees(colleague)) == (True, False)


@pytest.mark.parametrize("news", ["poll", "webhook"])
def test_a_public_one_is_open_until_it_turns_private(new_hub, github, owner, colleague, news):
    new_hub.forge, github.repository.is_private = github, False
    number = github.open_agent_pull(title=TITLE)
    add(new_hub, owner)
    assert sees(colleague)
    assert QUESTION not in owner.get("/settings/health/").text

    github.repository.is_private = True
    github.push(number)
    if news == "poll":
        new_hub.sync()
    else:
        new_hub.deliver()
        new_hub.work()

    assert (sees(owner), sees(colleague)) == (True, False)
    assert QUESTION in owner.get("/settings/health/").text


def test_one_from_before_the_question_stays_open_when_found_private(hub, reviewer, admin):
    Repository.objects.update(is_private=None, is_access_confirmed=False)

    hub.ready_pull(title=TITLE)

    assert sees(reviewer.client)
    assert "now seen by everyone" in admin.get("/settings/health/").text


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_an_upgrade_keeps_every_reach_and_health_asks_about_each(client, tmp_path):
    def for_every_repository(text):
        row = json.loads(text)
        row[columns.index("repository_id")] = None
        return json.dumps(row) + "\n"

    kept, member = files.KEPT / "sample-0013.zip", "tables/reviewhub_apitoken.jsonl"
    columns = files.manifest(kept)["tables"]["reviewhub_apitoken"]["columns"]
    released = files.altered(kept, tmp_path / "released.zip", member, for_every_repository)
    stored = files.tables(released)

    restore(released)

    restricted = {row["id"]: bool(row["is_restricted"]) for row in stored["reviewhub_repository"]}
    assert dict(Repository.objects.values_list("pk", "is_restricted")) == restricted
    client.force_login(User.objects.create(username="sample-owner", role=Role.ADMIN))
    asked = client.get("/settings/health/").context
    assert {each.pk for each in asked["unconfirmed_repositories"]} == {
        pk for pk, is_restricted in restricted.items() if not is_restricted
    }
    (token,) = asked["unconfirmed_tokens"]

    ApiToken.objects.filter(pk=token.pk).update(digest=digest_of("sample-secret"))
    Repository.objects.update(is_restricted=True)
    caller = Client(headers={"Authorization": "Bearer sample-secret"})
    assert caller.get("/api/v1/pulls").json()["items"]
    for reach in ("unrestricted", "all"):
        page = client.post(f"/settings/tokens/{token.pk}/confirm/", {"reach": reach}, follow=True)
        assert not caller.get("/api/v1/pulls").json()["items"]
        assert not page.context["unconfirmed_tokens"]

import pytest
from django.core.management import CommandError

from reviewhub.core.actions.errors import Refused
from reviewhub.models import ApiToken, AuditEntry, Repository, User


def add(run, name, *options, password="sample-password\n"):
    return run("user", "add", name, "--role", "lead", "--password-stdin", *options, stdin=password)


def test_an_added_account_can_sign_in(run, client):
    add(run, "sample", "--forge-login", "@Sample-Login", password=" two words\r\n")

    assert client.login(username="sample", password=" two words")
    user = User.objects.get()
    assert (user.role, user.identities.get().login) == ("lead", "sample-login")
    assert AuditEntry.objects.get().event == "user.added"


@pytest.mark.parametrize(
    ("arguments", "password", "cause"),
    [
        (["SAMPLE"], "sample-password", "already exists"),
        (["two words"], "sample-password", "letters, digits"),
        (["n" * 151], "sample-password", "the most is 150"),
        (["other", "--forge-login", "Taken"], "sample-password", "already linked to"),
        (["other", "--email", "nowhere"], "sample-password", "not an email address"),
        (["other"], "1", "too short"),
        (["other"], "password123", "too common"),
        (["other"], "\n", "empty"),
        (["other"], "one\ntwo\n", "one line"),
        (["other"], "\udcff", "UTF-8"),
    ],
)
def test_a_refused_account_leaves_nothing_behind(run, arguments, password, cause):
    add(run, "sample", "--forge-login", "taken")
    with pytest.raises((Refused, CommandError), match=cause):
        add(run, *arguments, password=password)
    assert User.objects.count() == AuditEntry.objects.count() == 1


def test_a_password_given_as_an_argument_is_refused_without_being_repeated(run):
    with pytest.raises(CommandError, match="standard input") as refusal:
        add(run, "sample", "--password", "sample-secret")
    assert "sample-secret" not in str(refusal.value)


def test_a_reset_link_is_printed_alone_and_works(run, client):
    add(run, "sample")

    (link,) = run("user", "reset-password", "sample").split()

    client.post(client.get(link).url, {"password": "another-sample"})
    assert client.login(username="sample", password="another-sample")


def test_a_token_is_printed_alone_and_not_stored(run, hub):
    (secret,) = run("token", "add", "CI", "--scope", "ci", "--repository", hub.forge.path).split()

    token = ApiToken.objects.get()
    assert (token.scope, token.repository) == ("ci", hub.repository())
    assert secret not in str([*ApiToken.objects.values(), *AuditEntry.objects.values()])


@pytest.mark.parametrize(("options", "pulls"), [([], 0), (["--all"], 1)])
def test_a_token_reads_restricted_repositories_if_made_for_all(run, hub, client, options, pulls):
    hub.ready_pull()
    Repository.objects.update(is_restricted=True)

    (secret,) = run("token", "add", "CI", "--scope", "ci", *options).split()

    reply = client.get("/api/v1/pulls", headers={"Authorization": f"Bearer {secret}"})
    assert len(reply.json()["items"]) == pulls


@pytest.mark.parametrize("name", ["acme/absent", ""])
def test_no_token_is_made_for_an_unknown_repository(run, name):
    with pytest.raises(CommandError, match="No connected repository"):
        run("token", "add", "CI", "--scope", "ci", "--repository", name)
    assert not ApiToken.objects.exists()

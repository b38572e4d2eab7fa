"""Testing a token, requiring the status and adding the webhook."""

import pytest

from reviewhub.core.domain.forge_facts import GATE_CONTEXT
from reviewhub.forges.domain import Reachability, reach
from reviewhub.models import Repository, Role
from tests.forges.gitea_server import BOT


@pytest.fixture
def client(new_hub):
    return new_hub.client(new_hub.add_user("admin", Role.ADMIN))


def connect(client, forge, **fields):
    typed = {
        "address": f"{forge.web_url}/{forge.path}",
        "kind": forge.kind,
        "shown_for": forge.web_url,
        "token": forge.token,
        "do": "enforce",
    }
    return client.post("/setup/repository/", typed | fields, follow=True)


def press(client, button, **fields):
    address = f"/settings/repositories/{Repository.objects.get().pk}/forge/"
    return client.post(address, {"do": button, **fields}, follow=True).text


def answers(permission_checks):
    return {
        permission_check.permission.purpose: permission_check.answer
        for permission_check in permission_checks
    }


def test_a_read_only_gitea_token_is_caught_and_the_test_leaves_nothing(client, gitea, gitea_server):
    read_only = gitea_server.api.post(
        f"/users/{BOT}/tokens",
        json={"name": "read-only", "scopes": ["read:repository"]},
        auth=(BOT, gitea_server.password),
    ).json()["sha1"]

    refused = connect(client, gitea, token=read_only)
    assert answers(refused.context["permission_checks"]) == {
        "Read pulls": "yes",
        "Read tickets": "no",
        "Post statuses": "no",
        "Comment on pulls": "no",
    }
    assert "Give the token write:repository" in refused.text
    assert not Repository.objects.exists()

    accepted = connect(client, gitea)
    assert set(answers(accepted.context["panel"].setup_check.permission_checks).values()) == {"yes"}
    assert gitea.call("GET", "/commits/main/statuses") == []


@pytest.mark.parametrize(("before", "kept"), [(["ci/tests"], "ci/tests"), ([], "*")])
def test_gitea_protection_is_added_to(client, gitea, gitea_server, before, kept):
    pushers = {"enable_push": True, "enable_push_whitelist": True}
    checks = {"enable_status_check": True, "status_check_contexts": before}
    rule = gitea.call(
        "POST",
        "/branch_protections",
        rule_name="m*",
        required_approvals=2,
        push_whitelist_usernames=[BOT],
        **pushers | checks,
    )
    connect(client, gitea)

    assert "not an admin of the repository" in press(client, "require")
    page = press(client, "require", admin_token=gitea_server.author_token)

    (after,) = gitea.call("GET", "/branch_protections")
    changed = {"status_check_contexts": [kept, GATE_CONTEXT], "updated_at": after["updated_at"]}
    assert after == rule | changed
    assert gitea_server.author_token not in page
    assert Repository.objects.get().connection.token == gitea.token


def test_a_github_token_gets_a_result_for_each_permission(client, github):
    github.make_private()
    github.set_permissions(statuses="read", deployments=None)

    found = answers(connect(client, github).context["permission_checks"])

    assert [purpose for purpose in found if found[purpose] == "no"] == [
        "Find previews",
        "Post statuses",
    ]
    github.set_permissions(statuses="write")
    setup_check = connect(client, github).context["panel"].setup_check
    assert answers(setup_check.permission_checks)["Post statuses"] == "yes"


def test_a_github_token_that_cannot_read_ci_is_refused(client, github):
    github.make_private()
    token = github.token_with(pull_requests="read", statuses="write")

    assert "cannot read check runs" in connect(client, github, token=token).text
    assert not Repository.objects.exists()


def test_a_public_repository_is_watched_without_a_token_or_a_write(client, github):
    assert "Watched without a token" in connect(client, github, token="", do="observe").text

    assert "nothing is written" in press(client, "require")
    assert "nothing is written" in press(client, "webhook")
    assert {method for method, _ in github.requests} == {"GET"}


def test_a_token_is_not_sent_to_a_forge_that_the_page_did_not_show(client, github):
    assert "address changed" in connect(client, github, shown_for="http://127.0.0.1:9").text
    assert not github.requests


@pytest.mark.parametrize("before", [[], ["ci/tests"]])
def test_github_gets_the_status_and_one_webhook(client, github, before):
    if before:
        github.protect(before)
    connect(client, github)

    for button in ("require", "webhook") * 2:
        assert "notice success" in press(client, button)

    assert github.required_checks() == [*before, GATE_CONTEXT]
    (hook,), connection = github.hooks, Repository.objects.get().connection
    assert (hook.url, hook.secret) == (connection.webhook_url, connection.webhook_secret)


def test_github_protection_that_cannot_be_added_to_is_left_for_a_person(client, github):
    github.protect()
    connect(client, github)

    assert "replacing the whole rule" in press(client, "require")
    assert "PUT" not in {method for method, _ in github.requests}
    assert "the status is not required" in press(client, "check")

    github.add_ruleset()
    assert "the status is required" in press(client, "check")


def test_the_status_is_not_required_while_it_cannot_be_posted(client, github):
    connect(client, github)
    github.set_permissions(statuses="read")

    assert "merges would hang" in press(client, "require")
    assert github.required_checks() == []


@pytest.mark.parametrize(
    ("own", "forge", "expected"),
    [
        ("127.0.0.1:8000", "git.example.com", Reachability.NEVER),
        ("localhost:8000", "127.0.0.1:3000", Reachability.PRIVATE),
        ("192.168.1.5", "github.com", Reachability.NEVER),
        ("192.168.1.5", "git.example.com", Reachability.PRIVATE),
        ("hub.example.com", "github.com", Reachability.LIKELY),
    ],
)
def test_whether_a_forge_can_reach_us(own, forge, expected):
    assert reach(own_url=f"http://{own}", forge_url=f"https://{forge}") is expected


def test_a_github_token_without_the_optional_permissions_says_so_and_works(client, github, new_hub):
    github.make_private()
    github.set_permissions(issues=None, deployments=None)
    number = github.open_agent_pull()

    permission_checks = answers(
        connect(client, github).context["panel"].setup_check.permission_checks
    )
    new_hub.work()

    assert (permission_checks["Read tickets"], permission_checks["Find previews"]) == ("no", "no")
    assert github.gate(github.head(number)).state == "pending"
    assert not Repository.objects.get().jobs.exists()


def test_an_address_that_names_no_forge_is_not_guessed_at(client, github):
    assert "Choose one under Forge" in connect(client, github, kind="").text


def test_a_token_for_administration_alone_can_require_the_status(client, github):
    github.make_private()
    github.set_permissions(administration=None)
    connect(client, github)

    page = press(client, "require", admin_token=github.token_with(administration="write"))

    assert "now holds merges" in page
    assert github.required_checks() == [GATE_CONTEXT]


def test_a_private_repository_on_github_free_is_not_blamed_on_the_token(client, github):
    github.make_private()
    github.repository.is_on_free_plan = True
    connect(client, github)

    for page in (client.get("/setup/gate/").text, press(client, "require")):
        assert "GitHub Free cannot protect a private repository" in page
        assert "takes a token" not in page
        assert "admin_token" not in page


@pytest.mark.parametrize(
    ("issues", "pulls", "answer"), [("read", "write", "yes"), ("write", "read", "no")]
)
def test_commenting_is_tried_on_a_pull(client, github, issues, pulls, answer):
    github.set_permissions(issues=issues, pull_requests=pulls)
    github.open_issue("Number one is an issue")
    setup_check = connect(client, github).context["panel"].setup_check
    assert answers(setup_check.permission_checks)["Comment on pulls"] == "unknown"

    number = github.open_pull()
    setup_check = connect(client, github).context["panel"].setup_check

    assert answers(setup_check.permission_checks)["Comment on pulls"] == answer
    assert github.comments(number) == []

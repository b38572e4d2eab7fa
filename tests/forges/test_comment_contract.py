"""Comments through every adapter, on real Gitea and on each fake."""

from contextlib import closing

import pytest

from reviewhub.core.adapters.errors import NotFound
from reviewhub.core.domain.forge_facts import GateStatus, StatusState
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.registry import open_setup
from tests.forges.adapters import open_adapter


def try_commenting(driver, token):
    with (
        closing(open_adapter(driver)) as adapter,
        closing(open_setup(driver.kind, Access(driver.web_url, token))) as setup,
    ):
        return setup.try_commenting(adapter.find_repository(driver.path))


@pytest.mark.parametrize(
    "name",
    ["forge", pytest.param("gitea", marks=pytest.mark.slow), "github", "github_app", "gitlab"],
)
def test_comments_are_listed_made_and_edited(request, name):
    driver = request.getfixturevalue(name)
    number = driver.open_pull()
    driver.comment(number, "Looks fine")
    assert try_commenting(driver, driver.token).answer == "yes"

    with closing(open_adapter(driver)) as adapter:
        status = GateStatus(StatusState.PENDING, "Needs a check", "https://reviewhub.example/")
        adapter.post_gate_status(driver.ref, driver.head(number), status)
        login = adapter.own_login(driver.ref, driver.head(number))
        made = adapter.create_comment(driver.ref, number, "Waiting")
        adapter.edit_comment(driver.ref, made.id, "Done")
        listed = adapter.comments(driver.ref, number)
        assert [(each.author_login, each.is_bot, each.body) for each in listed] == [
            (driver.author, False, "Looks fine"),
            (login, name == "github_app", "Done"),
        ]
        assert listed[1].id == made.id

        driver.delete_comment(made.id)
        with pytest.raises(NotFound):
            adapter.edit_comment(driver.ref, made.id, "Again")


def test_githubs_comments_are_paged_and_tell_bots_from_deleted_accounts(github):
    number = github.open_pull()
    for _ in range(100):
        github.comment(number, "Hello", author=None)
    github.comment(number, "Ready", author="vercel[bot]")

    with closing(open_adapter(github)) as adapter:
        listed = adapter.comments(github.ref, number)

    assert [each.is_bot for each in listed] == [False] * 100 + [True]


def test_a_token_that_only_reads_is_told_what_commenting_takes(github):
    github.open_pull()

    permission_check = try_commenting(github, github.token_with(pull_requests="read"))

    assert (permission_check.answer, permission_check.is_fatal) == ("no", False)
    assert "Pull requests: read and write" in permission_check.advice

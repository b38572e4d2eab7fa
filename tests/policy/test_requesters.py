import tomllib
from importlib.resources import files

import pytest

from reviewhub.core.domain.diffs import CommitInfo
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.requesters import Requester, find_requester
from reviewhub.policy.domain.signals import AgentSignals

DEFAULTS = tomllib.loads((files("reviewhub.policy.domain") / "default_agents.toml").read_text())
AGENTS = [AgentSignals(**table) for table in DEFAULTS["agents"]]
PRIVATE = "@users.noreply.github.com"
DEVIN = "devin-ai-integration[bot]"


def copilot_commit(message):
    return CommitInfo(message, author_email=f"198982749+Copilot{PRIVATE}")


def test_a_person_who_opens_the_pull_asked_for_it():
    change = Change(author_login="dev", branch="devin/1750000000-x", body="Requested by: @other")

    assert find_requester(change, AGENTS) == Requester("dev", "opened the pull")


@pytest.mark.parametrize(
    ("author", "body"),
    [
        (DEVIN, "Requested by: @dev."),
        (DEVIN, "**Requested by:** A Name (name@example.com) / @dev\r\n"),
        (DEVIN, f"Requested by: A Name (12+dev{PRIVATE})"),
        (DEVIN, "A feature requested by @customer\n\nRequested by: @dev"),
        ("google-labs-jules[bot]", "*PR created automatically by Jules, started by @dev*"),
        ("codegen-sh[bot]", "Initiated by [A Name](https://github.com/dev)"),
    ],
)
def test_the_agents_footer_names_the_requester(author, body):
    change = Change(author_login=author, body=body)

    assert find_requester(change, AGENTS) == Requester("dev", "is named in the description")


def test_the_first_coauthor_asked_and_not_the_reviewer_who_followed_up():
    commits = (
        copilot_commit("Initial plan"),
        copilot_commit(f"Add export\n\nCo-authored-by: dev <1+dev{PRIVATE}>"),
        copilot_commit(f"Fix export\n\nCo-authored-by: reviewer <2+reviewer{PRIVATE}>"),
    )

    assert find_requester(Change(author_login="Copilot", commits=commits), AGENTS).login == "dev"


@pytest.mark.parametrize(
    "change",
    [
        Change(),
        Change(author_login="dependabot[bot]"),
        Change(author_login="Copilot"),
        Change(author_login=DEVIN, body="Requested by: Name (name@example.com)"),
        Change(author_login=DEVIN, body="Requested by: @github-actions[bot]"),
        Change(author_login=DEVIN, body="Requested by: @acme/team"),
        Change(author_login=DEVIN, body="> Requested by: @dev"),
    ],
)
def test_the_requester_stays_unknown_without_one_persons_login(change):
    assert find_requester(change, AGENTS) is None


def test_an_agent_that_is_switched_off_is_not_the_requester_of_its_own_pull():
    switched_off = [agent.model_copy(update={"enabled": False}) for agent in AGENTS]

    assert find_requester(Change(author_login="Copilot"), switched_off) is None

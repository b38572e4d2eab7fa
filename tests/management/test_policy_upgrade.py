"""A policy saved by the last release, when this one starts."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

from reviewhub.models import PolicyVersion
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.queries import policies
from reviewhub.server import database
from tests.data_migrations import run_step
from tests.server.backups import files

pytestmark = pytest.mark.django_db(transaction=True)

BACKUP = Path(files.__file__).with_name("kept") / "sample-0013.zip"
CODEX = "Keep the session\n\nCo-authored-by: Codex <noreply@openai.com>"


@pytest.fixture
def released():
    rows = files.tables(BACKUP)["reviewhub_policyversion"]
    return next(json.loads(row["document"]) for row in rows if row["number"] == 1)


def save_as_released(*documents):
    for number, document in enumerate(documents, start=1):
        PolicyVersion.objects.update_or_create(number=number, defaults={"document": document})
    policies.of_version.cache_clear()


def upgrade():
    run_step("0015_policy_deletions", "name_deletions")
    run_step("0031_refitted_policy", "refit")
    policies.of_version.cache_clear()
    database.migrate()


def named(entries):
    return {entry["name"] if isinstance(entry, dict) else entry.name: entry for entry in entries}


def test_new_marks_and_rules_reach_pulls_that_are_already_open(hub, released):
    save_as_released(released)
    number = hub.forge.open_pull(body=CODEX, files={"drizzle/0007_drop.sql": "drop table a;\n"})
    hub.sync()
    assert (hub.pull(number).agent, hub.status(number)) == ("", "success")

    upgrade()
    hub.work()

    pull = hub.pull(number)
    assert (pull.agent, pull.tier, hub.status(number)) == ("codex", "medium", "pending")
    assert named(policies.in_force().rules) == named(default_policy().rules)
    database.migrate()
    assert PolicyVersion.objects.count() == 3
    assert policies.in_force().tiers == default_policy().tiers


def test_cut_offs_and_points_that_an_admin_changed_stay(db, released):
    saved = deepcopy(released)
    saved["overrides"] = [{"repository": "acme/shop", "tiers": deepcopy(saved["tiers"])}]
    saved["tiers"][2]["min_score"] = 45
    named(saved["rules"])["ci"]["points"] = 9
    named(saved["rules"])["user-facing"]["points"] = 5
    save_as_released(released, saved)

    upgrade()

    upgraded = policies.in_force()
    rules = named(upgraded.rules)
    assert [tier.top_share for tier in upgraded.tiers] == [None, None, None]
    assert upgraded.overrides[0].tiers == default_policy().tiers
    assert (rules["ci"].points, rules["migrations"].points) == (9, 0)
    assert (rules["user-facing"].enabled, rules["own-tests"].enabled) == (True, False)


def test_what_an_admin_deleted_or_edited_stays_so_also_after_returning_to_it(admin, released):
    saved = deepcopy(released)
    saved["rules"] = [rule for rule in saved["rules"] if rule["name"] != "large"]
    named(saved["rules"])["migrations"]["when"]["paths"] = ["sql/"]
    saved["agents"] = [agent for agent in saved["agents"] if agent["name"] != "amp"]
    named(saved["agents"])["codex"]["labels"] = []
    claude = named(saved["agents"])["claude"] | {"branch_prefixes": []}
    saved["overrides"] = [{"repository": "acme/shop", "agents": [claude]}]
    save_as_released(released, saved)

    upgrade()

    upgraded = policies.in_force()
    rules, agents = named(upgraded.rules), named(upgraded.agents)
    assert (rules["large"].enabled, rules["binaries"].enabled) == (False, True)
    assert rules["migrations"].when.paths == ("sql/",)
    assert (agents["amp"].enabled, agents["warp"].enabled) == (False, True)
    assert agents["codex"].labels == ()
    assert "noreply@openai.com" in agents["codex"].emails
    [there] = upgraded.overrides[0].agents
    assert (there.branch_prefixes, agents["claude"].branch_prefixes) == ((), ("claude/",))
    assert "https://claude.ai/share/" in there.task_link_prefixes

    admin.client.post("/settings/policy/versions/1/return/")
    assert "noreply@openai.com" in named(policies.in_force().agents)["codex"].emails
    admin.client.post("/settings/policy/versions/3/return/")
    assert policies.in_force() == upgraded


def test_a_new_rule_finds_a_renamed_tier_by_its_position(db, released):
    saved = json.dumps(released)
    for old, new in (("low", "green"), ("medium", "amber"), ("high", "red")):
        saved = saved.replace(f'"{old}"', f'"{new}"')
    save_as_released(released, json.loads(saved))

    upgrade()

    assert named(policies.in_force().rules)["binaries"].lowest_tier == "amber"


def test_a_restored_backup_of_the_last_release_has_the_new_marks(install):
    installation = install()
    assert installation.run("restore", BACKUP).returncode == 0

    assert "noreply@openai.com" in installation.run("policy", "export").stdout

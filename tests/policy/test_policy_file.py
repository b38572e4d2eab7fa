import re
from pathlib import Path

import pytest

from reviewhub.policy.adapters.policy_file import PolicyError, read_policy, write_policy
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.signals import MARK_KEYS

RULE = '[[rules]]\nname = "ours"\nreason = "Ours"\n'
ANY = RULE + "when.min_files = 1\n"
TIER = '[[tiers]]\nname = "low"\nmin_score = 0\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_saved_on_windows_reads_the_same(encoding):
    text = write_policy(default_policy()).replace("\n", "\r\n")
    assert read_policy(text.encode(encoding)) == default_policy()


def test_overrides_odd_text_and_empty_lists_survive_an_export():
    policy = read_policy(
        rb"""
        rules = []
        agents = []
        [[overrides]]
        repository = "acme/shop"
        checklist = [{ text = "\"Caf\u00e9\" \\ \u001b\u007f \U0001F600\n[[rules]]?" }]
        [[overrides.rules]]
        name = "ours"
        reason = "Ours"
        points = -1.5
        when.any = [{ not = { labels = ["a"] } }, { max_lines = 0 }]
        """
    )
    assert (policy.rules, policy.agents) == (default_policy().rules, default_policy().agents)
    assert read_policy(write_policy(policy).encode()) == policy


def test_keys_left_out_keep_their_default():
    policy = read_policy(b"stay_seconds = 45")
    assert (policy.stay_seconds, policy.rules) == (45, default_policy().rules)


@pytest.mark.parametrize(
    "text", ['disabled_rules = ["large"]', '[[rules]]\nname = "large"\nenabled = false']
)
def test_a_built_in_rule_is_switched_off_by_name_and_stays_off_in_an_export(text):
    policy = read_policy(text.encode())
    assert {r.name for r in policy.rules if not r.enabled} == {"large", "own-tests", "user-facing"}
    assert read_policy(write_policy(policy).encode()) == policy


def test_an_agents_table_joins_its_built_in_marks_less_those_it_names():
    policy = read_policy(
        b"""
        [[agents]]
        name = "codex"
        labels = ["codex", "ours"]
        disabled_marks = ["Codex", "codex/"]
        """
    )
    codex = policy.agents[0]
    assert (codex.labels, codex.branch_prefixes) == (("ours",), ())
    assert "noreply@openai.com" in codex.emails
    assert len(policy.agents) == len(default_policy().agents)
    assert read_policy(write_policy(policy).encode()) == policy


def test_a_built_in_mark_is_named_by_its_text_alone():
    for agent in default_policy().agents:
        marks = [mark.lower() for key in MARK_KEYS for mark in getattr(agent, key)]
        assert len(marks) == len(set(marks)), agent.name


@pytest.mark.parametrize("table", ["tiers", "overrides.tiers"])
@pytest.mark.parametrize(
    ("names", "for_medium", "for_high"),
    [
        ("green amber red", "amber", "red"),
        ("skip check", "check", "check"),
        ("trivial low medium high", "medium", "high"),
    ],
)
def test_built_in_rules_find_renamed_tiers_by_position(table, names, for_medium, for_high):
    text = '[[overrides]]\nrepository = "acme/shop"\n' + "".join(
        f'[[{table}]]\nname = "{name}"\nmin_score = {20 * position}\n'
        for position, name in enumerate(names.split())
    )
    policy = read_policy(text.encode()).for_repository("git.example/acme/shop")
    tiers = {rule.name: rule.lowest_tier for rule in policy.rules}
    assert (tiers["auth"], tiers["unspecified-flow"]) == (for_medium, for_high)


def test_the_documented_example_is_a_policy():
    page = (Path(__file__).parents[2] / "docs/set-up/policy.md").read_text()
    example = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    assert read_policy(example.encode()).overrides[0].repository == "acme/shop"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "sets nothing"),
        ("[[rules]\n", "not TOML.*line 1"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("stay_second = 5", "^stay_second: .*did you mean stay_seconds"),
        ("stay_seconds = -5", "^stay_seconds: -5 .*greater than"),
        ('disabled_rules = ["lrage"]', "^disabled_rules: .*'lrage'.*large"),
        ('agents = [{ name = "amp", disabled_marks = ["x"] }]', r"^agents\[amp\].disabled_marks"),
        ("tiers = []", "^tiers: .*min_score = 0"),
        ("checklist = []", "^checklist: .*at least one"),
        (ANY, r"^rules\[ours\]: .*does nothing"),
        (ANY + "points = nan", r"^rules\[ours\].points"),
        (ANY + 'lowest_tier = "hihg"', r"^rules\[ours\].lowest_tier: .*low, medium, high"),
        ((ANY + "points = 1\n") * 2, "^rules: 'ours' is there 2 times"),
        (RULE + "when = {}", r"^rules\[ours\].when: .*empty"),
        (RULE + 'when.not = { path = ["a"] }', r"when.not\[1\].path: .*did you mean paths"),
        (RULE + 'when.paths = "a/"', "when.paths: it must be a list"),
        (RULE + 'when.paths = ["!a/"]', "when.paths: .*match nothing"),
        (RULE + "when.paths = ['a\\']", "when.paths: .*as in .gitignore"),
        (RULE + 'when.paths = ["[z-a]"]', "when.paths: .*as in .gitignore"),
        (RULE + 'when.signals = ["skips"]', "when.signals.*tests_skipped"),
        (TIER.replace("0", "5"), "^tiers: .*min_score = 0"),
        (TIER + TIER.replace("low", "high"), r"^tiers\[high\].min_score"),
        (TIER + "sample_rate = 0.5", r"^tiers\[low\].sample_rate"),
        ('overrides = [{ repository = "shop" }]', "repository: .*such as acme/shop"),
        ('overrides = [{ repository = "a/b", disabled_rules = ["x"] }]', "no rule 'x'"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_policy_is_refused_in_one_line(text, message):
    with pytest.raises(PolicyError, match=message) as refusal:
        read_policy(text.encode())
    assert "\n" not in str(refusal.value)


def test_a_legacy_encoding_is_refused_with_the_cure():
    with pytest.raises(PolicyError, match="save it as UTF-8"):
        read_policy("# café".encode("cp1252"))

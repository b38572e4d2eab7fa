from reviewhub.core.domain.tiers import Grade
from reviewhub.policy.domain.policy import Policy, default_policy

OURS = {"name": "ours", "reason": "Ours", "when": {"not": [{"paths": ["a/"]}]}, "points": 3}


def with_overrides(*overrides):
    return Policy.model_validate(dict(default_policy()) | {"overrides": overrides})


def test_the_default_tiers_ask_for_more_as_they_rise():
    assert [
        (tier.name, tier.sign_offs, tier.independent, tier.visit, tier.sample_rate)
        for tier in default_policy().tiers
    ] == [
        ("low", 0, False, Grade.NONE, 0.1),
        ("medium", 1, False, Grade.NONE, 0),
        ("high", 1, True, Grade.STAYED, 0),
    ]


def test_only_a_drawn_pull_that_needed_no_check_moves_up():
    policy = default_policy()
    assert policy.terms("low", is_drawn=False).name == "low"
    assert policy.terms("low", is_drawn=True).name == "medium"
    assert policy.terms("medium", is_drawn=True).name == "medium"


def test_a_tier_that_no_longer_exists_needs_the_most():
    assert default_policy().terms("retired", is_drawn=False).name == "high"


def test_an_override_changes_only_its_own_repository():
    policy = with_overrides(
        {
            "repository": "Acme/Shop",
            "checklist": [{"text": "Does it sell?"}],
            "rules": [OURS],
            "disabled_rules": ["auth"],
            "agents": [{"name": "house-bot", "labels": ["house"]}],
        }
    )
    shop = policy.for_repository("git.example/acme/shop")
    assert [question.text for question in shop.checklist] == ["Does it sell?"]
    assert {r.name for r in shop.rules} ^ {r.name for r in policy.rules} == {"ours", "auth"}
    assert shop.agents[:-1] == policy.agents
    assert shop.agents[-1].name == "house-bot"
    assert policy.for_repository("git.example/group/acme/shop") == policy


def test_an_override_that_names_the_host_wins():
    policy = with_overrides(
        {"repository": "acme/shop", "checklist": [{"text": "Anywhere?"}]},
        {"repository": "git.example/acme/shop", "checklist": [{"text": "Here?"}]},
    )
    assert policy.for_repository("git.example/acme/shop").checklist[0].text == "Here?"


def test_a_policy_survives_being_stored_as_json():
    policy = with_overrides({"repository": "acme/shop", "rules": [OURS]})
    assert Policy.model_validate(policy.model_dump(mode="json")) == policy

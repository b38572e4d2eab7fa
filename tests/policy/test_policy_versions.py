"""Versions, two admins at once, and the policy as a file."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewhub.policy.domain.edits import Conflict, edited, merged
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.rules import Rule
from reviewhub.policy.queries import policies

FILE = "/settings/policy/file/"
RULE = '\n[[rules]]\nname = "{}"\nreason = "Sample"\npoints = {}\nwhen.paths = ["src/"]\n'


def exported(admin):
    return admin.get("/settings/policy/export/").text


def save(admin, text, based_on=1):
    return admin.client.post(FILE, {"text": text, "based_on": based_on, "do": "save"})


def points():
    return {rule.name: rule.points for rule in policies.in_force().rules}


def test_a_save_is_a_version_with_author_and_diff_and_returning_is_previewed(hub, admin):
    number = hub.ready_pull()
    save(admin, exported(admin) + RULE.format("everything", 60))
    hub.work()
    assert hub.pull(number).tier == "high"
    assert "by admin" in admin.get("/settings/policy/versions/").text
    assert "+points = 60" in admin.get("/settings/policy/versions/2/").text

    back = "/settings/policy/versions/1/return/"
    assert "-points = 60" in admin.get(back).text
    assert "<strong>1 of 1</strong> would" in admin.client.post(back, {"do": "preview"}).text
    assert points()["everything"] == 60

    admin.client.post(back, {"do": "save"})
    hub.work()

    assert (hub.pull(number).tier, hub.pull(number).policy_version.number) == ("medium", 3)


def test_two_admins_changing_different_things_keep_both(admin):
    opened = exported(admin)

    save(admin, opened + RULE.format("first", 5))
    save(admin, opened + RULE.format("second", 7))

    assert (points()["first"], points()["second"]) == (5, 7)


def test_two_admins_changing_the_same_thing_are_told_and_lose_nothing(admin):
    opened = exported(admin)
    save(admin, opened + RULE.format("same", 5))

    refused = save(admin, opened + RULE.format("same", 77))

    assert (refused.status_code, points()["same"]) == (409, 5)
    assert "rule same" in refused.text
    assert "points = 77" in refused.text
    save(admin, opened + RULE.format("same", 77), based_on=refused.context["based_on"])
    assert points()["same"] == 77


def test_a_rule_cannot_be_saved_onto_a_tier_that_someone_just_removed():
    base = edited(default_policy(), "", rules=[])
    rule = Rule(name="new", reason="Sample", lowest_tier="high", when={"paths": ["src/"]})
    ours, theirs = edited(base, "", rules=[rule]), edited(base, "", tiers=base.tiers[:2])

    with pytest.raises(Conflict, match="no tier 'high'"):
        merged(base=base, ours=ours, theirs=theirs)


def test_a_bad_file_is_refused_with_its_key_and_the_policy_stays(admin):
    refused = save(admin, "stay_secnods = 30")

    assert refused.status_code == 422
    assert "stay_seconds" in refused.context["problem"]
    assert policies.in_force() == default_policy()


def test_an_export_saved_by_a_windows_editor_imports_as_the_same_policy(admin):
    text = exported(admin).replace("stay_seconds = 20", "stay_seconds = 45")
    file = SimpleUploadedFile("policy.toml", text.replace("\n", "\r\n").encode("utf-8-sig"))

    admin.client.post(FILE, {"file": file, "do": "save"})

    assert policies.in_force() == default_policy().model_copy(update={"stay_seconds": 45})


def test_choosing_a_repository_opens_the_override_that_already_covers_it(hub, admin):
    save(admin, f'[[overrides]]\nrepository = "{hub.forge.path}"\ndisabled_rules = ["large"]\n')

    page = admin.get("/settings/policy/", repository=hub.repository().full_name)

    assert page.context["scope"] == hub.forge.path

import pytest
from django.core.management import CommandError

from reviewhub.models import PolicyVersion

CARTS_ARE_RISKY = """
[[rules]]
name = "carts"
reason = "Changes the cart"
when.paths = ["src/cart/**"]
lowest_tier = "high"
"""


def test_importing_an_export_changes_nothing(run, tmp_path):
    file = tmp_path / "policy.toml"
    file.write_text(run("policy", "export"))

    assert "Nothing changed" in run("policy", "import", file)
    assert PolicyVersion.objects.count() == 1


def test_an_imported_policy_applies_to_pulls_that_are_already_open(run, hub, tmp_path):
    number = hub.ready_pull(files={"src/cart/limit.py": "LIMIT = 1\n"})
    assert hub.pull(number).tier != "high"
    file = tmp_path / "policy.toml"
    file.write_text(CARTS_ARE_RISKY)

    run("policy", "import", file)
    run("sync")

    assert hub.pull(number).tier == "high"
    assert "src/cart/**" in run("policy", "export")


def test_importing_one_rule_keeps_the_built_in_ones(run, hub, tmp_path):
    file = tmp_path / "policy.toml"
    file.write_text(CARTS_ARE_RISKY)

    run("policy", "import", file)

    assert hub.pull(hub.ready_pull(files={"src/auth/limit.py": "LIMIT = 1\n"})).tier == "medium"
    assert 'name = "auth"' in run("policy", "export")


def test_an_import_names_the_override_that_hides_its_change(run, tmp_path):
    file = tmp_path / "policy.toml"
    override = '[[overrides]]\nrepository = "acme/shop"\nchecklist = [{ text = "Fast?" }]'
    file.write_text(f'checklist = [{{ text = "Right?" }}]\n{override}')

    assert "acme/shop will not follow this change" in run("policy", "import", file)


@pytest.mark.parametrize(("text", "cause"), [(None, "No such file"), ("tiers = [", "not TOML")])
def test_a_bad_file_is_named_and_not_saved(run, tmp_path, text, cause):
    file = tmp_path / "policy.toml"
    if text:
        file.write_text(text)
    with pytest.raises(CommandError, match=f"policy.toml: {cause}"):
        run("policy", "import", file)
    assert not PolicyVersion.objects.exists()

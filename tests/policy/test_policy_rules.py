import re
from html.parser import HTMLParser

import pytest

from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.rules import Condition
from reviewhub.policy.queries import policies

LIST = "/settings/policy/"
ADD = f"{LIST}rules/add/"
TAX = {"reason": "Touches <tax> tables", "when-paths": "tax/\r\n\r\n*.rates", "points": "7"}
SHOP = "?repository=acme/shop"


class FilledIn(HTMLParser):
    """What a browser would send of a page's form."""

    def __init__(self, page):
        super().__init__()
        self.fields, self._name = {}, None
        self.feed(
            page.partition('id="policy-form"')[2].partition("</form")[0].partition("<template")[0]
        )

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("textarea", "select"):
            self._name = given["name"]
        elif tag == "option" and "selected" in given:
            self.fields[self._name] = [given["value"]]
        elif tag == "input" and (given["type"] != "checkbox" or "checked" in given):
            self.fields.setdefault(given["name"], []).append(given.get("value", ""))

    def handle_data(self, data):
        if self.lasttag == "textarea" and self._name:
            self.fields[self._name] = [data]

    def handle_endtag(self, tag):
        if tag == "textarea":
            self._name = None


def save(admin, address, **changes):
    return admin.client.post(address, FilledIn(admin.get(address).text).fields | changes)


def rules(repository=""):
    return {rule.name: rule for rule in policies.in_force().for_repository(repository).rules}


def row(admin, name, query=""):
    rows = admin.get(LIST + query).text.split("<tr>")
    found = next(each for each in rows if f"/rules/{name}/" in each)
    return " ".join(re.sub(r"<[^>]+>", "", found).split())


def test_the_list_says_what_a_rule_does_and_how_it_has_fared(hub, admin, lead):
    hub.ready_pull()
    lead.report(hub.ready_pull())

    for words in ("changes files matching auth", "At least medium", "2 1 of 2 On"):
        assert words in row(admin, "auth")
    assert "+4 points" in row(admin, "tests-skipped")


@pytest.mark.slow
def test_every_default_rule_comes_through_its_form_unchanged(admin):
    for rule in default_policy().rules:
        assert save(admin, f"{LIST}rules/{rule.name}/edit/").status_code == 302, rule.name
        assert rules()[rule.name] == rule


def test_a_new_rule_is_named_after_its_reason(admin):
    save(admin, ADD, **TAX)
    save(admin, ADD, **TAX)
    save(admin, ADD, **TAX | {"reason": "税金"})

    assert list(rules())[-3:] == ["touches-tax-tables", "touches-tax-tables-2", "rule"]
    assert rules()["rule"].when == Condition(paths=("tax/", "*.rates"))
    assert "Touches &lt;tax&gt; tables" in row(admin, "touches-tax-tables")


@pytest.mark.parametrize(
    ("wrong", "field", "cause"),
    [
        ({"when-paths": "!tax"}, "when-paths", "match nothing"),
        ({"when-paths": ""}, "when-paths", "Give a path"),
        ({"when-labels": "x" * 301}, "when-labels", "Line 1 has 301"),
        ({"when-min_lines": "9", "when-max_lines": "2"}, "when-max_lines", "below 9"),
        ({"when-any_of": "when-any_of-0"}, "when-any_of-0-paths", "remove this one"),
        ({"points": "0"}, "points", "Give points"),
        ({"points": "nan"}, "points", "Enter a number"),
        ({"name": "auth"}, "name", "already"),
        ({"name": "Tax tables"}, "name", "small letters"),
    ],
)
def test_an_error_sits_beside_its_field_and_keeps_what_was_typed(admin, wrong, field, cause):
    reply = save(admin, ADD, **TAX | wrong)

    assert reply.status_code == 422
    assert re.search(f'id="id_{field}_error">[^<]*{cause}', reply.text)
    kept = FilledIn(reply.text).fields
    assert kept["reason"] == [TAX["reason"]]
    assert all(kept[name][0].strip() == typed for name, typed in wrong.items())
    assert policies.in_force() == default_policy()


def test_a_rule_stays_off_through_an_edit_until_switched_on(admin):
    save(admin, f"{LIST}rules/ci/switch/")
    save(admin, f"{LIST}rules/ci/edit/", points="9")
    assert "+9 points" in row(admin, "ci")
    assert not rules()["ci"].enabled

    save(admin, f"{LIST}rules/ci/switch/")
    assert rules()["ci"].enabled


def test_a_repository_adds_replaces_and_switches_off_rules_for_itself(admin):
    save(admin, ADD + SHOP, **TAX, name="tax")
    save(admin, f"{LIST}rules/auth/edit/{SHOP}", points="30")
    save(admin, f"{LIST}rules/ci/switch/{SHOP}")

    there = rules("git.example.com/acme/shop")
    assert (there["tax"].points, there["auth"].points, "ci" in there) == (7, 30, False)
    assert policies.in_force().rules == default_policy().rules
    assert "Replaced here" in row(admin, "auth", SHOP)

    save(admin, f"{LIST}rules/tax/delete/{SHOP}")
    save(admin, f"{LIST}rules/auth/delete/{SHOP}")
    save(admin, f"{LIST}rules/ci/switch/{SHOP}")
    assert policies.in_force() == default_policy()


def test_a_rule_that_a_repository_switched_off_can_still_be_deleted(admin):
    save(admin, ADD, **TAX, name="tax")
    save(admin, f"{LIST}rules/tax/switch/{SHOP}")

    save(admin, f"{LIST}rules/tax/delete/")

    assert "tax" not in rules()
    assert admin.get(f"{LIST}rules/tax/edit/").status_code == 404


def test_a_built_in_rule_is_switched_off_rather_than_deleted(admin):
    assert "Delete" not in row(admin, "ci")

    save(admin, f"{LIST}rules/ci/delete/")

    assert not rules()["ci"].enabled


def test_the_form_takes_every_condition_at_any_depth(admin):
    lists = {"kinds": "ci", "labels": "hot", "agents": "*", "repositories": "a/b", "phrases": "wip"}
    sizes = {"min_lines": 0, "max_lines": 9, "min_files": 1, "max_files": 2}
    inner = "when-any_of-3-none_of-0"
    fields = {f"{inner}-{key}": value for key, value in (lists | sizes).items()}
    fields |= {"when-any_of": "when-any_of-3", "when-any_of-3-none_of": inner}

    save(admin, ADD, reason="Deep", checklist="Is it fast?", **fields)

    leaf = {key: [value] for key, value in lists.items()} | sizes
    assert rules()["deep"].when == Condition.model_validate({"any": [{"not": [leaf]}]})


def test_an_edit_survives_another_admin_deleting_the_rule(admin):
    save(admin, ADD, **TAX, name="tax")
    address = f"{LIST}rules/tax/edit/"
    typed = FilledIn(admin.get(address).text).fields | {"points": "9"}
    save(admin, f"{LIST}rules/tax/delete/")

    told = admin.client.post(address, typed)
    assert told.status_code == 409
    admin.client.post(address, FilledIn(told.text).fields)

    assert rules()["touches-tax-tables"].points == 9


def test_a_rule_can_ask_for_a_low_mutation_score(admin):
    weak = {"reason": "Weak tests", "points": "5"}
    for bad in ("0", "101", "nan"):
        assert save(admin, ADD, **weak, **{"when-mutation_below": bad}).status_code != 302, bad
    save(admin, ADD, **weak, **{"when-mutation_below": "60"})

    assert "has a mutation score below 60%" in row(admin, "weak-tests")

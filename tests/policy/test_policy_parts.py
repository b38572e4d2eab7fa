from html.parser import HTMLParser

import pytest

from reviewhub.models import PolicyVersion
from reviewhub.policy.actions.policies import save_policy
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.edits import edited
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.queries.policies import in_force

LOW, MEDIUM, HIGH = default_policy().tiers
OWN_RULE = {"name": "own", "reason": "Own", "when": {"labels": ["x"]}, "lowest_tier": "medium"}


class Filled(HTMLParser):
    """What a browser would send from a page's fields."""

    def __init__(self, html):
        super().__init__()
        self.fields, self._open = {}, None
        self.feed(html.partition('id="policy-form"')[2].partition("</form>")[0])

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        self._open = given["name"] if tag == "textarea" else None
        if tag == "select":
            self._select = given["name"]
        elif tag == "option" and "selected" in given:
            self.fields[self._select] = given["value"]
        elif tag == "input" and (given["type"] != "checkbox" or "checked" in given):
            self.fields[given["name"]] = given.get("value", "on" if "checked" in given else "")

    def handle_data(self, data):
        if self._open:
            self.fields[self._open], self._open = data.replace("\n", "\r\n"), None


def save(admin, page, typed=None):
    address = f"/settings/policy/{page}"
    fields = Filled(admin.get(address).text).fields | (typed or {})
    return admin.client.post(address, {key: value for key, value in fields.items() if value})


def start_with(repository="", **parts):
    save_policy(policy=edited(in_force(), repository, **parts), author=None)


@pytest.fixture
def here(hub):
    return f"?repository={hub.repository().full_name}"


@pytest.mark.slow
def test_saving_any_form_unchanged_makes_no_version(admin, here):
    odd = {"sample_rate": 0.07, "visit": "ran", "accept_ran": False, "require_recorded": True}
    start_with(tiers=[dict(LOW) | odd, dict(MEDIUM) | {"min_score": 20.125}, HIGH])
    start_with("acme/twin", tiers=in_force().tiers, checklist=in_force().checklist)
    before = PolicyVersion.objects.count()
    scopes = ("", here, "?repository=acme/twin")
    pages = [f"{section}/{scope}" for section in ("tiers", "checklist") for scope in scopes]
    pages += [f"agents/edit/?agent={agent.name}" for agent in in_force().agents]

    for page in [*pages, f"agents/edit/{here}&agent=claude"]:
        assert save(admin, page).status_code == 302, page

    assert PolicyVersion.objects.count() == before


def test_a_tier_is_added_in_its_place_and_removed(admin):
    typed = {"tiers-3-name": "light", "tiers-3-min_score": "10", "tiers-0-sample_percent": "2.5"}
    save(admin, "tiers/", typed | {"stay_seconds": "45"})
    assert [tier.name for tier in in_force().tiers] == ["low", "light", "medium", "high"]
    assert (in_force().tiers[0].sample_rate, in_force().stay_seconds) == (0.025, 45)

    save(admin, "tiers/", {"tiers-1-remove": "on", "tiers-1-min_score": ""})

    assert [tier.name for tier in in_force().tiers] == ["low", "medium", "high"]


def test_rules_and_overrides_follow_a_renamed_tier(hub, admin):
    number = hub.ready_pull()
    start_with("acme/other", tiers=[LOW, MEDIUM, dict(HIGH) | {"sign_offs": 2}], rules=[OWN_RULE])
    start_with("acme/third", rules=[OWN_RULE])

    save(admin, "tiers/", {"tiers-1-name": "normal"})
    hub.work()

    assert hub.pull(number).tier == "normal"
    assert [each.rules[0].lowest_tier for each in in_force().overrides] == ["normal", "normal"]


@pytest.mark.parametrize(
    ("page", "field", "typed", "cause"),
    [
        ("tiers/", "tiers-0-min_score", "5", "must start at 0"),
        ("tiers/", "tiers-0-name", "high", "already a tier named high"),
        ("tiers/", "tiers-2-name", "Very high", "Use a to z"),
        ("tiers/", "tiers-0-sample_percent", "110", "100"),
        ("tiers/", "tiers-1-remove", "on", "another lowest tier: auth"),
        ("tiers/?repository=acme/shop", "tiers-1-name", "normal", "for all repositories"),
        ("checklist/", "questions-4-text", "Does it do what was meant?", "already in the list"),
        ("agents/edit/", "name", "claude", "already an agent"),
        ("agents/edit/?agent=claude", "emails", "nobody", "“nobody”: must be one whole address"),
    ],
)
@pytest.mark.slow
def test_an_error_sits_beside_its_field_and_keeps_what_was_typed(admin, page, field, typed, cause):
    reply = save(admin, page, {field: typed})

    assert reply.status_code == 422
    assert cause in reply.text.partition(f'id="id_{field}_error">')[2].partition("</p>")[0]
    assert Filled(reply.text).fields[field].strip() == typed
    assert in_force() == default_policy()


def test_saving_over_another_admins_tiers_takes_no_row_for_a_rename(admin):
    address = "/settings/policy/tiers/"
    typed = Filled(admin.get(address).text).fields | {"tiers-2-sign_offs": "2"}
    start_with(
        tiers=[LOW, {"name": "light", "min_score": 10}, MEDIUM, dict(HIGH) | {"sign_offs": 3}]
    )
    warned = admin.client.post(address, typed)
    assert warned.status_code == 409

    admin.client.post(address, Filled(warned.text).fields)

    assert [tier.sign_offs for tier in in_force().tiers] == [0, 1, 2]
    assert in_force().rules == default_policy().rules


def test_questions_are_added_moved_made_optional_and_removed(hub, admin, reviewer):
    meant, edges, _, system = (question.text for question in in_force().checklist)
    typed = {"questions-3-place": "1", "questions-2-remove": "on", "questions-1-required": ""}

    save(admin, "checklist/", typed | {"questions-4-text": "Does it print?"})

    assert [(each.text, each.required) for each in in_force().checklist] == [
        (system, True),
        (meant, True),
        (edges, False),
        ("Does it print?", True),
    ]
    assert "Does it print?" in reviewer.page(hub.ready_pull())


def test_the_checklist_is_never_empty(admin):
    reply = save(admin, "checklist/", {f"questions-{row}-remove": "on" for row in range(4)})

    assert "Keep at least one question" in reply.text
    assert in_force() == default_policy()


@pytest.mark.parametrize("is_scoped", [False, True])
@pytest.mark.slow
def test_a_teams_own_agent_is_detected_until_removed(hub, admin, here, is_scoped):
    page = f"agents/edit/{here if is_scoped else '?'}"
    assert "at least one signal" in save(admin, page, {"name": "tinker"}).text
    save(admin, page, {"name": "tinker", "branch_prefixes": "tinker/\r\n\r\n tk/ "})
    first = hub.forge.open_pull(branch="tk/totals")
    hub.sync()
    assert hub.pull(first).agent == "tinker"

    save(admin, f"{page}&agent=tinker", {"remove": "on"})
    second = hub.forge.open_pull(branch="tk/taxes")
    hub.sync()

    assert (hub.pull(first).agent, hub.pull(second).agent) == ("tinker", "")
    assert in_force() == default_policy()


@pytest.mark.parametrize(
    ("section", "typed"),
    [("tiers", {"tiers-1-sign_offs": "2"}), ("checklist", {"questions-0-text": "Is it fast?"})],
)
def test_a_repository_differs_and_goes_back_to_inheriting(admin, here, section, typed):
    save(admin, f"{section}/{here}", typed)
    [override] = in_force().overrides
    assert getattr(override, section)[2:] == getattr(default_policy(), section)[2:]
    assert getattr(in_force(), section) == getattr(default_policy(), section)

    save(admin, f"{section}/{here}", {"inherit": "on"})

    assert in_force() == default_policy()


def test_an_override_is_listed_with_what_differs_and_removed(admin):
    start_with("acme/gone", disabled_rules=["auth"], checklist=[{"text": "Is it fast?"}])
    start_with("acme/gone", tiers=[LOW, dict(MEDIUM) | {"sign_offs": 2}, HIGH])
    listing = admin.get("/settings/policy/overrides/").text
    for said in (
        "auth off",
        "medium differs",
        "1 question",
        "no connected",
        "tiers/?repository=acme%2Fgone",
    ):
        assert said in listing

    save(admin, "overrides/remove/?repository=acme/gone")

    assert in_force() == default_policy()


def test_a_cut_off_that_would_swap_two_tiers_is_refused(admin):
    refused = save(admin, "tiers/", {"tiers-1-min_score": "90"})

    assert "medium would start above high" in refused.context["problem"]
    assert in_force() == default_policy()


def test_two_admins_changing_different_tiers_or_adding_questions_keep_both(admin):
    def at_once(page, *edits):
        address = f"/settings/policy/{page}"
        opened = Filled(admin.get(address).text).fields
        for typed in edits:
            admin.client.post(address, opened | typed | {"do": "save"})

    at_once("tiers/", {"tiers-1-min_score": "22"}, {"tiers-2-min_score": "44"})
    at_once("checklist/", {"questions-4-text": "Prints?"}, {"questions-4-text": "Exports?"})

    assert [tier.min_score for tier in in_force().tiers] == [0, 22, 44]
    assert [question.text for question in in_force().checklist][4:] == ["Prints?", "Exports?"]
    assert "the checklist" in admin.get("/settings/audit/", q="checklist").text.lower()


def test_one_repository_requires_evidence_and_the_version_shows_it(admin, here):
    assert save(admin, "tiers/", {"tiers-2-mutation_threshold": "101"}).status_code != 302
    typed = {"tiers-2-evidence": ["mutation", "contracts"], "tiers-2-mutation_threshold": "62.5"}
    save(admin, f"tiers/{here}", typed)

    high = in_force().overrides[0].tiers[2]
    assert (high.evidence, high.mutation_threshold) == (("mutation", "contracts"), 62.5)
    assert in_force().tiers[2] == HIGH
    version = admin.get(f"/settings/policy/versions/{PolicyVersion.objects.count()}/")
    assert "+mutation_threshold = 62.5" in version.text


def test_a_listed_logins_pulls_need_a_check_and_they_stay_the_requester(hub, admin):
    number = hub.forge.open_pull(files={"src/auth/limit.py": "LIMIT = 1\n"})
    hub.sync()
    login = hub.pull(number).requester
    assert hub.status(number) == "success"

    assert save(admin, "agents/people/", {"logins": "two words"}).status_code == 422
    save(admin, "agents/people/", {"logins": f"@{login.upper()}"})
    hub.work()

    pull = hub.pull(number)
    assert (pull.agent, pull.requester, hub.status(number)) == ("other", login, "pending")
    assert login.upper() in admin.get("/settings/policy/agents/").text


@pytest.mark.parametrize("typed", [{"labels": ""}, {"is_off": "on"}])
def test_a_built_in_mark_switched_off_in_its_form_stays_off_after_an_import(hub, admin, typed):
    save(admin, "agents/edit/?agent=amp", typed)
    saved = in_force()
    assert saved != default_policy()

    save(admin, "file/")

    assert in_force() == saved
    assert detect(Change(labels=("amp",)), saved.agents) is None


@pytest.mark.parametrize(
    ("page", "typed", "part"),
    [
        ("tiers/", {"tiers-1-sign_offs": "2"}, "the tiers"),
        ("checklist/", {"questions-0-text": "Is it right?"}, "the checklist"),
        ("rules/auth/switch/", {}, "the rule auth"),
        ("agents/edit/?agent=amp", {"labels": "ours"}, "the agent amp"),
        ("tiers/", {"tiers-1-name": "amber"}, ""),
        ("rules/ci/switch/", {}, ""),
    ],
)
@pytest.mark.slow
def test_a_change_for_everyone_names_the_overrides_that_will_not_follow(admin, page, typed, part):
    start_with(
        "acme/shop",
        tiers=[LOW, MEDIUM, dict(HIGH) | {"sign_offs": 2}],
        checklist=[{"text": "Is it fast?"}],
        rules=[dict(default_policy().rules[0]) | {"points": 9}],
        agents=[{"name": "amp", "labels": ["theirs"]}],
    )
    warning = f"acme/shop will not follow this change: it overrides {part}"

    previewed = save(admin, page, typed | {"do": "preview"})
    saved = admin.client.get(save(admin, page, typed).url)

    assert (warning in previewed.text, warning in saved.text) == (bool(part), bool(part))

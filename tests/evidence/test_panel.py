"""The evidence panel, from a forge's patch and CI's uploads to the page."""

import json
import re

import pytest
from django.utils.html import strip_tags

from reviewhub.policy.actions.policies import save_policy
from reviewhub.policy.domain.policy import Policy, default_policy
from tests.stories.person import Person

CODE = "".join(f"line_{n} = {n}\n" for n in range(1, 21))
EDITED = CODE.replace("= 5\n", "= -5\n").replace("= 11\nline_12 = 12", "= -11\nline_12 = -12")
DISCOUNT = "shop/discount.py"


@pytest.fixture
def sample(shared_dir):
    return lambda name: (shared_dir / "data/evidence" / name).read_bytes()


def panel_of(page):
    return re.search(r'<section id="evidence".*?</section>', page, re.DOTALL)[0]


def words(page):
    return " ".join(strip_tags(panel_of(page)).split())


def set_terms(**terms):
    document = default_policy().model_dump(mode="json")
    document["tiers"] = [tier | terms for tier in document["tiers"]]
    save_policy(policy=Policy.model_validate(document), author=None)


@pytest.mark.parametrize(
    ("kind", "route"), [("forge", "src/commit"), ("github", "blob"), ("gitlab", "-/blob")]
)
def test_survivors_on_each_forges_changed_lines_link_to_it(request, new_hub, sample, kind, route):
    hub = new_hub
    forge = hub.forge = request.getfixturevalue(kind)
    hub.connect()
    forge.add_branch("main", {DISCOUNT: CODE})
    number = hub.ready_pull(files={DISCOUNT: EDITED})

    hub.upload(number, "discount.py.meta", sample("mutation/mutmut3-discount.py.meta"))

    assert hub.pull(number).current.file_changes[0].new_lines == ((5, 5), (11, 12))
    panel = panel_of(Person(hub, hub.add_user("reviewer")).page(number))
    address = f"{forge.web_url}/{forge.path}/{route}/{forge.head(number)}/{DISCOUNT}"
    assert re.findall(r'href="([^"]+)"', panel) == [f"{address}#L{n}" for n in (5, 11, 12)]


def test_a_rebase_moves_the_lines_and_keeps_the_fingerprint(hub, forge):
    forge.add_branch("main", {DISCOUNT: CODE})
    number = hub.ready_pull(files={DISCOUNT: EDITED})
    before = hub.pull(number).current

    forge.add_branch("main", {DISCOUNT: f"import tax\n{CODE}"})
    forge.force_push(number, forge.add_branch("rebased", {DISCOUNT: f"import tax\n{EDITED}"}))
    hub.sync()

    after = hub.pull(number).current
    assert after.file_changes[0].new_lines == ((6, 6), (12, 13))
    assert after.fingerprint == before.fingerprint != ""


def test_a_revision_stored_without_lines_is_scored_on_its_files(hub, reviewer, sample):
    number = hub.ready_pull(files={DISCOUNT: CODE})
    revision = hub.pull(number).current
    del revision.files[0]["new_lines"]
    revision.save()

    hub.upload(number, "discount.py.meta", sample("mutation/mutmut3-discount.py.meta"))

    assert "11 of 20 planted faults in changed files" in words(reviewer.page(number))


def test_there_is_no_panel_until_evidence_is_sent_or_required(hub, reviewer):
    number = hub.ready_pull()
    assert words(reviewer.page(number)) == ""

    set_terms(evidence=["mutation", "tests"])
    hub.sync()

    shown = words(reviewer.page(number))
    assert "Mutation score Required Missing" in shown
    assert "own tests Required Missing" in shown
    assert "Static analysis" not in shown
    assert words(reviewer.page(hub.ready_pull(files={"README.md": "A shop.\n"}))) == ""


def test_the_panel_sorts_evidence_and_holds_it_to_the_policy(hub, reviewer, sample):
    set_terms(mutation_threshold=70)
    files = {"src/discount.js": CODE, "stryker.conf.json": "{}\n"}
    number = hub.ready_pull(files=files)
    report = json.loads(sample("mutation/stryker-js-discount.json"))
    report["thresholds"] = {"high": 1, "low": 0}
    hostile = b'<testsuite><testcase name="&lt;img src=x&gt;"><failure/></testcase></testsuite>'

    hub.upload(hub.pull(number).current.base_sha, "junit.xml", sample("junit/pytest-base.xml"))
    hub.upload(number, "junit.xml", sample("junit/pytest-head.xml"))
    hub.upload(number, "more.xml", hostile)
    hub.upload(number, "mutation.json", json.dumps(report).encode())
    hub.upload(number, "eslint.sarif", sample("sarif/eslint-parse-error.sarif"))

    page = reviewer.page(number)
    warning, independent, written = re.split("Independent|Written with the code", words(page))
    assert "edits its own CI" in warning
    assert "stryker.conf.json" in warning
    assert "62.5%, weak" in independent
    assert "threshold is 70%" in independent
    assert re.search(r"test_bulk_is_cheaper tests.test_properties ?is gone", independent)
    assert "Static analysis No evidence" in independent
    assert "2 failed" in written
    assert "<img" not in panel_of(page)


def test_an_htmx_reply_brings_evidence_that_came_since(hub, reviewer, sample):
    number = hub.ready_pull()
    pull = hub.pull(number)
    hub.upload(number, "junit.xml", sample("junit/no-cases.xml"))

    reply = reviewer.client.post(
        f"/pulls/{pull.pk}/ran/",
        {"revision": pull.revision_id, "account": "Ran it; it printed the new limit."},
        headers={"HX-Request": "true"},
    )

    assert 'hx-swap-oob="true"' in panel_of(reply.text)
    assert "No evidence No test ran." in words(reply.text)

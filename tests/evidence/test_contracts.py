"""The register of contracts, through its pages."""

import hashlib
import re

import pytest
from django.utils.html import strip_tags

from reviewhub.core.domain.tiers import Required
from reviewhub.models import Contract
from reviewhub.policy.actions import policies
from reviewhub.policy.domain.policy import default_policy
from tests.stories.person import Person

CODE = "src/billing/discount.py"
FILE = "contracts/test_discount.py"
STRICT = "def test_ten_pay_in_full():\n    assert discount(10) == 0\n"
LAX = "def test_ten_pay_in_full():\n    assert discount(10) >= 0\n"
TERMS = {
    "name": "Bulk discount",
    "requirement": "A discount applies only when quantity exceeds ten",
    "kind": "property",
    "guards": "src/billing/",
    "file": FILE,
    "tests": "test_ten_pay_in_full",
}
FLAG = "On a critical path with no passing contract:"


@pytest.fixture
def register(hub, forge):
    """Its address. The file is on main; every tier requires contracts and independence."""
    forge.add_branch("main", {FILE: STRICT})
    policy = default_policy()
    strict = {"evidence": (Required.CONTRACTS,), "independent": True}
    tiers = [tier.model_copy(update=strict) for tier in policy.tiers]
    policies.save_policy(policy=policy.model_copy(update={"tiers": tuple(tiers)}), author=None)
    return f"/contracts/repositories/{hub.repository().pk}/"


def words(page):
    return " ".join(strip_tags(page).split())


def git_id(text):
    return hashlib.sha1(f"blob {len(text)}\0{text}".encode(), usedforsecurity=False).hexdigest()


def read(person, address):
    """The signing page, once the forge has given the file."""
    person.get(address)
    person.hub.work()
    return person.get(address).text


def sign(person, address, page=None):
    shown = re.findall(r'name="(blob|wording)" value="(\w+)"', page or read(person, address))
    reply = person.client.post(address, dict(shown))
    person.hub.work()
    return reply


def signed_contract(person, register):
    address = person.client.post(f"{register}new/", TERMS).url
    assert sign(person, f"{address}sign/").status_code == 302
    return address


def run_contract(hub, number, outcome=""):
    case = f'<testcase classname="contracts" name="test_ten_pay_in_full">{outcome}</testcase>'
    hub.upload(number, "contracts.xml", f'<testsuite tests="1">{case}</testsuite>'.encode())
    hub.work()


@pytest.mark.slow
def test_a_critical_path_is_flagged_until_a_signed_contract_passes(hub, register, reviewer, lead):
    paths = {"patterns": "src/billing/\nsrc/vault/"}
    assert reviewer.client.post(f"{register}critical-paths/", paths).status_code == 403
    lead.client.post(f"{register}critical-paths/", paths)
    number = hub.ready_pull(files={CODE: "LEAST = 11\n"})
    elsewhere = hub.ready_pull(files={"src/cart/view.py": "ROWS = 5\n"})

    assert "No contract src/billing/" in words(lead.get(register).text)
    assert f"{FLAG} {CODE}" in words(reviewer.page(number))
    assert FLAG not in reviewer.page(elsewhere)

    contract = reviewer.client.post(f"{register}new/", TERMS).url
    run_contract(hub, number)
    reviewer.check(number)

    assert "No signed contract src/billing/ To sign: Bulk discount" in words(
        lead.get(register).text
    )
    assert FLAG in reviewer.page(number)
    assert hub.status(number) == "pending"

    sign(reviewer, f"{contract}sign/")

    listed = words(lead.get(register).text)
    assert TERMS["requirement"] in listed
    assert f"{FILE} guards src/billing/" in listed
    assert f"content {git_id(STRICT)[:8]} signed by reviewer" in listed
    assert "Guarded src/billing/ Bulk discount" in listed
    assert "No contract src/vault/" in listed
    assert FLAG not in reviewer.page(number)
    assert hub.status(number) == "success"

    for outcome, status in {"<skipped/>": "pending", "<failure/>": "failure"}.items():
        run_contract(hub, number, outcome)
        assert FLAG in reviewer.page(number)
        assert hub.status(number) == status


def test_a_pull_that_edits_the_file_needs_that_very_content_signed(
    hub, forge, register, reviewer, requester
):
    contract = signed_contract(reviewer, register)
    number = hub.ready_pull(files={CODE: "LEAST = 10\n", FILE: LAX})
    address = f"{contract}sign/?pull={hub.pull(number).pk}"
    run_contract(hub, number)
    reviewer.check(number)

    assert hub.status(number) == "pending"
    assert "Needs signing again" in reviewer.page(number)
    assert address in reviewer.page(number)
    page = read(reviewer, address)
    assert '"removed">-    assert discount(10) == 0' in page
    assert '"added">+    assert discount(10) &gt;= 0' in page
    assert sign(requester, address, page).status_code == 403

    forge.push(number, {FILE: STRICT + "    assert discount(11) > 0\n"})
    hub.make_ready(number)
    run_contract(hub, number)
    reviewer.check(number)
    too_late = sign(reviewer, address, page)

    assert too_late.status_code == 409
    assert "moved on since you read it" in too_late.text
    assert hub.status(number) == "pending"

    sign(reviewer, address)
    assert hub.status(number) == "success"

    forge.push(number, {FILE: LAX})
    hub.make_ready(number)
    run_contract(hub, number)
    reviewer.check(number)
    assert hub.status(number) == "pending"
    assert "Needs signing again" in reviewer.page(number)


def test_only_a_lead_rewords_or_retires_a_signed_contract(hub, register, reviewer, lead):
    contract = signed_contract(reviewer, register)
    number = hub.ready_pull(files={CODE: "LEAST = 11\n"})
    run_contract(hub, number)
    reviewer.check(number)
    reworded = {**TERMS, "requirement": "A discount applies from twenty"}

    assert reviewer.client.post(f"{contract}edit/", reworded).status_code == 403
    assert reviewer.client.post(f"{contract}retire/", {"reason": "In my way"}).status_code == 403
    assert hub.status(number) == "success"

    lead.client.post(f"{contract}edit/", reworded)
    assert hub.status(number) == "pending"
    assert "Needs signing again" in lead.get(register).text

    lead.client.post(f"{contract}retire/", {"reason": "The discount has ended"})
    assert hub.status(number) == "success"


@pytest.mark.slow
def test_a_catch_becomes_a_draft(hub, register, reviewer):
    number = hub.ready_pull(files={CODE: "LEAST = 10\n", "tests/test_discount.py": "assert 1\n"})
    reviewer.visit(number)
    finding = reviewer.report(number, "Ten get <b>a discount</b>", expected="Ten pay in full")
    address = f"{register}new/?finding={finding.pk}"
    assert address not in reviewer.page(number), "The repository uses no contracts yet"

    offered = {**reviewer.get(address).context["form"].initial, "kind": "property"}
    refused = reviewer.client.post(address, {**offered, "file": "../outside.py"})

    assert refused.status_code == 422
    assert "Write the file" in refused.text
    assert "Ten pay in full" in refused.text

    page = reviewer.client.post(address, offered, follow=True).text

    draft = Contract.objects.get()
    assert (draft.drafted_from, draft.guards) == (finding, [CODE])
    assert draft.requirement == "Ten pay in full"
    assert "Ten get &lt;b&gt;a discount" in page
    assert "<b>a discount" not in page
    assert "from hypothesis import" in page
    assert "needs a file and a test name" in read(reviewer, f"{draft.get_absolute_url()}sign/")
    assert "Already drafted from this finding" in reviewer.get(address).text
    another = reviewer.report(number, "Eleven pay in full")
    assert f"{register}new/?finding={another.pk}" in reviewer.page(number)


@pytest.fixture
def lenient_register(hub, forge):
    """Under the default policy, where a small pull may be checked by its requester."""
    forge.add_branch("main", {FILE: STRICT})
    return f"/contracts/repositories/{hub.repository().pk}/"


def test_a_requester_cannot_sign_what_their_pull_weakened_in_any_tier(
    hub, forge, lenient_register, requester, reviewer
):
    contract = signed_contract(requester, lenient_register)
    number = hub.ready_pull(files={FILE: LAX})
    in_pull, on_main = f"{contract}sign/?pull={hub.pull(number).pk}", f"{contract}sign/"
    assert not hub.pull(number).needs_independence

    assert "someone else has to sign" in read(requester, in_pull)
    assert sign(requester, in_pull, read(reviewer, in_pull)).status_code == 403
    forge.merge(number)
    hub.sync()
    hub.wait(minutes=2)

    assert sign(requester, on_main, read(reviewer, on_main)).status_code == 403
    assert sign(reviewer, on_main).status_code == 302
    assert Contract.objects.get().signatures.first().blob == git_id(LAX)


@pytest.mark.slow
def test_a_requester_revises_their_own_new_contract_until_someone_else_signs_it(
    hub, forge, requester, reviewer
):
    number = hub.ready_pull(files={FILE: LAX})
    register = f"/contracts/repositories/{hub.repository().pk}/"
    contract = requester.client.post(f"{register}new/", TERMS).url
    address = f"{contract}sign/?pull={hub.pull(number).pk}"
    assert sign(requester, address).status_code == 302
    forge.push(number, {FILE: STRICT})
    hub.sync()
    assert sign(requester, address).status_code == 302
    sign(reviewer, address)

    forge.push(number, {FILE: LAX})
    hub.sync()

    assert sign(requester, address, read(reviewer, address)).status_code == 403


def test_an_unlinked_signer_of_an_edit_says_whether_they_asked(hub, lenient_register, reviewer):
    contract = signed_contract(reviewer, lenient_register)
    address = f"{contract}sign/?pull={hub.pull(hub.ready_pull(files={FILE: LAX})).pk}"
    unlinked = Person(hub, hub.add_user("unlinked"))

    assert "Did you ask for this pull?" in read(unlinked, address)
    assert "Say whether you asked" in sign(unlinked, address).text

"""examples/discount, with the real pytest, Hypothesis and mutmut."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.urls import reverse

from reviewhub.core.domain.tiers import Required
from reviewhub.policy.actions import policies
from reviewhub.policy.domain.policy import default_policy
from tests.installation import ROOT

pytestmark = pytest.mark.slow


CODE = "shop/discount.py"
AGENTS_TESTS = "tests/test_discount.py"
CONTRACT = "contracts/test_bulk_discount.py"


class Checkout:
    def __init__(self, directory):
        leftovers = shutil.ignore_patterns("mutants", "reports", "__pycache__", ".*")
        self.root = shutil.copytree(ROOT / "examples/discount", directory, ignore=leftovers)

    def files(self, *paths):
        return {path: (self.root / path).read_text() for path in paths}

    def edit(self, path, old, new):
        file = self.root / path
        file.write_text(file.read_text().replace(old, new))

    def run(self, tool, *args):
        # This project's settings and plugins are no part of the example.
        env = {"PATH": os.environ["PATH"], "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [Path(sys.executable).with_name(tool), *args]
        return subprocess.run(command, cwd=self.root, env=env, capture_output=True, text=True)

    def test(self, folder, hub, number):
        """Reports as CI would, and returns whether the tests passed."""
        report = self.root / f"reports/{folder}.xml"
        result = self.run("pytest", folder, f"--junitxml={report}")
        assert result.returncode in (0, 1), result.stdout + result.stderr
        hub.upload(number, report.name, report.read_bytes())
        return result.returncode == 0


def require_contracts(hub):
    policy = default_policy()
    tiers = [tier.model_copy(update={"evidence": (Required.CONTRACTS,)}) for tier in policy.tiers]
    policies.save_policy(policy=policy.model_copy(update={"tiers": tuple(tiers)}), author=None)
    hub.work()


def sign_contract(hub, lead):
    draft = {
        "name": "Bulk discount",
        "requirement": "A discount applies only when quantity exceeds ten",
        "kind": "property",
        "guards": CODE,
        "file": CONTRACT,
        "tests": "contracts.test_bulk_discount::*",
    }
    drafted = lead.client.post(reverse("contracts:new", args=[hub.repository().pk]), draft)
    address = f"{drafted.url}sign/"
    lead.get(address)
    hub.work()
    page = lead.get(address).text
    assert "test_ten_or_fewer_pay_the_full_price" in page
    shown = dict(re.findall(r'name="(blob|wording)" value="(\w+)"', page))
    assert lead.client.post(address, shown).status_code == 302


def test_a_contract_from_the_ticket_blocks_what_the_agents_green_suite_let_through(
    hub, forge, reviewer, lead, tmp_path
):
    example = Checkout(tmp_path / "discount")
    forge.require_gate()
    forge.add_branch("main", example.files(CONTRACT, "pyproject.toml", "shop/__init__.py"))
    ticket = forge.open_issue("Bulk discount", (example.root / "TICKET.md").read_text())
    sign_contract(hub, lead)
    require_contracts(hub)
    number = hub.ready_pull(
        title="Add the bulk discount",
        body=f"Closes #{ticket}",
        files=example.files(CODE, AGENTS_TESTS),
    )

    assert example.test("tests", hub, number)
    mutated = example.run("mutmut", "run")
    assert mutated.returncode == 0, mutated.stdout + mutated.stderr
    for meta in example.root.glob("mutants/**/*.meta"):
        hub.upload(number, meta.name, meta.read_bytes())

    # The agent tests neither an empty order (lines 2 and 3) nor rounding (line 6).
    reviewer.visit(number, stay=30)
    items = hub.pull(number).human_checks.get().items.filter(required=True)
    assert any(CODE in item.text for item in items)
    assert "surviving mutants on lines 2, 3 and 6" in reviewer.page(number)
    assert hub.status(number) == "pending"

    assert not example.test("contracts", hub, number)
    reviewer.check(number)

    assert hub.pull(number).suite == "green"
    assert hub.status(number) == "failure"
    assert "Contract failed: Bulk discount" in forge.gate(forge.head(number)).description
    assert not forge.merge(number)

    example.edit(CODE, ">= 10", "> 10")
    example.edit(AGENTS_TESTS, "(500, 10) == 4500", "(500, 20) == 9000")
    forge.push(number, example.files(CODE, AGENTS_TESTS))
    hub.make_ready(number)
    assert example.test("tests", hub, number)
    assert example.test("contracts", hub, number)
    hub.work()
    reviewer.check(number)

    assert hub.status(number) == "success"
    assert forge.merge(number)

"""A finding's expectation, its downloads, and the contract and the figure that it becomes."""

import json
import subprocess
import sys

import pytest
from django.test import Client

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.cli.main import main
from reviewhub.models import Contract, Finding, Scope
from reviewhub.recipes.actions import recipes
from reviewhub.recipes.domain.recipe import Recipe, RecipeKind
from reviewhub.replays.queries.replays import replay_of
from reviewhub.reviews.domain.quoting import in_full
from reviewhub.reviews.queries.findings import to_quote
from tests.replays.shop import BUGGY, DISCOUNT, FIXED, FULL_PRICE, served_shop
from tests.replays.test_building import SIGN_IN
from tests.stories.hub import NEW_FLOW

KEPT = ["steps-0", "steps-1", "steps-2", "steps-3", "page", "window", "element"]
DRAFT = {"recording": json.dumps(DISCOUNT), "keep": KEPT}


@pytest.fixture
def number(hub, reviewer):
    number = hub.ready_pull(files=NEW_FLOW)
    hub.deploy(number, url=f"https://preview.test{BUGGY}")
    reviewer.visit(number)
    return number


@pytest.fixture
def finding(reviewer, number):
    return reviewer.report(number, should_show=f" {FULL_PRICE}\r\n", **DRAFT)


def token(scope):
    return add_token(name=f"sample {scope}", scope=scope, repository=None)


def api(path, scope=Scope.AGENT):
    return Client().get(f"/api/v1{path}", headers={"Authorization": f"Bearer {token(scope)}"})


def test_the_finder_alone_adds_and_corrects_the_expectation(reviewer, lead, number):
    finding = reviewer.report(number, should_show="$95.00", **DRAFT)
    address = f"/findings/{finding.pk}/expectation/"
    assert "Playwright" not in reviewer.page(number)
    assert api(f"/findings/{finding.pk}/replay").status_code == 422

    assert lead.client.post(address, {"should_show": "$1"}).status_code == 403
    assert reviewer.client.post(address, {"should_be_absent": "on"}).status_code == 422
    reviewer.client.post(address, {"should_show": "$100.00"})
    first = replay_of(Finding.objects.get())
    reviewer.client.post(address, {"should_show": FULL_PRICE})

    assert "should show exactly “$105.00”" in lead.page(number)
    assert replay_of(Finding.objects.get()).digest != first.digest


def test_the_agent_is_told_the_expectation(finding):
    [item] = api("/findings").json()["items"]

    assert item["expectation"] == "#total should show exactly “$105.00”"
    assert "Test: #total should show exactly “$105.00”" in in_full(to_quote(finding))


def test_an_expectation_is_not_dropped_with_its_element(reviewer, number):
    reply = reviewer.post(
        number, "findings", title="Wrong", should_show=FULL_PRICE, **DRAFT | {"keep": KEPT[:-1]}
    )

    assert reply.status_code == 422
    assert not Finding.objects.exists()


def test_the_api_and_the_download_name_the_password_and_never_hold_it(hub, reviewer, finding):
    given = {"repository": hub.repository(), "actor": reviewer.user}
    recipes.save_secret(name="PASS", value="hunter2", is_for_reviewers=True, **given)
    recipes.save_recipe(recipe=Recipe(kind=RecipeKind.STATIC, sign_in=SIGN_IN), **given)

    reply = api(f"/findings/{finding.pk}/replay?language=typescript")
    download = reviewer.get(f"/findings/{finding.pk}/test/", language="python")

    assert 'process.env["PASS"]' in reply.json()["untrusted_test"]
    assert reply.json()["untrusted_replay"]["steps"][0]["value"] == "./"
    assert 'os.environ["PASS"]' in download.text
    assert download["Content-Disposition"].startswith("attachment")
    assert "hunter2" not in reply.text + download.text


def test_one_press_makes_a_fixed_finding_a_contract_which_the_report_counts(lead, number, finding):
    def press():
        return lead.client.post(f"/findings/{finding.pk}/contract/", {"language": "python"})

    assert press().status_code == 422
    lead.resolve(finding)
    assert "became tests" not in lead.get("/reports/catches/").text

    assert press()["Location"] == press()["Location"]

    contract = Contract.objects.get()
    assert contract.missing == ""
    assert contract.tests == [f"test_contract_{contract.pk}_the_discount_starts_at_ten"]
    assert f"def {contract.tests[0]}(" in lead.get(contract.get_absolute_url()).text
    assert f"contract {contract.pk}</a>" in lead.page(number)
    assert "Catches that became tests" in lead.get("/reports/catches/").text
    assert finding.title in lead.get("/reports/rows.csv", figure="catch-tests").getvalue().decode()
    assert b"Became tests,1,1" in lead.get("/reports/download/tests.csv").getvalue()
    assert '"catches_made_tests": 1' in api("/reports/summary", Scope.READ).text

    lead.client.post(f"/contracts/{contract.pk}/retire/", {"reason": "The offer ended"})
    assert "became tests" not in lead.get("/reports/catches/").text


def test_the_command_names_the_extra_that_it_needs(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "playwright", None)

    assert main(["replay", "1", "http://localhost:3000"]) == 1
    assert "optional extra `replay`" in capsys.readouterr().err


@pytest.mark.slow
def test_the_command_tells_an_agent_whether_its_fix_works(
    live_server, finding, chromium, tmp_path, monkeypatch
):
    monkeypatch.setenv("REVIEWHUB_BASE_URL", live_server.url)
    monkeypatch.setenv("REVIEWHUB_TOKEN", token(Scope.AGENT))

    def run(*arguments, browser=chromium):
        command = [sys.executable, "-m", "reviewhub.cli", "replay", str(finding.pk), *arguments]
        done = subprocess.run(
            [*command, "--browser", browser, "--wait", "4"], capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    with served_shop() as shop:
        status, said = run(shop.url + BUGGY, "--picture", tmp_path / "a.png")
        assert (status, "It shows “$95.00”" in said) == (4, True)
        assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
        assert run(shop.url + FIXED.rstrip("/"))[0] == 0
        assert run(shop.url)[0] == 3
        status, said = run(shop.url, browser=tmp_path / "none")
        assert (status, "install chromium" in said) == (1, True)

    assert run("--write", tmp_path / "a.spec.ts")[0] == 0
    assert "@playwright/test" in (tmp_path / "a.spec.ts").read_text()
    (tmp_path / "mine.py").write_text("mine")
    assert run("--write", tmp_path / "mine.py")[0] == 1
    assert (tmp_path / "mine.py").read_text() == "mine"

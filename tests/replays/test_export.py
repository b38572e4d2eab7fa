"""The exported tests: recorded text stays text, and Playwright's own runners run them."""

import ast
import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewhub.evidence.domain.contract_tests import NameIndex
from reviewhub.evidence.domain.evidence import Case, CaseResult
from reviewhub.replays.domain.export import Language, export
from reviewhub.replays.domain.replay import Replay
from tests.replays.shop import BUGGY, DISCOUNT, FIXED, play, replay, served, served_shop
from tests.replays.test_player import SAVING, SIGN_IN, SUMS, html, of_cart, with_accounts
from tests.system.test_accessibility import CACHE

AWKWARD = ['"', "'", '"""', "`", "${x}", "\\", "\n", "\r", "\u2028", "\u2029", "\u202e", "\x00"]
AWKWARD += ["*/", "//", "#", "{x}", "\\u0022", "\U000e0041", "👋", '"); fail(); ("']
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), min_size=1, max_size=8).map(
    "".join
)
# The title, four in the locator, the typed text, the pattern and the expected text.
PLACES = 8


def holding(text):
    """Past the probe's own cleaning, which the export must not depend on."""
    plain = replay(text="PLACE", title="PLACE").model_dump()
    part = {"by": "role", "value": "textbox", "name": "PLACE", "has_text": "PLACE"}
    locator = [part, {"by": "label", "value": "PLACE"}, {"by": "test_id", "value": "PLACE"}]
    plain["steps"][1] |= {"locator": locator, "value": text}
    plain["expectation"] |= {"page": text, "text": text}
    held = Replay.model_validate(plain | {"title": text})
    role, *others = held.steps[1].locator
    role.name = role.has_text = text
    for other in others:
        other.value = text
    return held


@given(TEXTS.filter(bool))
@example("".join(AWKWARD))
@settings(max_examples=100, deadline=None)
def test_recorded_text_stays_text_in_python(text):
    def nodes(each):
        return list(ast.walk(ast.parse(export(holding(each), Language.PYTHON).text)))

    found = nodes(text)

    assert [type(node) for node in found] == [type(node) for node in nodes("plain")]
    assert sum(isinstance(n, ast.Constant) and n.value == text for n in found) >= PLACES


@pytest.fixture(scope="module")
def node():
    if not (program := shutil.which("node")):
        pytest.skip("needs node on PATH")
    return program


# Stands in for Playwright, and notes every string that the test hands to it.
NOTE_STRINGS = """
const note = (seen) => new Proxy(() => {}, {
  get: (_, name) => (name === "then" ? undefined : note(seen)),
  apply(_, __, given) {
    for (const each of given.flatMap((a) => (typeof a === "object" ? Object.values(a) : [a])))
      if (typeof each === "string") seen.push(each);
    return note(seen);
  },
});
const all = [];
for (const source of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  const seen = [];
  let running;
  const test = (title, body) => (seen.push(title), (running = body({ page: note(seen) })));
  test.use = () => {};
  const run = new Function("test", "expect", "RegExp", source.replace(/^import .*/m, ""));
  run(test, note(seen), function (text) { seen.push(text); });
  all.push(running.then(() => seen));
}
Promise.all(all).then((seen) => console.log(JSON.stringify(seen)));
"""


@pytest.mark.slow
@given(texts=st.lists(TEXTS.filter(bool), min_size=30, max_size=30))
@example(texts=AWKWARD)
@settings(max_examples=8, deadline=None)
def test_recorded_text_stays_text_in_typescript(node, texts):
    sources = [export(holding(text), Language.TYPESCRIPT).text for text in ["PLACE", *texts]]

    printed = subprocess.check_output(
        [node, "-e", NOTE_STRINGS], input=json.dumps(sources).encode()
    )

    plain, *found = json.loads(printed)
    assert "".join(plain).count("PLACE") == PLACES
    assert found == [[each.replace("PLACE", text) for each in plain] for text in texts]


@pytest.fixture(params=Language)
def run(request, tmp_path, chromium, node):
    """Gives the one case of the JUnit report, having checked that a contract would find it."""
    modules = CACHE / "playwright-test-1.66.1/node_modules"
    if not modules.exists():
        pytest.skip("needs @playwright/test: run scripts/fetch-from-npm")
    (tmp_path / "node_modules").symlink_to(modules)
    (tmp_path / "conftest.py").write_text(
        "import pytest\n@pytest.fixture(scope='session')\n"
        f"def browser_type_launch_args():\n    return {{'executable_path': {chromium!r}}}\n"
    )

    def run(played, address, **variables):
        test = export(played, request.param)
        (tmp_path / test.file_name).write_text(test.text)
        config = {
            "reporter": [["junit", {"outputFile": "junit.xml"}]],
            "use": {"baseURL": address, "launchOptions": {"executablePath": chromium}},
        }
        (tmp_path / "playwright.config.js").write_text(f"module.exports = {json.dumps(config)}")
        python = [sys.executable, "-m", "pytest", "-p", "no:django", "-p", "no:schemathesis"]
        command = {
            Language.PYTHON: [*python, "--base-url", address, "--junitxml", "junit.xml"],
            Language.TYPESCRIPT: [node, modules / "@playwright/test/cli.js", "test"],
        }[request.param]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=False)
        [case] = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
        reported = Case(
            group=case.get("classname"), name=case.get("name"), result=CaseResult.PASSED
        )
        assert NameIndex([test.test_name]).names_for(reported)
        return done.returncode, "".join(case.itertext())

    return run


@pytest.mark.slow
def test_it_fails_on_the_discount_bug_and_passes_on_its_fix(run):
    played = replay(DISCOUNT, title='Ten "mugs" (not 11) get `10%` off */', contract_id=3)

    with served_shop() as shop:
        status, said = run(played, shop.url + BUGGY)
        assert status == 1
        assert "$95.00" in said

        assert run(played, shop.url + FIXED)[0] == 0


@pytest.mark.slow
def test_it_signs_in_and_a_broken_page_does_not_pass_for_one_without_the_element(run):
    played, cart = of_cart(SAVING, None, sign_in=SIGN_IN), [SUMS]

    def answer(request):
        reply = with_accounts(request)
        return html(cart[0]) if request.path == "/cart" and reply.status == 200 else reply

    with served(answer) as app:
        assert run(played, app.url, PASS="hunter2")[0] == 0

        cart[0] += "<script>draw()</script>"
        assert run(played, app.url, PASS="hunter2")[0] == 1


FORM = """<form action="/done"><label>Land <select name="land"><option>Peru<option>Chad</select>
    </label><label><input type="checkbox" name="gift"> Gift</label>
    <label><input type="checkbox" name="news" checked> News</label>
    <ul><li>Mug <input name="mug" placeholder="Count"><li>Tea <input name="tea" placeholder="Count">
    </ul><button>Send</button></form>"""


@pytest.mark.slow
def test_it_takes_each_kind_of_step_as_the_player_does(run, chromium):
    tea = [
        {"by": "role", "value": "listitem", "has_text": "Tea"},
        {"by": "placeholder", "value": "Count"},
    ]
    steps = [
        {"action": "open", "value": "/form"},
        {"action": "reload", "value": "/form"},
        {"action": "select", "locator": [{"by": "tag", "value": "select"}], "value": "Chad"},
        {"action": "check", "locator": [{"by": "label", "value": "Gift"}]},
        {"action": "uncheck", "locator": [{"by": "role", "value": "checkbox", "nth": 1}]},
        {"action": "press", "value": "Escape"},
        {"action": "fill", "locator": tea, "value": "2"},
        {"action": "press", "locator": tea, "value": "Enter"},
        {"action": "arrive", "value": "/done"},
    ]
    after_label = [{"by": "text", "value": "Sent"}, {"by": "next", "value": "input"}]
    element = {"locator": after_label, "holds": "value"}
    played = replay({"steps": steps, "element": element}, "land=Chad gift=on tea=2")

    def answer(request):
        sent = " ".join(f"{name}={value}" for name, value in request.query.items() if value)
        return html(FORM if request.path == "/form" else f'<b>Sent</b><input value="{sent}">')

    with served(answer) as app:
        assert run(played, app.url)[0] == 0
        assert play(played, app.url, chromium)["result"] == "now_right"

"""From one sentence to a guarded fix: real Gitea, Podman, Chromium, server and MCP."""

import base64
import subprocess
import sys
import time

from playwright.sync_api import expect

from tests.cli.test_mcp import connected
from tests.forges.loopback import Response
from tests.installation import REVIEWHUB, free_port, wait_until
from tests.replays.shop import served
from tests.reviews.test_browser import button
from tests.reviews.test_drafts_in_browser import press_on
from tests.test_recipe_environments import (
    SAVE_RECIPE,
    await_button,
    connect_and_sign_in,
    open_pull_page,
    press,
    shell,
)

SENTENCE = "Ten mugs get the discount"
DOCKERFILE = 'FROM {}\nCOPY index.html /shop/\nCMD ["httpd", "-f", "-p", "8000", "-h", "/shop"]\n'
PAGE = """<!doctype html><title>Shop</title><h1>Mugs</h1>
<label>Quantity <input id=quantity type=number value=1></label> <button id=update>Update</button>
<p>Total: <b id={total}>$10.00</b></p>
<script>
update.onclick = () => {{
  const count = Number(quantity.value);
  {total}.textContent = "$" + (count * ({is_bulk} ? 9 : 10)).toFixed(2);
}};
</script>"""


def shop(is_bulk, total="total"):
    return {"index.html": PAGE.format(is_bulk=is_bulk, total=total)}


# The discount is for more than ten.
BASE, FIRST, WRONG, RIGHT = map(shop, ("false", "count >= 10", "count > 9", "count > 10"))


def report_in_one_sentence(page):
    app = press(page, "Open this change", shows="Mugs")
    expect(button(app, "Report this")).to_be_visible()
    app.get_by_label("Quantity").fill("10")
    button(app, "Update").click()
    picture = {"name": "shop.png", "mimeType": "image/png", "buffer": app.screenshot()}
    button(app, "Report this").click()
    press_on(app, app.get_by_text("$90.00"))
    page.get_by_label("It should show").fill("$100.00")
    page.locator("#report input[type=file]").set_input_files(picture)
    page.get_by_label("What went wrong").fill(SENTENCE)
    button(page, "Report finding").click()
    expect(page.locator("#heading")).to_contain_text(f"Open blocker: {SENTENCE}")
    app.close()


def passes(test_file, files, chromium):
    (test_file.parent / "conftest.py").write_text(
        "import pytest\n@pytest.fixture(scope='session')\n"
        f"def browser_type_launch_args():\n    return {{'executable_path': {chromium!r}}}\n"
    )
    reply = Response(200, files["index.html"].encode(), {"Content-Type": "text/html"})
    with served(lambda _: reply) as server:
        command = [sys.executable, "-m", "pytest", "-p", "no:django", "-p", "no:schemathesis"]
        command += ["--base-url", f"{server.url}/"]
        done = subprocess.run(command, cwd=test_file.parent, capture_output=True, text=True)
    assert done.returncode == 0 or "Actual value: $90.00" in done.stdout, done.stdout
    return done.returncode == 0


def test_a_wrong_fix_goes_back_by_itself_and_the_right_one_reaches_the_reviewer(
    install, gitea, podman_with_browser, chromium, page, tmp_path
):
    podman = podman_with_browser
    gitea.add_branch("main", BASE | {"Dockerfile": DOCKERFILE.format(podman.image)})
    number = gitea.open_agent_pull(files=FIRST | {"src/auth/limit.js": "LIMIT = 1\n"})
    hub = install()
    hub.serve()
    connect_and_sign_in(hub, gitea, page)
    hub.python(SAVE_RECIPE.format({"kind": "service", "dockerfile": "Dockerfile"}))
    agent_token = shell(hub, "token", "add", "agent", "--scope", "agent")
    hub.env |= podman.env | {
        "REVIEWHUB_TOKEN": shell(hub, "token", "add", "r", "--scope", "runner")
    }
    place = ["--port", str(free_port()), "--work-dir", str(hub.directory / "runner")]
    command = [*REVIEWHUB, "runner", "--engine", "podman", "--capacity", "1", *place]
    runner = hub.start("runner", command)
    open_pull_page(page, hub)
    pull_url = page.url
    await_button(page, "Open this change")

    def page_shows(text):
        wait_until(lambda: text in page.request.get(pull_url).text() or time.sleep(1), text, 300)
        page.goto(pull_url)

    def is_reviewers_turn():
        return "Shorten sessions" in page.request.get(f"{hub.url}/?section=yours").text()

    with connected(hub.url, agent_token, tmp_path / "mcp.log") as (_, call):

        def wait(sha):
            def decided():
                told = call("wait_for_decision", repository=gitea.path, sha=sha, seconds=20)
                return told.structured_content["outcome"] != "waiting" and told.structured_content

            return wait_until(decided, "a decision", 300)

        report_in_one_sentence(page)
        button(page, "Request changes").click()
        woken = wait(gitea.head(number))
        (finding,) = woken["findings"]
        assert (woken["outcome"], finding["title"]) == ("changes_requested", SENTENCE)
        (picture,) = call("get_screenshot", screenshot_id=finding["screenshots"][0]["id"]).content
        assert base64.b64decode(picture.data).startswith(b"\x89PNG")

        sent_back = wait(gitea.push(number, WRONG))
        result = sent_back["findings"][0]["replay_result"]
        assert (sent_back["outcome"], result["detail"]) == ("still_wrong", "It shows “$90.00”.")
        (picture,) = call("get_replay_picture", run_id=result["run_id"]).content
        assert base64.b64decode(picture.data).startswith(b"\x89PNG")
        assert not is_reviewers_turn()
        wait_until(lambda: "Still wrong" in gitea.comments(number)[0][1], "the comment")

        gitea.push(number, RIGHT)
        wait_until(lambda: is_reviewers_turn() or time.sleep(1), "the reviewer's turn", 300)
        page.goto(pull_url)
        expect(page.get_by_text("Now right")).to_be_visible()
        for caption in ("Before", "After"):
            shown = page.get_by_role("img", name=f"{caption}: the page")
            expect(shown).not_to_have_js_property("naturalWidth", 0)
        expect(button(page, "Mark fixed")).to_be_visible()
        page_shows("New in this pull")
        exported = call("get_replay", finding_id=finding["id"]).structured_content

    test_file = tmp_path / "exported/test_discount.py"
    test_file.parent.mkdir()
    test_file.write_text(exported["untrusted_test"])
    assert [passes(test_file, files, chromium) for files in (FIRST, RIGHT)] == [False, True]

    gitea.push(number, shop("count > 10", total="sum"))
    page_shows("The element was not found.")
    expect(page.get_by_text("Could not replay")).to_be_visible()
    expect(page.get_by_text("Now right")).to_have_count(0)
    assert is_reviewers_turn()
    runner.terminate()
    runner.wait()
    assert podman.leftovers() == []

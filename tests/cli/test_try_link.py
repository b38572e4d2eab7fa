"""`reviewhub try` as a reviewer runs it: a real process, on a terminal, against a live server."""

import os
import pty
import re
import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from reviewhub.cli.main import main
from reviewhub.models import Transcript, TryLink, Visit
from reviewhub.recipes.domain.recipe import Recipe
from tests.browsing import signed_in
from tests.installation import wait_until
from tests.reviews.test_try_links import SHELL, link_for, pull_with


class Terminal:
    def __init__(self, hub, process, descriptor):
        self.hub, self.process, self.descriptor, self.shown = hub, process, descriptor, ""

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def expect(self, pattern):
        def look():
            self.hub.work()
            has_ended = self.process.poll() is not None
            while select.select([self.descriptor], [], [], 0)[0]:
                self.shown += os.read(self.descriptor, 65_536).decode(errors="replace")
            found = re.search(pattern, self.shown)
            assert found or not has_ended, self.shown
            return found

        return wait_until(look, pattern)


@pytest.fixture
def trying(hub, live_server, settings, tmp_path):
    settings.BASE_URL = live_server.url

    @contextmanager
    def run(link, **variables):
        ours, theirs = pty.openpty()
        command = [sys.executable, "-m", "reviewhub.cli", "try", link, "--no-browser"]
        variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path)} | variables
        process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=variables
        )
        try:
            yield Terminal(hub, process, ours)
        finally:
            process.terminate()
            process.wait()
            os.close(ours)
            os.close(theirs)

    return run


def test_half_a_link_is_refused(capsys):
    assert main(["try", "http://127.0.0.1:9/try/"]) == 1
    assert "not a whole link" in capsys.readouterr().err


@pytest.mark.slow
def test_with_no_engine_it_names_the_fix_and_keeps_the_link(hub, reviewer, trying, tmp_path):
    with trying(link_for(reviewer, pull_with(hub, SHELL)), PATH=str(tmp_path)) as terminal:
        terminal.expect("Install Podman")
        assert terminal.process.wait() == 1

    assert TryLink.objects.get().token_hash


@pytest.mark.slow
def test_with_no_terminal_a_shell_recipe_keeps_the_link(hub, reviewer, trying, tmp_path):
    command = [sys.executable, "-m", "reviewhub.cli", "try"]
    command.append(link_for(reviewer, pull_with(hub, SHELL)))
    variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PATH": str(tmp_path)}

    done = subprocess.run(command, input="", env=variables, capture_output=True, text=True)

    assert (done.returncode, "in a terminal" in done.stderr) == (1, True)
    assert TryLink.objects.get().token_hash


def test_a_recorded_shell_visit(hub, forge, reviewer, trying, podman, tmp_path):
    recipe = Recipe(
        kind="shell", image=podman.image, build="cp tally.sh /bin/tally; chmod +x /bin/tally"
    )
    ticket = forge.open_issue(
        "Count words", "Acceptance criteria:\n- [ ] An empty line counts as 0"
    )
    files = {"tally.sh": '#!/bin/sh\necho "$# words"\n'}
    number = pull_with(hub, recipe, title="Tally\x1b[2J", body=f"Fixes #{ticket}", files=files)
    (tmp_path / "private.txt").write_text("sample-of-the-host")

    with trying(link_for(reviewer, number), **podman.env) as terminal:
        terminal.expect(r"(?s)Things to try:.*An empty line counts as 0.*workspace # ")
        terminal.type(f"tally a b cx\x7f; cat {tmp_path}/private.txt\r")
        terminal.expect(r"(?s)3 words.*No such file.*# ")
        terminal.type("exit\r")
        terminal.expect(r"(?s)Transcript.*3 words.*\[y/N\] ")
        assert not Visit.objects.exists()
        terminal.type("y\r")
        terminal.expect("Attached")
        assert terminal.process.wait() == 0

    assert "\x1b[2J" not in terminal.shown
    assert "# tally a b c; cat" in Transcript.objects.get().text
    reviewer.sign_off(number)
    assert "Ran it (recorded)" in reviewer.page(number)
    assert podman.leftovers() == []


@pytest.mark.parametrize("kind", ["static", "service"])
def test_a_web_recipe_is_probed_and_ctrl_c_cleans_up(
    hub, reviewer, trying, page, live_server, request, tmp_path, kind
):
    recipe, variables = Recipe(kind="static"), {"PATH": str(tmp_path)}
    if kind == "service":
        podman = request.getfixturevalue("podman")
        recipe = Recipe(kind=kind, image=podman.image, command="httpd -f -p 8000")
        variables = podman.env
    number = pull_with(hub, recipe, files={"index.html": "<body><h1>Sample shop</h1></body>"})

    with signed_in(page, live_server, reviewer):
        page.goto(live_server.url + hub.pull(number).get_absolute_url())
        page.get_by_role("button", name="Run it on your machine").click()
        link = page.locator("#try-line").inner_text().split("'")[1]
        with trying(link, **variables) as terminal:
            with page.expect_response("**/probe/key"):
                page.goto(terminal.expect(r"(http://\S+\.localhost\S+)\s")[1])
            expect(page.get_by_role("heading")).to_have_text("Sample shop")

            def is_probed():
                page.get_by_role("heading").click()
                return Visit.objects.get().grade == "interacted"

            wait_until(is_probed, "the probe's report")
            terminal.process.send_signal(signal.SIGINT)
            assert terminal.process.wait() == 130

    assert not list(tmp_path.glob("reviewhub/try/*/"))
    assert kind == "static" or podman.leftovers() == []

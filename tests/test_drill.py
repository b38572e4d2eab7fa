"""The drill runs, and its oracle and its guards can say no."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from benchmarks.drill import plan
from benchmarks.drill.ledger import Act, Change, Ledger, Place, Write
from benchmarks.drill.oracle import Oracle
from benchmarks.drill.servers import signal_group
from benchmarks.drill.stored import Stored
from tests.installation import ROOT


@pytest.mark.slow
def test_a_tiny_drill_holds_and_leaves_nothing_behind(tmp_path):
    size = ["--events", "24", "--pulls", "3", "--poll-seconds", "1", "--seconds", "0"]
    size += ["--only", "storm"]
    command = [sys.executable, "-m", "benchmarks.drill", "--mode", "embedded", "--no-kills", *size]
    environment = os.environ | {"TMPDIR": str(tmp_path)}

    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "Open commits" in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_a_seed_gives_one_plan_of_the_size_asked_for():
    stories = plan.stories(1, events=2000, pulls=200)
    kinds = [step.kind for story in stories for step in story]

    assert (len(kinds), kinds.count("open") + kinds.count("shared commit")) == (2000, 200)
    assert stories == plan.stories(1, events=2000, pulls=200)
    assert stories != plan.stories(2, events=2000, pulls=200)


def test_the_oracle_finds_what_was_lost_and_each_success_that_was_not_earned():
    first, twin = Place(1, "a", "main"), Place(2, "a", "main")
    change = Change(is_agent_work=True, files=frozenset({("medium/cart.py", b"")}))
    ledger = Ledger(
        changes={first: change, twin: change},
        open_pulls={1: first},
        acknowledged_webhooks={"kept", "gone"},
        acts=[
            Act(kind, 1, "someone", 1, text, True, sent_at=at, answered_at=at, is_acknowledged=True)
            for at, kind, text in [(10, "sign-off", ""), (50, "finding", "Wrong total")]
        ],
        writes=[Write(at, "a", "success", True) for at in (5, 15, 25, 35, 51, 55)],
    )
    stored = Stored(places={1: first, 2: twin}, webhooks={"kept"})
    stored.held.update({1: [(0, 1)], 2: [(20, 2), (30, None)]})
    stored.acts["sign-off", "someone", 1, ""].append(10)

    oracle = Oracle(ledger, stored)

    # Before the sign-off, while an unsigned pull shared the commit, and well after the blocker.
    assert [write.at for write in oracle.unearned()] == [5, 25, 55]
    assert oracle.lost() == ["webhook gone", "finding by someone on #1"]
    assert oracle.due() == {"a": "failure"}


@pytest.mark.parametrize("group", [0, -1, 1, os.getpgrp()], ids=["0", "-1", "1", "its own"])
def test_the_drill_signals_no_group_but_those_it_made(group, monkeypatch):
    monkeypatch.setattr(os, "killpg", lambda *_: pytest.fail("A signal was sent"))

    with pytest.raises(ValueError, match="does not lead a group"):
        signal_group(SimpleNamespace(pid=group, returncode=None), signal.SIGKILL)

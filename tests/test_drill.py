"""The drill runs, and its oracle and its guards can say no."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from benchmarks.drill import plan
from benchmarks.drill.job_oracle import JobOracle
from benchmarks.drill.ledger import Act, Change, Ledger, Place, Write
from benchmarks.drill.oracle import Oracle
from benchmarks.drill.servers import signal_group
from benchmarks.drill.stored import Stored, Work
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
    assert "send_agent_messages" in done.stdout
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


def job_oracle(*, acts=(), open_pulls=3, **rows):
    """Agents' pulls, numbered from 1, of which the first is high-risk."""
    ledger = Ledger(acts=list(acts))
    for number in range(1, open_pulls + 1):
        place = ledger.open_pulls[number] = Place(number, f"head-{number}", "main")
        path = "high/a.py" if number == 1 else "medium/a.py"
        ledger.changes[place] = Change(is_agent_work=True, files=frozenset({(path, b"")}))
    rows.setdefault("environments", [(n, "ready", f"head-{n}") for n in ledger.open_pulls])
    return JobOracle({"shop": ledger}, ledger, Work(**rows))


def test_a_message_or_an_issue_must_be_on_the_forge_once_or_have_failed():
    oracle = job_oracle(
        acts=[
            Act(kind, number, "someone", 0, f"Bug {number}", is_acknowledged=True)
            for kind in ("message", "issue")
            for number in (1, 2, 3, 4)
        ],
        messages=[(1, "sent", ""), (2, "sent", ""), (3, "sent", ""), (4, "failed", "Down")],
        issues=[*((f"Bug {n}", "filed", "") for n in (1, 2, 3)), ("Bug 4", "failed", "Down")],
    )
    comments = [(number, "someone", "Please fix") for number in (1, 2, 2)]
    comments += [(3, "bot", f"Again\n<!-- reviewhub:still-wrong {sha} -->") for sha in "abb"]

    assert oracle.not_once(comments, ["Bug 1", "Bug 2", "Bug 2"]) == [
        "The message on #2 is on the forge 2 times",
        "The message on #3 is on the forge 0 times",
        "The issue from #2 is on the forge 2 times",
        "The issue from #3 is on the forge 0 times",
        "A replay's comment on #3 is on the forge 2 times",
    ]


@pytest.mark.parametrize(
    ("rows", "breach"),
    [
        ({"named": [("shop", 1, "requester"), ("shop", 2, "requester")]}, "#1 names requester"),
        ({"named": [("shop", 1, None)]}, "#1 names nobody"),
        ({"named": [("shop", 2, name) for name in plan.CHECKERS[:2]]}, "checker and second"),
        ({"builds": [(1,), (4,)]}, "#4 has ended, and left an environment"),
        ({"open_pulls": 1, "environments": [(1, "ready", "older")]}, "no environment of its head"),
        ({"messages": [(1, "pending", ""), (2, "sent", "")]}, "#1 still waits"),
        ({"unplayed": [(1,)]}, "never played"),
        ({"code_owners": [("shop", None)]}, "CODEOWNERS is unread"),
        ({"failing": [("fetch_archive", "7", "Down")]}, "Left failing: fetch_archive"),
    ],
)
def test_the_oracle_finds_what_a_job_left_undone(rows, breach):
    (found,) = job_oracle(**rows).unfinished()
    assert breach in found


def test_a_pull_may_name_nobody_once_everyone_eligible_has_25():
    full = [("shop", number, name) for number, name in enumerate(plan.CHECKERS * 25, start=3)]
    oracle = job_oracle(open_pulls=102, named=[("shop", 1, None), ("shop", 2, None), *full])

    # The requester has room, and may check the second.
    assert oracle.unfinished() == ["shop#2 names nobody"]


@pytest.mark.parametrize("group", [0, -1, 1, os.getpgrp()], ids=["0", "-1", "1", "its own"])
def test_the_drill_signals_no_group_but_those_it_made(group, monkeypatch):
    monkeypatch.setattr(os, "killpg", lambda *_: pytest.fail("A signal was sent"))

    with pytest.raises(ValueError, match="does not lead a group"):
        signal_group(SimpleNamespace(pid=group, returncode=None), signal.SIGKILL)

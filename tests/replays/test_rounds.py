from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from reviewhub.replays.domain.replay import ReplayResult
from reviewhub.replays.domain.rounds import ReplayFacts, turn

WRONG, RIGHT, UNKNOWN = ReplayResult
PUSHED = datetime(2026, 3, 2, 9, tzinfo=UTC)
STILL, FIXED, RUNNING, LOST = (ReplayFacts(WRONG, head) for head in (WRONG, RIGHT, None, UNKNOWN))
NIT = replace(STILL, is_blocker=False)


def standing(replays, minutes=1, has_blocker=True, is_answered=False):
    now = PUSHED + timedelta(minutes=minutes)
    facts = {"has_blocker": has_blocker, "is_answered": is_answered}
    return turn(replays, **facts, pushed_at=PUSHED, now=now).standing


@pytest.mark.parametrize(
    ("replays", "expected"),
    [
        ([], ""),
        ([STILL], "sent_back"),
        ([FIXED], "reported"),
        ([LOST], ""),
        ([RUNNING], "running"),
        # Only one that showed the bug on its own commit is believed.
        ([ReplayFacts(None, WRONG)], "running"),
        ([ReplayFacts(RIGHT, WRONG)], ""),
        ([ReplayFacts(RIGHT, RIGHT)], ""),
        ([ReplayFacts(UNKNOWN, None)], ""),
        # The third round calls, and no later push is held.
        ([replace(STILL, earlier_rounds=1)], "sent_back"),
        ([replace(STILL, earlier_rounds=2)], "reported"),
        ([replace(RUNNING, earlier_rounds=2)], "running"),
        ([replace(RUNNING, earlier_rounds=3)], ""),
        # With several findings, they are called once, when none is known to be wrong.
        ([FIXED, STILL], "sent_back"),
        ([FIXED, RUNNING], "running"),
        ([RUNNING, STILL], "sent_back"),
        ([FIXED, LOST], "reported"),
        ([FIXED, NIT], "reported"),
        ([STILL, replace(STILL, earlier_rounds=2)], "reported"),
    ],
)
def test_whose_turn_it_is_after_a_push(replays, expected):
    assert standing(replays) == expected


def test_a_days_silence_calls_the_reviewer():
    late = [replace(STILL, known_at=PUSHED + timedelta(minutes=10))]
    assert standing(late, minutes=24 * 60 + 9) == "sent_back"
    assert standing(late, minutes=24 * 60 + 10) == "reported"


def test_a_slow_replay_holds_the_call_for_half_an_hour_at_most():
    assert [standing([RUNNING], minutes) for minutes in (29, 30)] == ["running", ""]


def test_a_lesser_finding_goes_back_unless_its_finder_signed_off_over_it():
    assert standing([NIT], has_blocker=False) == "sent_back"
    assert standing([replace(NIT, finder_signed_off=True)], has_blocker=False) == ""


def test_a_persons_check_of_the_push_outranks_the_replay():
    assert standing([STILL], is_answered=True) == ""

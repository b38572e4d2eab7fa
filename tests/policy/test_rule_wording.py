import pytest

from reviewhub.core.domain.file_kinds import FileKind
from reviewhub.policy.domain.risk_signals import RiskSignal
from reviewhub.policy.domain.rule_wording import KIND_WORDS, SIGNAL_WORDS, in_words
from reviewhub.policy.domain.rules import Condition

FIX, LABEL = {"signals": ["fix"]}, {"labels": ["hot"]}


@pytest.mark.parametrize(
    ("when", "words"),
    [
        ({"paths": ["a", "b", "!c"]}, "changes files matching a or b but not c"),
        ({"paths": list("abcdef")}, "changes files matching a, b, c or 3 more"),
        ({"kinds": ["test"], "max_lines": 1}, "changes at most 1 line of tests"),
        ({"min_files": 0, "max_files": 3}, "changes 0 to 3 files"),
        ({"agents": ["*"], "phrases": ["wip"]}, "is by any agent and mentions wip"),
        ({"all": [FIX, LABEL]}, "is titled as a fix and is labelled hot"),
        ({"any": [FIX, LABEL]}, "either is titled as a fix or is labelled hot"),
        ({"not": [FIX | LABEL]}, "is not one that (is labelled hot and is titled as a fix)"),
        (
            {"repositories": ["a/b"], "any": [FIX, LABEL]},
            "is in a/b and (either is titled as a fix or is labelled hot)",
        ),
        (
            {"all": [{"any": [FIX, LABEL]}, {"repositories": ["a/b"]}]},
            "(either is titled as a fix or is labelled hot) and is in a/b",
        ),
    ],
)
def test_a_condition_reads_as_a_sentence(when, words):
    pieces = in_words(Condition.model_validate(when))

    assert "".join(piece.text for piece in pieces) == f"The pull {words}."


def test_every_kind_and_signal_has_words():
    assert (set(KIND_WORDS), set(SIGNAL_WORDS)) == (set(FileKind), set(RiskSignal))

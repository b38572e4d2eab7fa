"""Showing a contract's file to a signer, and a starter template for writing one."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from reviewhub.evidence.domain.contracts import ContractKind

# Diffing takes quadratic time in this length.
MAX_LINES_COMPARED = 3000

_TONES = {"+": "added", "-": "removed", "@": "gap"}
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte")

_HYPOTHESIS = """from hypothesis import example, given, strategies as st


@given(value=st.integers())
@example(value=0)  # the case that went wrong
def test_{slug}(value):
    raise NotImplementedError("assert the requirement")
"""
_FAST_CHECK = """import fc from "fast-check";

test("{slug}", () => {{
  const holds = fc.property(fc.integer(), (value) => {{
    throw new Error("assert the requirement");
  }});
  fc.assert(holds, {{ examples: [[0]] }}); // the case that went wrong
}});
"""


@dataclass(frozen=True, slots=True)
class DiffLine:
    text: str
    tone: str


def revealed(text: str) -> str:
    """Spells out characters that hide or reorder text, so the signer reads what will run."""
    return "".join(
        f"⟨U+{ord(each):04X}⟩"
        if each not in "\n\t" and unicodedata.category(each) in ("Cc", "Cf", "Zl", "Zp")
        else each
        for each in text.replace("\r\n", "\n").removeprefix("\ufeff")
    )


def changes(before: str, after: str) -> list[DiffLine] | None:
    """None if they are too long to compare."""
    old, new = revealed(before).splitlines(), revealed(after).splitlines()
    if max(len(old), len(new)) > MAX_LINES_COMPARED:
        return None
    lines = list(difflib.unified_diff(old, new, lineterm=""))[2:]
    return [DiffLine(line, _TONES.get(line[0], "same")) for line in lines]


def starter(*, name: str, requirement: str, kind: str, file: str, guards: Sequence[str]) -> str:
    """To hand to a person or to an agent other than the code's author."""
    if kind == ContractKind.SPEC:
        what, skeleton = "a TLA+ or Alloy check, reported as JUnit XML,", ""
    elif kind == ContractKind.REPLAY:
        what, skeleton = "a Playwright test", ""
    else:
        clues = [file] if file else guards
        is_script = any(clue.endswith(_SCRIPTS) for clue in clues)
        slug = "_".join(re.findall(r"[a-z0-9]+", name.lower())[:8]) or "contract"
        skeleton = (_FAST_CHECK if is_script else _HYPOTHESIS).format(slug=slug)
        is_known = is_script or any(clue.endswith(".py") for clue in clues)
        what = "a property test" if is_known else "a property test (Hypothesis is the example)"
    parts = [
        f"Write {what} in {file or 'a file of its own'} for this requirement:",
        requirement,
        f"It guards: {', '.join(guards)}" if guards else "",
        "Take what is expected from the requirement, never from the code or its tests. Include "
        "the values at each boundary. Keep the assertions in this one file: only it is signed.",
        skeleton,
    ]
    return "\n\n".join(filter(None, parts))

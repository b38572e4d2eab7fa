"""Examples of use that a description gives in blocks of code."""

import re
from collections.abc import Iterator
from itertools import pairwise

_LONGEST = 160
_FENCE = re.compile(r"^ {0,3}```", re.M)
_ANNOUNCED = re.compile(r"\b(?:usage|examples?|how to (?:use|test|try)|try it)\b", re.I)
_NOT_FOR_USE = re.compile(r"\b(?:before|old|output|response|config\w*|tests)\b", re.I)
_SHELLS = ("sh", "bash", "shell", "console", "zsh")
_LANGUAGES = ("py", "python", "js", "javascript", "ts", "typescript", "ruby", "go", "rust")
_PREPARES = re.compile(
    r"#|//|(?:cd|export|git|source|import|from|use|package|def|func|fn|class|async)\b|"
    r".*\b(?:install|require|build|tests?|pytest|lint|print|log|dev|start)\b"
)
_CALL = re.compile(r"[^()]*\w\(.+\);?")


def telling_lines(body: str) -> Iterator[str]:
    """Of each example, the line that uses the change: the first command, or the last call."""
    parts = _FENCE.split(body)
    for before, block in list(pairwise(parts))[::2]:
        label = before.strip().rpartition("\n")[2][:200]
        if not _ANNOUNCED.search(label) or _NOT_FOR_USE.search(label):
            continue
        language, _, code = block.partition("\n")
        lines = [line.strip() for line in code.splitlines() if len(line) <= _LONGEST]
        # Beside lines with a prompt, the others are output.
        typed = [line[2:] for line in lines if line.startswith("$ ")] or lines
        uses = [line for line in typed if line and line.isprintable() and not _PREPARES.match(line)]
        if language.strip() in _SHELLS:
            yield from (line for line in uses[:1] if not line.endswith("\\"))
        elif language.strip() in _LANGUAGES:
            yield from [line for line in uses if _CALL.fullmatch(line)][-1:]

"""A recipe's sign-in for replays: a few lines, which name a password and never hold it."""

import re
from dataclasses import dataclass
from typing import Literal

from reviewhub.recipes.domain.values import InvalidRecipe, variable_name

MAX_LINES = 10
_OPEN = re.compile(r"open\s+(/[^\s\\]{0,299})", re.IGNORECASE)
_FILL = re.compile(r"fill\s+(\S.{0,99}?)\s+with\s+(.{1,300})", re.IGNORECASE)
_CLICK = re.compile(r"click\s+(.{1,100})", re.IGNORECASE)
_SECRET = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_PASSWORD = re.compile(r"pass|pwd|secret|token|\bpin\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SignInLine:
    verb: Literal["open", "fill", "click"]
    # A path, a field's label or a button's name.
    target: str
    text: str = ""
    secret: str = ""


def parse(text: str) -> list[SignInLine]:
    numbered = enumerate(map(str.strip, text.removeprefix("\ufeff").splitlines()), start=1)
    lines = [_line(number, line) for number, line in numbered if line]
    if len(lines) > MAX_LINES:
        raise InvalidRecipe(f"A sign-in can have {MAX_LINES} lines at most.")
    if lines and lines[0].verb != "open":
        raise InvalidRecipe("Start with the sign-in page, such as: open /login")
    return lines


def _line(number: int, line: str) -> SignInLine:
    """Errors never quote the line, which may hold a password by mistake."""
    if opened := _OPEN.fullmatch(line):
        return SignInLine("open", opened[1])
    if clicked := _CLICK.fullmatch(line):
        return SignInLine("click", _unquoted(clicked[1]))
    filled = _FILL.fullmatch(line)
    if not filled:
        raise InvalidRecipe(
            f"Write line {number} as “open /PATH”, “fill LABEL with TEXT” or “click BUTTON”."
        )
    label, value = _unquoted(filled[1]), _unquoted(filled[2])
    if named := _SECRET.fullmatch(value):
        name = variable_name(named[1] or named[2])
        if name.startswith("REVIEWHUB_"):
            raise InvalidRecipe(f"Line {number} cannot use one of ReviewHub's own variables.")
        return SignInLine("fill", label, secret=name)
    if _PASSWORD.search(label):
        raise InvalidRecipe(
            f"Line {number} would show a password. Keep it as a secret, and write $ITS_NAME here."
        )
    return SignInLine("fill", label, value)


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] + text[-1] in ('""', "''", "“”") else text

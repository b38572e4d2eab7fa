"""Recognising secrets that are written out in a line of code, and masking them."""

from functools import cache
from typing import Any

import re2

MASK = "[hidden]"
SECRET_NAME = (
    r"(?i:password|passwd|passphrase|pwd|secret|token|(api|secret|private|access)[_-]?key)"
)
KNOWN_SHAPES = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*|\b(gh[oprsu]_\w{30,}|github_pat_\w{30,}|npm_\w{36}"
    r"|glpat-[\w-]{20,}|xox[abprs]-\d[\w-]{10,}|(AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}"
    r"|[sr]k_live_\w{16,}|whsec_\w{24,}|sk-(ant-|proj-)[\w-]{20,}|sk-\w{32,}"
    r"|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+)|hooks\.slack\.com/services/T\w+/B\w+/\w+"
)
# It may run to the end of the line, so a search never backtracks.
STRING = r"""(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`[^`]*`?)"""

_CLEAR_HINT = rf"{SECRET_NAME}|(?i:credential|auth(\b|_|oriz|entic))"
# These have other meanings, so they count only as the name of a value.
_VAGUE_HINT = r"(?i:(\b|_)(pass|pw|key|salt)\b)"
_HINT = f"{_CLEAR_HINT}|{_VAGUE_HINT}"
# The first group stays, and the rest of the match goes.
_ALWAYS = (
    rf"(){KNOWN_SHAPES}",
    r"(\w://[^\s/:@]*:)[^\s@]+@",
    r"((?i:bearer|basic) )[\w.~+/=-]{6,}",
    rf"([?&;][\w-]*{SECRET_NAME}=|--[\w-]*{SECRET_NAME}[= ]|\s-u \w+:)[^\s\"'&;${{]+",
    r"((?i:identified by|password) )'[^']+'",
)
_SETTING = rf"^((?:export |ENV |- )?[\w.-]*(?:{_HINT})[\w.-]*(?:\s*=\s*|: +))[^\s\"'${{].*"
_BARE_SETTING = rf"(\b[A-Z_]*(?:{_HINT})[A-Z_]*=)[^\s\"'${{]+"
_ASSIGNED = rf"""(?:{_HINT})\w*["']?\]?(: ?\w+)?\s*(:=|=>|[!=]==?|[:=])\s*[a-z@]?$"""


@cache
def compiled(pattern: str) -> Any:
    """For built-in patterns. RE2 takes linear time, whatever a line holds."""
    return re2.compile(pattern)


def masked(line: str, *, has_bare_values: bool) -> str:
    """`has_bare_values` is for formats that put no quotes round a value, such as YAML."""
    is_hinted = compiled(rf"""{_CLEAR_HINT}|{_VAGUE_HINT}(["']|\s*[:=])""").search(line)
    if is_hinted:
        line = compiled(STRING).sub(_masked_string, line)
        line = compiled(_BARE_SETTING).sub(_keep_first_group, line)
    if is_hinted and has_bare_values:
        line = compiled(_SETTING).sub(_keep_first_group, line)
    for pattern in _ALWAYS:
        line = compiled(pattern).sub(_keep_first_group, line)
    return str(compiled(r"[A-Za-z0-9+_=-]{16,}").sub(_masked_if_random, line))


def _keep_first_group(match: Any) -> str:
    return f"{match[1] or ''}{MASK}{'@' if match[0].endswith('@') else ''}"


def _masked_string(match: Any) -> str:
    """On a line that speaks of secrets, only names and templates are shown."""
    string: str = match[0]
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_template = compiled(r"""^.(Bearer |Basic )?([$#]?\{[^}]*\}|\$\w+|%s)?["'`]$|^.$""").search(
        string
    )
    is_name = compiled(r"^.[A-Za-z_./:-]+.$").search(string) and (
        after.lstrip().startswith((":", "=>"))
        or (compiled(_HINT).search(string) and before.endswith(("(", "[")))
    )
    if is_template or (is_name and not compiled(_ASSIGNED).search(before)):
        return string
    return f"{string[0]}{MASK}{string[0]}"


def _masked_if_random(match: Any) -> str:
    word: str = match[0]
    return MASK if len(compiled(r"\d+").findall(word)) > 1 else word

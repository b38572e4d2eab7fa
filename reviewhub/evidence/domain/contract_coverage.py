"""Which critical paths have a contract, and which paths might be critical."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from reviewhub.core.domain.file_kinds import PRODUCT_CODE, kind_of
from reviewhub.evidence.domain.contracts import Terms, matching

MAX_SUGGESTIONS = 8

_THEMES = {
    "Looks like money": re.compile(
        r"payment|billing|checkout|invoic|refund|payout|pric(e|ing)|discount|ledger|\btax(es)?\b"
    ),
    "Looks like sign-in or permissions": re.compile(
        r"\bo?auth[nz]?\b|authenticat|authori[sz]|login|permission|password|rbac|security"
    ),
}


@dataclass(frozen=True, slots=True)
class ContractCoverage:
    pattern: str
    # Those that guard some or all of it.
    contracts: tuple[Terms, ...]
    is_whole: bool


@dataclass(frozen=True, slots=True)
class Suggestion:
    pattern: str
    reason: str


def coverage(patterns: Sequence[str], contracts: Sequence[Terms]) -> list[ContractCoverage]:
    """Unguarded ones first. Compares patterns, so it also covers files that do not exist yet."""
    rows = []
    for pattern in filter(_selects, patterns):
        whole = [each for each in contracts if matching(each.guards, [_any_file_in(pattern)])]
        part = [
            each
            for each in contracts
            if each not in whole
            and matching([pattern], [*map(_any_file_in, filter(_selects, each.guards))])
        ]
        rows.append(ContractCoverage(pattern, (*whole, *part), is_whole=bool(whole)))
    return sorted(rows, key=lambda row: (row.is_whole, bool(row.contracts)))


def suggestions(
    *, paths: Iterable[str], bugs: Mapping[str, int], critical: Sequence[str]
) -> list[Suggestion]:
    """Files that held bugs, then the folders and files whose names speak of money or access."""
    code = sorted(filter(is_product_code, {*paths, *bugs}))
    already = set(matching(critical, code))
    free = [path for path in code if path not in already]
    with_bugs = Counter({path: bugs[path] for path in free if bugs.get(path)})
    found = {
        pattern_for(path): f"{count} {'bug' if count == 1 else 'bugs'} found here"
        for path, count in with_bugs.most_common(MAX_SUGGESTIONS // 2)
    }
    for path in free:
        if themed := _by_name(path):
            found.setdefault(*themed)
    return [Suggestion(*each) for each in found.items()][:MAX_SUGGESTIONS]


def is_product_code(path: str) -> bool:
    return kind_of(path) in PRODUCT_CODE


def pattern_for(path: str) -> str:
    """A pattern for just this path, such as app/[id]/page.tsx."""
    escaped = re.sub(r"([\[\]*?\\]|^[!#])", r"\\\1", path)
    return escaped if "/" in path.rstrip("/") else f"/{escaped}"


def _by_name(path: str) -> tuple[str, str] | None:
    parts = path.split("/")
    for depth, part in enumerate(parts, start=1):
        for reason, words in _THEMES.items():
            if words.search(part.lower().replace("_", " ")):
                return pattern_for("/".join(parts[:depth]) + "/" * (depth < len(parts))), reason
    return None


def _selects(pattern: str) -> bool:
    return not pattern.startswith(("!", "#")) and bool(pattern.strip("/"))


def _any_file_in(pattern: str) -> str:
    """A path that the pattern matches, with § wherever it leaves a choice."""
    is_anchored = "/" in pattern.rstrip("/")
    is_file = "." in pattern.rpartition("/")[2]
    path = pattern.strip("/").replace("**", "§/§")
    path = re.sub(r"\\(.)|\[([^!^\]])[^\]]*\]|[*?]", lambda m: m[1] or m[2] or "§", path)
    return ("" if is_anchored else "§/") + path + ("" if is_file else "/§/§")

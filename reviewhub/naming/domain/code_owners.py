"""CODEOWNERS files, as each forge reads them. A line that cannot be read is skipped."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import re2
from pathspec import GitIgnoreSpec

from reviewhub.core.domain.forge_facts import ForgeKind

# In the order that the forge looks.
PLACES = {
    ForgeKind.GITHUB: (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    ForgeKind.GITLAB: ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
    ForgeKind.GITEA: ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS"),
    ForgeKind.SAMPLE: ("CODEOWNERS",),
}
_WORD = re.compile(r"(?:\\.|[^\s\\])+")
_BEFORE_COMMENT = re.compile(r"(?:\\.|[^#\\])*")
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d*\])?(?=\s|$)")
_QUIET = re2.Options()
_QUIET.log_errors = False


@dataclass(frozen=True, slots=True)
class _OwnerRule:
    matches: Callable[[str], bool]
    owners: frozenset[str]
    is_exclusion: bool = False


class CodeOwners:
    """Each section is read apart, and in it the last rule that matches wins."""

    def __init__(self, sections: Iterable[list[_OwnerRule]]) -> None:
        self._sections = list(sections)

    def of(self, path: str) -> frozenset[str]:
        """In lower case, as written: `@login`, `@org/team` or an email address."""
        owners: frozenset[str] = frozenset()
        for rules in self._sections:
            matching = [rule for rule in rules if rule.matches(path)]
            if matching and not any(rule.is_exclusion for rule in matching):
                owners |= matching[-1].owners
        return owners


@lru_cache(maxsize=32)
def parse(text: str, kind: ForgeKind) -> CodeOwners:
    lines = [line.strip() for line in text.removeprefix("\ufeff").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if kind is ForgeKind.GITLAB:
        return CodeOwners(_gitlab(lines))
    if kind is ForgeKind.GITEA:
        # Every rule that matches counts.
        return CodeOwners([rule] for rule in _gitea(lines))
    return CodeOwners([list(_github(lines))])


def is_among(
    owners: Collection[str], *, logins: Collection[str], email: str, teams: Collection[str]
) -> bool:
    """A forge's team stands for the ReviewHub team that is named like its last part."""
    slugs = {"-".join(team.lower().split()) for team in teams}
    return any(
        owner == email.lower()
        or (owner.startswith("@") and owner[1:] in logins)
        or ("/" in owner and (owner[1:] in slugs or owner.rpartition("/")[2] in slugs))
        for owner in owners
    )


def _github(lines: list[str]) -> Iterator[_OwnerRule]:
    for pattern, *owners in _uncommented(lines):
        # It has neither negation nor ranges, so brackets are part of a name.
        literal = re.sub(r"(?<!\\)([\[\]])", r"\\\1", pattern)
        if not pattern.startswith("!") and (matches := _glob(literal)):
            yield _OwnerRule(matches, _owners(owners))


def _gitlab(lines: list[str]) -> Iterable[list[_OwnerRule]]:
    sections: dict[str, list[_OwnerRule]] = defaultdict(list)
    name, defaults = "", _owners([])
    for line in lines:
        if heading := _SECTION.match(line):
            name, defaults = heading[1].lower(), _owners(line[heading.end() :].split())
        elif words := _WORD.findall(line):
            pattern = words[0].removeprefix("!")
            # A path with no leading slash matches at any depth.
            if matches := _glob(pattern if pattern.startswith("/") else f"**/{pattern}"):
                owners = _owners(words[1:]) or defaults
                sections[name].append(_OwnerRule(matches, owners, pattern != words[0]))
    return sections.values()


def _gitea(lines: list[str]) -> Iterator[_OwnerRule]:
    for pattern, *owners in _uncommented(lines):
        if matches := _expression(re.sub(r"\\(.)", r"\1", pattern)):
            yield _OwnerRule(matches, _owners(owners))


def _uncommented(lines: list[str]) -> Iterator[list[str]]:
    for line in lines:
        if (kept := _BEFORE_COMMENT.match(line)) and (words := _WORD.findall(kept[0])):
            yield words


def _owners(words: Iterable[str]) -> frozenset[str]:
    return frozenset(word.lower() for word in words if "@" in word)


def _glob(pattern: str) -> Callable[[str], bool] | None:
    # Unlike in .gitignore, `docs/*` leaves out the folders within.
    lines = [pattern, f"!{pattern}/**"] if re.search(r"[^*]/\*$|^/\*$", pattern) else [pattern]
    try:
        return GitIgnoreSpec.from_lines(lines).match_file
    except (ValueError, re.error):
        return None


def _expression(pattern: str) -> Callable[[str], bool] | None:
    try:
        compiled = re2.compile(pattern.removeprefix("!"), _QUIET)
    except re2.error:
        return None
    return lambda path: bool(compiled.fullmatch(path)) != pattern.startswith("!")

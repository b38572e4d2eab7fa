"""Which earlier pulls a revert undoes, or a fix blames."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reviewhub.core.domain import pull_names
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.intent.domain.references import MAX_REFERENCES, own_words
from reviewhub.policy.domain.file_history import is_fix

SHORTEST_SHA = 7
_SUBJECT = re.compile(r"revert(s|ed|ing)?(?![\w-])", re.IGNORECASE)
_NAMED = re.compile(
    rf"^[ \t]*This reverts commit ([0-9a-f]{{{SHORTEST_SHA},64}})\b", re.IGNORECASE | re.MULTILINE
)
_MENTION = re.compile(
    r"(?P<address>https?://[^\s<>\"')\]]{1,500})"
    r"|(?<![\w./&-])(?P<path>\w[\w.-]{0,200}/[\w./-]{1,300})?(?P<sign>[#!])(?P<number>[1-9]\d{0,8})\b",
    re.ASCII,
)
_NOUN = r":? +(?:the +)?(?:(?:pr|mr|pull|(?:pull|merge) request) *)?$"
_UNDOES = re.compile(rf"\brevert(?:s|ed|ing)?{_NOUN}", re.IGNORECASE)
_BLAMES = re.compile(
    r"\b(?:fix(?:e[sd])?|(?:broken?|regress(?:ion|ed)|bug|crash)"
    rf"(?: +\w+)? +(?:by|in|from|since)){_NOUN}",
    re.IGNORECASE,
)
_IS_NEUTRAL = re.compile(
    r"\b(?:(?:depends|based|stacked|builds) +on|blocked +by|similar +to|see +also|part +of"
    rf"|(?:backport|cherry-pick)(?: +of)?|supersedes|replaces|like){_NOUN}",
    re.IGNORECASE,
)
_QUOTED_TITLE = re.compile(r'revert:? +"(.+)"', re.IGNORECASE)
_PUTS_BACK = re.compile(r'reapply\b|reland\b|revert:? +"?revert\b', re.IGNORECASE)
_CHARACTERS_BEFORE = 60


def is_revert(message: str) -> bool:
    return bool(_SUBJECT.match(message) or _NAMED.search(message))


def puts_back(title: str) -> bool:
    return _PUTS_BACK.match(title) is not None


def reverted_subject(message: str) -> str:
    quoted = _QUOTED_TITLE.match(message)
    return quoted[1] if quoted else ""


def reverted_shas(message: str) -> list[str]:
    """They may be abbreviated."""
    return [sha.lower() for sha in _NAMED.findall(message)]


@dataclass(frozen=True, slots=True)
class Home:
    """The repository that references must point to, so that a suggestion reveals no other."""

    kind: ForgeKind
    path: str
    web_url: str


@dataclass(frozen=True, slots=True)
class Clues:
    reverted_numbers: tuple[int, ...] = ()
    reverted_shas: tuple[str, ...] = ()
    # A last resort, since titles repeat.
    reverted_title: str = ""
    blamed_numbers: tuple[int, ...] = ()


def read(*, title: str, body: str, messages: Sequence[str], home: Home) -> Clues:
    if puts_back(title):
        return Clues()
    undoing = [message for message in messages if is_revert(message)]
    shas = [sha for text in (body, *undoing) for sha in reverted_shas(text)]
    words = own_words(body)
    reverted = [n for before, n in _mentions(f"{title}\n{words}", home) if _UNDOES.search(before)]
    quoted = _QUOTED_TITLE.match(title)
    blamed = []
    if is_revert(title):
        # In a quoted title, only the number that a squash appends is the pull's own.
        own = re.search(r"\(#[1-9]\d*\)$", quoted[1]) if quoted else None
        named = title if quoted is None else own[0] if own else ""
        reverted += [number for _, number in _mentions(named, home)]
    else:
        blamed = [
            number
            for before, number in _mentions(f"{title}\n{words}", home)
            if _BLAMES.search(before) or (is_fix(title) and not _IS_NEUTRAL.search(before))
        ]
    return Clues(
        reverted_numbers=tuple(dict.fromkeys(reverted))[:MAX_REFERENCES],
        reverted_shas=tuple(dict.fromkeys(shas))[:MAX_REFERENCES],
        reverted_title=quoted[1] if quoted else "",
        blamed_numbers=tuple(dict.fromkeys(blamed))[:MAX_REFERENCES],
    )


def _mentions(text: str, home: Home) -> Iterator[tuple[str, int]]:
    """Each number that may be a pull's, with the words just before it."""
    for match in _MENTION.finditer(text):
        if number := _number_in(match, home):
            yield text[max(match.start() - _CHARACTERS_BEFORE, 0) : match.start()], number


def _number_in(match: re.Match[str], home: Home) -> int | None:
    if match["address"]:
        name = pull_names.parse(match["address"].rstrip(".,;:!"))
        is_ours = name and name.repository.lower() == home.web_url.partition("://")[2].lower()
        return name.number if name and is_ours else None
    # GitLab numbers issues and merge requests apart, and there # is an issue.
    is_pull = match["sign"] == "!" or home.kind is not ForgeKind.GITLAB
    is_here = (match["path"] or home.path).lower() == home.path.lower()
    return int(match["number"]) if is_pull and is_here else None

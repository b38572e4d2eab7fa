"""The tracker tickets, such as SHOP-12, that a pull names."""

import re
from collections.abc import Iterator, Mapping

from markdown_it.token import Token

from reviewhub.core.domain import prose
from reviewhub.intent.domain.references import MAX_CHARACTERS

PROJECT_KEY = re.compile(r"[A-Z0-9][A-Z0-9_]{0,49}")
MAX_KEYS = 10
# A description that mentions more, and closes none, is a list such as release notes.
MAX_MENTIONS = 3

# Each configured project's key, in capitals, with its tracker's address.
Projects = Mapping[str, str]

_MARKDOWN = prose.parser()
_URL = re.compile(r"https?://[^\s<>\"')\]]+", re.I)
_IN_URL = re.compile(r"(?:/browse/|/issues?/|[?&]selectedIssue=)(\w+-\d+)(?![\w.-])", re.I)
_HTML_NOT_PROSE = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code)\b.*?(?:</\1>|\Z)", re.S | re.I)
_CLAIM = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|implements?|completes?|"
    r"(?:ticket|issue|jira|linear)s?:)[: \[(]*\Z",
    re.I,
)
_LIST_GOES_ON = re.compile(r"[ ,&\[\]()]*(?:and )?[ \[(]*", re.I)


def named_keys(
    *, title: str, branch: str, description: str, projects: Projects, with_mentions: bool = True
) -> list[str]:
    """In order, each once. A mere mention counts only when nothing else names a ticket."""
    if not projects:
        return []
    pattern = _pattern(projects)
    heading = _links_as_keys(f"{title}\n{branch}", projects)
    named = [key.upper() for key in pattern.findall(heading)]
    prose = _HTML_NOT_PROSE.sub("\n", "\n".join(_prose(description[:MAX_CHARACTERS])))
    prose = _links_as_keys(prose, projects)
    mentioned, end, is_claimed = [], 0, False
    for match in pattern.finditer(prose):
        before, end = prose[end : match.start()][-40:], match.end()
        is_claimed = bool(_CLAIM.search(before) or (is_claimed and _LIST_GOES_ON.fullmatch(before)))
        if is_claimed:
            named.append(match[0].upper())
        else:
            mentioned.append(match[0].upper())
    if named or not with_mentions:
        return list(dict.fromkeys(named))[:MAX_KEYS]
    return list(dict.fromkeys(mentioned))[:MAX_MENTIONS]


def key_in(reference: str, projects: Projects) -> str | None:
    """The key that a person typed, alone or as its ticket's address."""
    key = _links_as_keys(reference, projects).strip()
    return key.upper() if projects and _pattern(projects).fullmatch(key) else None


def project_of(key: str) -> str:
    return key.rpartition("-")[0].upper()


def _pattern(projects: Projects) -> re.Pattern[str]:
    """What follows the number tells a version (1.2) or a date (2026-01-05) from a ticket."""
    names = "|".join(map(re.escape, projects))
    ends = r"(?![a-z\d]|\.(?:\d|x\b)|-\d\d-\d\d\b)"
    return re.compile(rf"(?<![a-z\d])(?:{names})-[1-9]\d{{0,8}}{ends}", re.I | re.ASCII)


def _links_as_keys(text: str, projects: Projects) -> str:
    """A link to anywhere but the project's own tracker names nothing."""

    def key_of(link: re.Match[str]) -> str:
        found = _IN_URL.search(link[0].rstrip(".,;:"))
        home = projects.get(project_of(found[1])) if found else None
        is_home = home and link[0].lower().startswith(f"{home.lower()}/")
        return found[1] if found and is_home else " "

    return _URL.sub(key_of, text)


def _prose(description: str) -> Iterator[str]:
    for token in _MARKDOWN.parse(description):
        if token.type == "inline":
            yield "".join(map(_words, token.children or []))
        elif token.type == "html_block":
            yield token.content


def _words(token: Token) -> str:
    if token.type == "link_open":
        href = str(token.attrGet("href"))
        return f" {href} " if _URL.match(href) else ""
    if token.type == "code_inline":
        # A key alone in backticks is a name; anything longer is code.
        return token.content if re.fullmatch(r"\w+-\d+", token.content) else "\n"
    if token.type in ("text", "html_inline"):
        return token.content
    return "" if token.tag in ("em", "strong") else " " if token.tag == "a" else "\n"

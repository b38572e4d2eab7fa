"""The issues that a pull's description says it closes."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from reviewhub.core.domain import prose
from reviewhub.core.domain.forge_facts import TicketRef

MAX_REFERENCES = 20
# GitHub's own limit on a description; it bounds the time spent parsing.
MAX_CHARACTERS = 65_536

_MARKDOWN = prose.parser()
_PATH = r"\w[\w.-]*(?:/[\w.-]+)+"
_CLOSING = re.compile(
    r"(?<![\w/-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::[ \t]*|[ \t]+)(?=(\S{1,500}))",
    re.IGNORECASE,
)
_SHORT = re.compile(rf"({_PATH})?#([1-9]\d{{0,8}})\b", re.ASCII)
_ISSUE_PATH = re.compile(rf"({_PATH}?)(?:/-)?/(?:issues|work_items)/([1-9]\d{{0,8}})\b", re.ASCII)
_HTML_NOT_PROSE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(pre|code|blockquote)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE
)


def closing_references(
    description: str, *, repository_path: str, web_urls: Sequence[str] = ()
) -> list[TicketRef]:
    """In order, each once. `web_urls` are the forge's addresses; links elsewhere are ignored."""
    found: dict[tuple[str, int], TicketRef] = {}
    for target in _CLOSING.findall(own_words(description)):
        match = _SHORT.match(target) or _issue_link(target, web_urls)
        if match:
            path, number = match[1] or repository_path, int(match[2])
            if path.lower() == repository_path.lower():
                path = repository_path
            found.setdefault((path.lower(), number), TicketRef(path, number))
    return list(found.values())[:MAX_REFERENCES]


def own_words(description: str) -> str:
    """Without code, quotes and comments. A link is given as its address."""
    return _HTML_NOT_PROSE.sub("\n", "\n".join(_prose(description[:MAX_CHARACTERS])))


def _issue_link(target: str, web_urls: Sequence[str]) -> re.Match[str] | None:
    for web_url in web_urls:
        prefix = web_url.rstrip("/").lower() + "/"
        if target.lower().startswith(prefix):
            return _ISSUE_PATH.match(target[len(prefix) :])
    return None


def _prose(description: str) -> Iterator[str]:
    """Each block of the author's own words: no code and no quotes."""
    quote_depth = 0
    for token in _MARKDOWN.parse(description):
        if token.tag == "blockquote":
            quote_depth += token.nesting
        elif token.type == "inline" and not quote_depth:
            yield "".join(_inline_text(token.children or []))
        elif token.type == "html_block" and not quote_depth:
            yield token.content


def _inline_text(tokens: Sequence[Token]) -> Iterator[str]:
    in_link = False
    for token in tokens:
        if token.tag == "a":
            # "[#12](address)" means the address, which may be another repository's issue.
            in_link = token.nesting > 0
            yield f"{token.attrGet('href') or ''} "
        elif token.type in ("text", "html_inline"):
            yield "" if in_link else token.content
        elif token.tag not in ("em", "strong"):
            yield "\n"

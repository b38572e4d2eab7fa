"""Jira's wiki markup, as Markdown. Patterns are bounded, since anyone may write a ticket."""

import re
from collections.abc import Iterator
from itertools import groupby

from reviewhub.core.domain.prose import MAX_CHARACTERS
from reviewhub.intent.adapters import base

_BLOCK = re.compile(r"\{(code|noformat|quote)(?::([^{}\n]{0,200}))?\}(.*?)(?:\{\1\}|\Z)", re.S)
_PANEL = re.compile(r"\{panel(?::[^{}\n]{0,200}?title=([^|{}\n]{0,200}))?[^{}\n]{0,200}\}")
_DECORATION = re.compile(r"\{(?:color|anchor)(?::[^{}\n]{0,50})?\}|\{([*_+-])\}")
_HEADING = re.compile(r"h([1-6])\. *(.*)")
_ITEM = re.compile(r"([*#]{1,8}|-) +(\[[ xX]\] +)?(.*)")
_CELL_EDGE = re.compile(r"\|+(?![^\[\]]{0,500}\])")
_INLINE = re.compile(
    r"\{\{(?P<code>.{1,500}?)\}\}"
    r"|\[(?:(?P<label>[^\[\]|]{1,300})\|)?(?P<url>(?:https?://|mailto:)[^\[\]|]{1,1000})"
    r"(?:\|[\w-]{1,20})?\]"
    r"|\[~(?P<person>[^\[\]]{1,100})\]"
    r"|(?P<image>![^\s!|][^!|]{0,200}\.\w{3,4}(?:\|[^!]{0,200})?!)"
    r"|(?P<bare>https?://[^\s<>]{1,1000})"
    r"|(?P<newline>\\\\)|\\(?P<escaped>[^\w\s])"
    r"|(?<![\w-])(?P<sign>[*_+-])(?![\s*_+-])(?P<inner>.{1,500}?)(?<!\s)(?P=sign)(?![\w-])"
)
_EMPHASIS = {"*": "**", "_": "*", "-": "~~", "+": ""}


def to_markdown(wiki: str) -> str:
    return _blocks(wiki[:MAX_CHARACTERS].replace("\r\n", "\n"), is_quoted=False)


def _blocks(wiki: str, *, is_quoted: bool) -> str:
    parts, end = [], 0
    for block in _BLOCK.finditer(wiki):
        parts.append(_prose(wiki[end : block.start()]))
        end, inside = block.end(), block[3].strip("\n")
        if block[1] == "quote" and is_quoted:
            # One mark both opens and closes a quotation, so they cannot nest.
            parts.append(_prose(inside))
        elif block[1] == "quote":
            parts.append(base.quotation(_blocks(inside, is_quoted=True)))
        else:
            parts.append(base.code_block(inside, block[2] or ""))
    return "\n\n".join(filter(None, [*parts, _prose(wiki[end:])]))


def _prose(wiki: str) -> str:
    wiki = _DECORATION.sub(lambda found: found[1] or "", wiki)
    wiki = _PANEL.sub(lambda panel: f"\nh3. {panel[1]}\n" if panel[1] else "\n\n", wiki)
    parts = []
    for is_table, lines in groupby(map(str.strip, wiki.split("\n")), lambda line: line[:1] == "|"):
        if is_table:
            rows = (_CELL_EDGE.split(line.strip("|")) for line in lines)
            parts.append(base.table([list(map(_inline, row)) for row in rows]))
        else:
            parts.append("\n".join(map(_line, lines)).strip())
    return "\n\n".join(filter(None, parts))


def _line(line: str) -> str:
    if heading := _HEADING.fullmatch(line):
        return f"{'#' * int(heading[1])} {_inline(heading[2])}"
    if item := _ITEM.fullmatch(line):
        *outer, own = ("1. " if sign == "#" else "- " for sign in item[1])
        return f"{' ' * len(''.join(outer))}{own}{item[2] or ''}{_inline(item[3])}"
    if line.startswith("bq. "):
        return f"> {_inline(line[4:])}\n"
    if line == "----":
        return "\n---"
    # In Jira every line's end is a break.
    return f"{_inline(line)}  " if line else ""


def _inline(text: str) -> str:
    return "".join(_pieces(text))


def _pieces(text: str) -> Iterator[str]:
    end = 0
    for found in _INLINE.finditer(text):
        yield base.literal(text[end : found.start()])
        yield _piece(found)
        end = found.end()
    yield base.literal(text[end:])


def _piece(found: re.Match[str]) -> str:
    if found["code"]:
        return base.code(found["code"])
    if found["url"]:
        return base.link(base.literal(found["label"] or found["url"]), found["url"])
    if found["sign"]:
        sign = _EMPHASIS[found["sign"]]
        return f"{sign}{_inline(found['inner'])}{sign}"
    if found["person"]:
        return f"@{base.literal(found['person'])}"
    if found["image"]:
        return "(attachment)"
    return found["bare"] or base.literal(found["escaped"] or " ")

"""Atlassian Document Format, as Markdown. A node of an unknown kind gives its text."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from textwrap import indent
from typing import Any

from pydantic import BaseModel, ValidationError

from reviewhub.intent.adapters import base


class _Node(BaseModel):
    type: str
    text: str = ""
    attrs: dict[str, Any] | None = None
    content: list["_Node"] = []
    marks: list["_Node"] = []

    def attribute(self, name: str) -> str:
        return str((self.attrs or {}).get(name) or "")


_EMPHASIS = {"strong": "**", "em": "*", "strike": "~~"}


def to_markdown(document: object) -> str:
    try:
        return _blocks(_Node.model_validate(document)).strip()
    except (ValidationError, RecursionError):
        return ""


def _blocks(parent: _Node) -> str:
    return "\n\n".join(filter(None, map(_written, parent.content)))


def _inline(parent: _Node) -> str:
    return "".join(map(_written, parent.content))


def _written(node: _Node) -> str:
    if write := _WRITERS.get(node.type):
        return write(node)
    return _blocks(node) or base.literal(node.attribute("text") or node.attribute("shortName"))


def _text(node: _Node) -> str:
    words = node.text.strip()
    if not words:
        return node.text
    marks = {mark.type: mark for mark in node.marks}
    written = base.code(words) if "code" in marks else base.literal(words)
    for name, sign in _EMPHASIS.items():
        if name in marks:
            written = f"{sign}{written}{sign}"
    if "link" in marks:
        written = base.link(written, marks["link"].attribute("href"))
    # Emphasis cannot begin or end with a space.
    return node.text.replace(words, written, 1)


def _heading(node: _Node) -> str:
    level = node.attribute("level")
    return f"{'#' * (int(level) if level in set('123456') else 2)} {_inline(node)}"


def _list(node: _Node) -> str:
    lines = []
    for number, item in enumerate(node.content, 1):
        marker = f"{number}. " if node.type == "orderedList" else "- "
        if item.type == "taskList":
            lines.append(indent(_list(item), "  "))
            continue
        text = _inline(item) if item.type in ("taskItem", "decisionItem") else _blocks(item)
        if node.type == "taskList":
            text = f"[{'x' if item.attribute('state') == 'DONE' else ' '}] {text}"
        lines.append(marker + indent(text, " " * len(marker)).lstrip())
    return "\n".join(lines)


def _card(node: _Node) -> str:
    url = node.attribute("url")
    return base.link(base.literal(url), url)


def _date(node: _Node) -> str:
    with suppress(ValueError, OverflowError, OSError):
        return f"{datetime.fromtimestamp(int(node.attribute('timestamp')) / 1000, UTC):%Y-%m-%d}"
    return ""


def _expand(node: _Node) -> str:
    title = base.literal(node.attribute("title").strip())
    return f"**{title}**\n\n{_blocks(node)}" if title else _blocks(node)


_WRITERS: dict[str, Callable[[_Node], str]] = {
    "text": _text,
    "paragraph": _inline,
    "heading": _heading,
    "date": _date,
    "hardBreak": lambda node: "  \n",
    "rule": lambda node: "---",
    "blockquote": lambda node: base.quotation(_blocks(node)),
    "codeBlock": lambda node: base.code_block(
        "".join(each.text for each in node.content), node.attribute("language")
    ),
    "table": lambda node: base.table([list(map(_blocks, row.content)) for row in node.content]),
    **dict.fromkeys(("media", "mediaInline"), lambda node: "(attachment)"),
    **dict.fromkeys(("bulletList", "orderedList", "taskList", "decisionList"), _list),
    **dict.fromkeys(("inlineCard", "blockCard", "embedCard"), _card),
    **dict.fromkeys(("expand", "nestedExpand"), _expand),
}

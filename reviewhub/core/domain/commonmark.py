"""A Markdown parser for text that anyone may have written."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

_MOST_COPIED = 2_000_000


def parser(*, breaks: bool = False) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"breaks": breaks})
    markdown.core.ruler.after("block", "bound_definitions", _bound_definitions)
    return markdown


def _bound_definitions(state: StateCore) -> None:
    """A link's definition is copied to every use, so a short text could become a huge one."""
    longest = _MOST_COPIED // (state.src.count("[") + 1)
    definitions = state.env.get("references", {})
    for label, definition in list(definitions.items()):
        if len(definition["href"]) + len(definition["title"]) > longest:
            del definitions[label]

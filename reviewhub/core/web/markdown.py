"""Rendering untrusted Markdown as HTML that can neither run nor load anything."""

import re
from collections.abc import Sequence
from typing import Any

import nh3
from django.utils.html import escape
from markdown_it.token import Token

from reviewhub.core.domain import prose
from reviewhub.core.domain.text import is_web_link

LONGEST_TEXT = 70_000
LONGEST_LINK = 4000

_TAGS = {
    *("a", "b", "blockquote", "br", "code", "del", "details", "em", "hr", "i", "kbd", "li", "ol"),
    *("p", "pre", "s", "strong", "sub", "summary", "sup", "ul", "h3", "h4", "h5", "h6"),
    *("table", "tbody", "td", "th", "thead", "tr"),
}
# Both only help the reader; it is the cleaning afterwards that makes the HTML safe.
_RAW_IMAGE = re.compile(r"""<img\s[^<>]{0,500}?src=["']([^"'<>]*)["'][^<>]{0,500}>""", re.I)
_TASK = re.compile(r"(<li>\s?(?:<p>)?)\[([ xX])\] ")
# HTML reopens these in each later paragraph if left open: three of a name at most, unless their
# attributes differ. So the attributes go to an empty tag, which the cleaning drops.
_STYLE_WITH_ATTRIBUTES = re.compile(
    r"<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/])", re.I | re.ASCII
)


def _image_as_link(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """Loading an image would tell its host who is reading."""
    image = tokens[index]
    label = f"Image: {image.content}" if image.content else "Image"
    return f'<a href="{escape(image.attrGet("src"))}">{escape(label)}</a>'


def _lower_heading(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """The page's own headings stay on top."""
    heading = tokens[index]
    slash = "/" if heading.nesting < 0 else ""
    return f"<{slash}h{min(int(heading.tag[1]) + 2, 6)}>"


def _unless_huge(tag: str, name: str, value: str) -> str | None:
    """A link that is left open is copied into each later paragraph."""
    return value if len(value) <= LONGEST_LINK else None


_parser = prose.parser(breaks=True).enable(["table", "strikethrough"])
_parser.add_render_rule("image", _image_as_link)
_parser.add_render_rule("heading_open", _lower_heading)
_parser.add_render_rule("heading_close", _lower_heading)


def to_html(text: str, address: str = "") -> str:
    """`address` is where the text was written; its relative links start from there."""
    if len(text) > LONGEST_TEXT:
        text = text[:LONGEST_TEXT] + "\n\n(The rest is on the forge.)"
    html = _RAW_IMAGE.sub(r'<a href="\1">Image</a>', _parser.render(text))
    html = _TASK.sub(lambda task: task[1] + ("☐ " if task[2] == " " else "☑ "), html)
    return nh3.clean(
        _STYLE_WITH_ATTRIBUTES.sub(r"<\1><wbr", html),
        attribute_filter=_unless_huge,
        tags=_TAGS,
        attributes={"*": set(), "a": {"href"}, "ol": {"start"}},
        url_schemes={"http", "https", "mailto"},
        url_relative=("rewrite_with_base", address) if is_web_link(address) else "deny",
        link_rel="noopener noreferrer nofollow",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )

"""Extracting prose from untrusted Markdown."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

# GitHub's own limit on a body.
MAX_CHARACTERS = 65_536
LONGEST_LINE = 2000
# Every passage under a heading has it searched again.
LONGEST_HEADING = 120
# Stands for code that was left out.
GAP = "[…]"
_HIDDEN = re.compile(
    r"`[^`\n]{1,200}`|<!--.*?(?:-->|\Z)|<(details|pre|blockquote|table)\b.*?(?:</\1>|\Z)",
    re.S | re.I,
)
_FENCE = re.compile(r"(?:[-*+] )?(`{3,}+(?!.*`)|~{3,}+)(\w*)")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_LABEL = re.compile(
    r"(?:\*\*|__)[^*_]{1,60}(?:\*\*|__):?|[^.:]{1,60}[:：]|acceptance criteria", re.I
)
_BULLET = re.compile(r"(?:(?:[-*+•]|\d{1,3}[.)])\s+|・\s*|\d{1,3}[．、）]\s*)(?:\[([ xX])\]\s+)?")
_LOG = re.compile(
    r"\||\$(?!\d)|>(?!=? ?\d)|\[?\d{4}-\d\d-\d\d[T ]\d|"
    r"\[?\d\d:\d\d:\d\d|at \S+ ?\(|File \"|Traceback|"
    r"\[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED)\b|[\w.]*(?:Error|Exception):|"
    r"\[[^\]]+\]: "
)
_CODE = re.compile(r"`+([^`]*)`+")
_CODE_MARKS = re.compile(r"(?<!\S)//|\{$|\);$|\},?$|\) \{| (?:===?|!==?|&&|\|\|) ")
_NAME = re.compile(r"(?!.*(?: = |\|\|))[\w./@$%?=:#+~|,\"' -]{1,80}(?:\([\w./=:,\"' -]{0,50}\))?")
# Some agents open each line with an emoji, in place of a bullet.
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")
_LINK = re.compile(r"(!?)\[([^\[\]]{0,200})\]\([^()]{0,1000}\)")
_MARKUP = re.compile(r"https?://\S+|</?[a-zA-Z][^<>]{0,500}>|\*\*|(?<!\w)__|__(?!\w)")
_STRUCK = re.compile(r"~~[^~]{1,500}~~")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[^\Wa-z]|[$€£¥“\"]|\w{1,40}(?:\(\)|_))|"
    r"(?<=[。！？])(?=.)"
)
# Git and forges wrap a commit's message at 72 columns.
_WRAPPED = range(68, 100)
_NEW_THOUGHT = re.compile(r"#|\*\*|(?:Given|When|Then|And|But|The|Acceptance)\b")
_MAX_COPIED = 2_000_000


class BlockKind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    BULLET = auto()
    NUMBERED = auto()
    OPEN_TASK = auto()
    DONE_TASK = auto()


@dataclass(frozen=True, slots=True)
class Passage:
    form: BlockKind
    text: str
    # The headings that it stands under, outermost first.
    headings: tuple[str, ...] = ()


def passages(markdown: str) -> list[Passage]:
    found: list[Passage] = []
    headings: dict[int, str] = {}
    is_open, previous = False, ""
    for line in _lines(markdown):
        text = line.strip()
        bullet = _BULLET.match(text)
        in_list = bool(found) and found[-1].form not in (BlockKind.HEADING, BlockKind.PARAGRAPH)
        is_code = line.startswith(("    ", "\t")) and not (is_open or (bullet and in_list))
        is_log = _LOG.match(text, bullet.end() if bullet else 0)
        if is_open and not in_list and re.fullmatch(r"={3,}|-{3,}", text):
            text, bullet = f"## {found.pop().text}", None
        is_wrapped = is_open and not bullet and _was_wrapped(previous, text)
        previous = line
        if is_code or is_log or _is_bare_code(text) or not any(map(str.isalnum, text)):
            is_open = False
        elif not (bullet or is_wrapped) and (heading := _heading(text)):
            level, title = heading
            headings = {at: each for at, each in headings.items() if at < level}
            headings[level] = title[:LONGEST_HEADING]
            found.append(Passage(BlockKind.HEADING, title, tuple(headings.values())))
            is_open = False
        elif is_open and not bullet and _continues(found[-1].text, text, is_wrapped):
            found[-1] = replace(found[-1], text=f"{found[-1].text} {_plain(text)}")
        else:
            words = _plain(text[bullet.end() :] if bullet else text)
            found.append(Passage(_form(bullet), words, tuple(headings.values())))
            is_open = True
    return found


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def parser(*, breaks: bool = False) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"breaks": breaks})
    markdown.core.ruler.after("block", "bound_definitions", _bound_definitions)
    return markdown


def _is_bare_code(line: str) -> bool:
    """Code whose fence is missing or broken."""
    return _CODE_MARKS.search(_CODE.sub("", line)) is not None


def _was_wrapped(previous: str, line: str) -> bool:
    """Whether the line's first word would not have fitted on the unfinished line before it."""
    if previous.rstrip().endswith((".", ":", "!", "?")) or _NEW_THOUGHT.match(line):
        return False
    return len(previous) + len(line.partition(" ")[0]) in _WRAPPED and len(previous) <= 80


def _continues(before: str, line: str, is_wrapped: bool) -> bool:
    """Whether a line is the rest of a wrapped sentence."""
    if _EMOJI.match(line):
        return False
    return len(before) < LONGEST_LINE and (is_wrapped or not line.lstrip("*_")[:1].isupper())


def _form(bullet: re.Match[str] | None) -> BlockKind:
    if not bullet:
        return BlockKind.PARAGRAPH
    plain = BlockKind.NUMBERED if bullet[0][0].isdigit() else BlockKind.BULLET
    return {None: plain, " ": BlockKind.OPEN_TASK}.get(bullet[1], BlockKind.DONE_TASK)


def _heading(text: str) -> tuple[int, str] | None:
    if marked := _HEADING.match(text):
        return len(marked[1]), _plain(marked[2]).strip(":： #")
    return (7, _plain(text).strip(":： ")) if _LABEL.fullmatch(text) else None


def _lines(markdown: str) -> Iterator[str]:
    outside_fences = "\n".join(_unfenced(markdown[:MAX_CHARACTERS]))
    shown = _HIDDEN.sub(lambda found: found[0] if found[0][0] == "`" else "", outside_fences)
    return (line if len(line) <= LONGEST_LINE else "" for line in shown.splitlines())


def _unfenced(markdown: str) -> Iterator[str]:
    fence, is_gherkin = "", False
    for line in markdown.splitlines():
        text = line.strip()
        if fence and text.startswith(fence):
            fence = ""
        elif fence and is_gherkin:
            yield text
        elif not fence and (opening := _FENCE.match(text)):
            fence, is_gherkin = opening[1], opening[2].lower() in ("gherkin", "feature", "cucumber")
            yield ""
        elif not fence:
            yield line


def _plain(text: str) -> str:
    # A name or command in backticks is part of the sentence; an expression is not.
    text = _CODE.sub(lambda code: code[1] if _NAME.fullmatch(code[1]) else GAP, text)
    text = _LINK.sub(lambda link: "" if link[1] else link[2], text)
    text = html.unescape(_MARKUP.sub("", _STRUCK.sub("", text)))
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _bound_definitions(state: StateCore) -> None:
    """A link's definition is copied to every use, so a short text could become a huge one."""
    longest = _MAX_COPIED // (state.src.count("[") + 1)
    definitions = state.env.get("references", {})
    for label, definition in list(definitions.items()):
        if len(definition["href"]) + len(definition["title"]) > longest:
            del definitions[label]

"""Finding the changed lines that are about a topic, such as permissions, and quoting them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from string import ascii_letters, digits
from typing import Any

import re2

from reviewhub.core.domain.changed_lines import ChangedLine, Quote
from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.file_kinds import PRODUCT_CODE, FileKind, is_translation, kind_of
from reviewhub.core.domain.line_marks import Mark
from reviewhub.core.domain.line_signs import MATTERS_WHEN_REMOVED, SIGNS, Sign, Topic
from reviewhub.core.domain.secret_literals import STRING, compiled, masked

LONGEST_QUOTE = 240
_LONGEST_MASKED = 400
_IN_A_WORD = ascii_letters + digits + "_-+/=.:"
_LONGEST_COMMENT = 200
_SETTINGS = (FileKind.CONFIG, FileKind.CI, FileKind.DEPENDENCIES)
_STYLES = (".css", ".scss", ".sass", ".less", ".styl")
_COMMENTS = ("//", "#", "* ", "*/", "-- ", "<%#", "{#", "{{!", "{{--")
_NOT_COMMENTS = ("#[",)
_IMPORTS = ("import ", "from ", "using ", "use ", "require ")
_BLOCK_COMMENTS = {'"""': '"""', "'''": "'''", "/*": "*/", "{/*": "*/", "<!--": "-->"}
_BLOCK_COMMENTS |= {"=begin": "=end", "{% comment": "endcomment"}
# Python's own engine is faster at replacing, and these take linear time in it too.
_STRINGS = re.compile(STRING)
_PYTHON_COMMENT = re.compile(f"{STRING}|( # .*)")
_ANY_COMMENT = re.compile(rf"{STRING}|( # .*| // .*|(?<!\w)/\*(?:.*?\*/|.*))")
_BLOCK_OPENERS = tuple(_BLOCK_COMMENTS)

# A file's place in its diff, and one of its lines.
Located = tuple[int, ChangedLine]


def with_quotes(files: Sequence[FileChange]) -> tuple[FileChange, ...]:
    """Gives each file one quote per topic. Files that have theirs already are left as they are."""
    if not any(file.lines and file.quotes is None for file in files):
        return tuple(files)
    topics = {
        (index, line): found
        for index, file in enumerate(files)
        if is_scanned(file)
        for line, found in _scan(file)
    }
    quotes: list[dict[Topic, Quote]] = [{} for _ in files]
    for index, line in not_moved(list(topics)):
        for topic in topics[index, line]:
            if (line.is_added or topic in MATTERS_WHEN_REMOVED) and (
                # The new form of a line says more than the old one.
                topic not in quotes[index] or (line.is_added and quotes[index][topic].is_removed)
            ):
                quotes[index][topic] = quote(files[index].path, line, topic)
    return tuple(
        replace(file, quotes=tuple(found.values()))
        for file, found in zip(files, quotes, strict=True)
    )


def is_scanned(file: FileChange) -> bool:
    return (
        kind_of(file.path) in (*PRODUCT_CODE, *_SETTINGS)
        and Mark.GENERATED not in file.marks
        and not is_translation(file.path)
        and not file.path.endswith(_STYLES)
    )


def not_moved(lines: Sequence[Located]) -> Iterator[Located]:
    """Without those that the diff both removes and adds, in any file and with any spacing."""
    keys = [(line.is_added, "".join(line.text.split())) for _, line in lines]
    unpaired = Counter(keys)
    for located, (is_added, text) in zip(lines, keys, strict=True):
        if unpaired[not is_added, text]:
            unpaired[not is_added, text] -= 1
        else:
            yield located


def quote(path: str, line: ChangedLine, topic: str = "") -> Quote:
    has_bare_values = kind_of(path) in _SETTINGS or _extension(path) in ("", "sh", "env")
    whole = " ".join(line.text.split())
    # Masking comes before the last cut, and this one splits no word: half a secret has no shape.
    start = whole if len(whole) <= _LONGEST_MASKED else whole[:_LONGEST_MASKED].rstrip(_IN_A_WORD)
    text = masked(start, has_bare_values=has_bare_values)
    if len(text) > LONGEST_QUOTE or start != whole:
        text = text[: LONGEST_QUOTE - 1] + "…"
    # A control character can make a line read as something that it is not.
    text = "".join(each if each.isprintable() else "\ufffd" for each in text)
    return Quote(path, line.number, text, is_removed=not line.is_added, topic=topic)


def pattern_set(patterns: Iterable[str], options: Any = None) -> Any:
    """Its `Match` tries them all in one pass over a line, and gives the indexes of those found."""
    every = re2.Set.SearchSet(options)
    for pattern in patterns:
        every.Add(pattern)
    every.Compile()
    return every


def _scan(file: FileChange) -> Iterator[tuple[ChangedLine, list[Topic]]]:
    extension = _extension(file.path)
    # Settings and prompts name routes, prices and shell commands without running them.
    is_code = kind_of(file.path) in PRODUCT_CODE and extension not in ("md", "mdc", "txt")
    for run in _runs(file.lines or ()):
        for (line, text), (_, following) in pairwise([*_code_lines(run, extension), (run[0], "")]):
            signs = [SIGNS[index] for index in sorted(_every_sign().Match(text) or ())]
            if topics := [
                sign.topic
                for sign in signs
                if (is_code or sign.topic is Topic.SECRET_LITERAL)
                and (not sign.only_in or extension in sign.only_in)
                and _holds(sign, text, following)
            ]:
                yield line, topics


def _holds(sign: Sign, text: str, following: str) -> bool:
    if not sign.reads_strings:
        text = _STRINGS.sub(_emptied_if_prose, text)
    return bool(
        compiled(sign.pattern).search(text)
        and not (sign.unless and compiled(sign.unless).search(text))
        and (not sign.then or compiled(sign.then).search(following))
    )


def _emptied_if_prose(found: re.Match[str]) -> str:
    """One that is never closed may be an apostrophe in a page's text."""
    string = found[0]
    return '""' if " " in string and string[0] == string[-1] else string


@cache
def _every_sign() -> Any:
    return pattern_set(sign.pattern for sign in SIGNS)


def _runs(lines: Sequence[ChangedLine]) -> list[list[ChangedLine]]:
    """Lines that stand together in the old file, or in the new."""
    runs: list[list[ChangedLine]] = []
    for line in sorted(lines, key=lambda each: each.is_added):
        last = runs[-1][-1] if runs else None
        if last and last.is_added == line.is_added and line.number - last.number <= 1:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _code_lines(run: Sequence[ChangedLine], extension: str) -> Iterator[tuple[ChangedLine, str]]:
    """Each with its text, less comments and indentation. Imports are left out too."""
    closer, is_in_string = "", False
    for place, line in enumerate(run, start=1):
        text = line.text.strip()
        if not closer and not is_in_string and text.startswith(_BLOCK_OPENERS):
            opener = next(each for each in _BLOCK_OPENERS if text.startswith(each))
            end, rest = _BLOCK_COMMENTS[opener], text.removeprefix(opener)
            # With no end in sight it may be closing a string, and what follows is code.
            if end not in rest and not any(
                end in later.text for later in run[place : place + _LONGEST_COMMENT]
            ):
                continue
            closer, text = end, rest
        if closer:
            _, closed, text = text.partition(closer)
            closer, text = "" if closed else closer, text.strip()
        elif (text.count('"""') + text.count("'''")) % 2:
            is_in_string = not is_in_string
        is_comment = text.startswith(_COMMENTS) and not text.startswith(_NOT_COMMENTS)
        if text and not is_comment and not text.startswith(_IMPORTS):
            yield line, _without_comment(text, extension)


def _without_comment(text: str, extension: str) -> str:
    if not (" # " in text or " // " in text or "/*" in text):
        return text
    comment = _PYTHON_COMMENT if extension == "py" else _ANY_COMMENT
    return comment.sub(lambda match: "" if match[1] else match[0], text).rstrip()


def _extension(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return "env" if name.startswith(".env") else name.rpartition(".")[2] * ("." in name)

"""Repositories in a list as people paste it: lines, commas, bullets, JSON, Markdown, columns."""

import re
from collections.abc import Iterator

_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\(([^()\s]+)\)")
_REMARK = re.compile(r"(^|\s)#.*")
_SEPARATORS = re.compile(r"""[\s,;|"'`<>()\[\]\u200b\ufeff]+""")
_BULLET = re.compile(r"[-*+•:]+|\d+\.?")


def entries_in(text: str) -> list[str]:
    """Each once, in order. A line that names none is kept, so that it can be refused."""
    found: dict[str, str] = {}
    for line in text.splitlines():
        for entry in _in_line(_REMARK.sub("", _MARKDOWN_LINK.sub(r" \1 ", line))):
            found.setdefault(entry.lower(), entry)
    return list(found.values())


def _in_line(line: str) -> Iterator[str]:
    # In a table, the columns after the repository's describe it.
    cell = next((cell for cell in line.split("\t") if "/" in cell), line)
    for item in re.split("[,;]", cell):
        words = [word for word in _SEPARATORS.split(item) if word and not _BULLET.fullmatch(word)]
        if paths := [word.rstrip(".:") for word in words if "/" in word]:
            yield from paths
        elif words:
            yield " ".join(words)

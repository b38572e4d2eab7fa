"""A pull's things to try, from every source."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.file_kinds import FileKind, kind_of, path_matcher
from reviewhub.core.domain.prose import MAX_CHARACTERS
from reviewhub.intent.domain.intent import Intent
from reviewhub.reviews.domain import description_items, diff_items, intent_items, pages
from reviewhub.reviews.domain.things import Rank, Thing, letters, stems

UNMENTIONED = "From the diff, and not mentioned in the request or description"
_REFACTOR = re.compile(
    r"^\W*(?:(?:chore|style)(?:\([^()]{0,40}\))?: )?(?:refactor\w*|tidy|clean ?up|reorgani[sz]e|"
    r"(?:refaktor|рефактор|重[构構]|リファクタ|리팩[터토])\w*|"
    r"restructure|deduplicate|consolidate|extract \S+ (?:\S+ ){0,3}(?:in)?to|"
    r"remove (?:\S+ )?(?:unused|dead|legacy|obsolete|deprecated))\b",
    re.I,
)
_NO_CHANGE = re.compile(
    r"\b(?:no (?:functional|behaviou?r(?:al)?) changes?|no changes? (?:in|to) behaviou?r|"
    r"pure(?:ly a)? refactor\w*|behaviou?r is unchanged)(?=[.;)\r\n]|$)",
    re.I,
)
_NOT_RUN = (FileKind.DOCS, FileKind.TEST, FileKind.CI, FileKind.LOCK)
_STORAGE = re.compile(r"(?:^|/)(?:db|migrations?|migrate)/")
_NAMELESS = ("index", "page", "main", "mod", "__init__", "route", "+page", "layout", "utils")
_NAMED_PAGE = re.compile(
    r"\b(?:to|at|open|visit|on|page) (/[a-z][\w/-]{0,100}(?:\.html)?)(?=[\s,;)]|\.?$|\. )", re.I
)


def in_words(title: str, body: str, files: Sequence[FileChange]) -> list[Thing]:
    """From the title and description. The files need no lines."""
    if files and all(kind_of(file.path) in _NOT_RUN for file in files):
        return []
    things = description_items.drawn_from(title, body)
    said = _REFACTOR.search(title[:300]) or _NO_CHANGE.search(body[:MAX_CHARACTERS])
    own = diff_items.product_files(files) if said else []
    # A file that only lost lines may hold nothing that is left to try.
    paths = (file.path for file in sorted(own, key=lambda file: not file.additions))
    touched = list(dict.fromkeys(_part(path) for path in paths if not _STORAGE.search(path)))
    if not (said and touched):
        return things
    text = (
        "This is described as a refactor, so nothing should change for users. "
        f"Use what it touched, and check that it still works: {', '.join(touched[:3])}"
    )
    quote = said.string if said.re is _REFACTOR else said[0]
    return [Thing(text, quote, description_items.CLAIM, Rank.REFACTOR), *things]


def from_team(checks: Iterable[Mapping[str, str]], paths: Sequence[str]) -> Iterator[Thing]:
    """Each check has a `pattern`, a `text` and a `page`."""
    for check in checks:
        if path := next(filter(path_matcher((check["pattern"],)), paths), ""):
            source = "Your team's check"
            yield Thing(check["text"], path, source, Rank.TEAM_CHECK, path=path, page=check["page"])


def from_past_bug(title: str, number: int, path: str, *, escaped: bool) -> Thing:
    source = f"{'Escaped from' if escaped else 'Caught in'} #{number}, which changed the same file"
    text = f"Check that this earlier bug is not back: “{title}”"
    return Thing(text, title, source, Rank.PAST_BUG, path=path)


def gather(
    intent: Intent,
    description: str,
    found: Iterable[Thing],
    paths: Sequence[str] = (),
    mapped: Iterable[Mapping[str, str]] = (),
) -> list[Thing]:
    """The request's things, then those `found` elsewhere, each with its page if one is known.

    `mapped` is the admins' list, where each entry has a `pattern` and a `page`.
    """
    things = [*intent_items.drawn_from(intent), *found]
    by_path: dict[str, str] = {}
    for entry in mapped:
        for path in filter(path_matcher((entry["pattern"],)), paths):
            if kind_of(path) is not FileKind.TEST:
                by_path.setdefault(path, entry["page"])
    named = (thing.page for thing in things if thing.name and thing.path not in by_path)
    changed = list(dict.fromkeys(filter(None, (*by_path.values(), *named))))
    said = _said(intent, description)
    return [
        replace(_placed(thing, said), page=_page(thing, by_path, changed))
        for thing in (*things, *_mapped_pages(by_path))
    ]


def _mapped_pages(by_path: Mapping[str, str]) -> Iterator[Thing]:
    for page, path in {page: path for path, page in by_path.items()}.items():
        yield diff_items.changed_page(path, page)


# An open page asks again every few seconds.
@lru_cache(maxsize=64)
def _said(intent: Intent, description: str) -> tuple[frozenset[str], str]:
    parts = (description, *(f"{text.title} {text.body}" for text in intent.texts))
    words = " ".join(part[:MAX_CHARACTERS] for part in parts)
    return stems(words), letters(words)


def _placed(thing: Thing, said: tuple[frozenset[str], str]) -> Thing:
    if thing.rank != Rank.IN_DIFF:
        return thing
    said_stems, said_letters = said
    own = stems(thing.name)
    if letters(thing.name) in said_letters or 2 * len(own & said_stems) >= max(len(own), 1):
        # The words that announce a new page already send the reviewer through it.
        return thing if thing.line else replace(thing, rank=Rank.SPARE)
    return replace(thing, rank=Rank.UNMENTIONED, source=UNMENTIONED)


def _page(thing: Thing, by_path: Mapping[str, str], changed: list[str]) -> str:
    if thing.rank == Rank.TEAM_CHECK and thing.page:
        return thing.page
    if thing.path:
        is_declared = thing.line and thing.name == thing.page
        return thing.page if is_declared else by_path.get(thing.path, thing.page)
    if named := _NAMED_PAGE.search(thing.quote):
        return pages.page_of(named[1])
    if len(changed) > 1:
        words = stems(thing.quote)
        changed = [page for page in changed if (own := stems(page)) and own <= words]
    return changed[0] if len(changed) == 1 else ""


def _part(path: str) -> str:
    """What a person would call the part of the product that a file belongs to."""
    file = PurePosixPath(path)
    name = file.name.partition(".")[0]
    if name in _NAMELESS or not name:
        name = file.parent.name or file.name
    return pages.route_of(path) or re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower().strip()

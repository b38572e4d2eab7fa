"""A thing to try, and which five of a pull's things a reviewer sees first."""

import hashlib
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

MAX_SHOWN = 5
LONGEST_QUOTE = 600
_SAME_SHARE = 0.6
_FILLER = re.compile(
    r"the|and|for|with|that|this|when|from|into|are|now|new|via|its|all|can|not|"
    r"(?:add|fix|support|check|verif|test|ensur|confirm|implement|updat|work|correct|proper)\w{0,3}"
)


class Rank(IntEnum):
    """Best first. Stored with a revision, so a value keeps its meaning."""

    # Tests that misread a limit in the same way as the code still pass.
    LIMIT = 10
    CRITERION = 20
    TEAM_CHECK = 30
    UNMENTIONED = 40
    REQUESTED = 50
    REFACTOR = 55
    PAST_BUG = 60
    STEP = 70
    CLAIM = 80
    IN_DIFF = 90
    # Shown only when there is nothing better.
    SPARE = 100


# So that one source does not crowd out the others.
_MAX_OF = {
    Rank.UNMENTIONED: 2,
    Rank.REQUESTED: 3,
    Rank.PAST_BUG: 1,
    Rank.STEP: 4,
    Rank.CLAIM: 3,
    Rank.IN_DIFF: 2,
}


@dataclass(frozen=True, slots=True)
class Thing:
    text: str
    # The words, path or line that it rests on.
    quote: str
    source: str
    rank: int
    # For one from the diff: what a person would call it, and where it stands.
    name: str = ""
    path: str = ""
    line: int = 0
    # Where to open the environment, such as "/cart".
    page: str = ""

    @property
    def key(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]

    @property
    def is_criterion(self) -> bool:
        return self.rank <= Rank.CRITERION


@dataclass(frozen=True, slots=True)
class Shortlist:
    shown: tuple[Thing, ...]
    folded: tuple[Thing, ...]


def select(things: Iterable[Thing], *, asked: Collection[str] = ()) -> Shortlist:
    """Those whose text is `asked` as a question are left out, but each takes a place."""
    shown: list[Thing] = []
    folded: list[Thing] = []
    taken: Counter[int] = Counter()
    unique: dict[str, Thing] = {}
    for thing in sorted(things, key=lambda each: each.rank):
        unique.setdefault(thing.text.casefold(), thing)
    room = MAX_SHOWN - len(asked)
    above = [thing for thing in unique.values() if thing.text in asked]
    for thing in unique.values():
        if thing.text in asked:
            continue
        is_needed = thing.rank < Rank.SPARE or not (shown or asked)
        fits = len(shown) < room and taken[thing.rank] < _MAX_OF.get(Rank(thing.rank), room)
        if is_needed and fits and not any(_repeats(thing, other) for other in (*above, *shown)):
            shown.append(thing)
            taken[thing.rank] += 1
        else:
            folded.append(thing)
    return Shortlist(tuple(shown), tuple(folded))


@lru_cache(maxsize=512)
def stems(text: str) -> frozenset[str]:
    """Its telling words, cut so that most forms of a word are equal."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    words = (word for word in re.findall(r"[^\W_]{3,}", spaced) if not _FILLER.fullmatch(word))
    return frozenset(
        re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:6] if word.isascii() else word
        for word in words
    )


def quoted(text: str) -> str:
    if len(text) > LONGEST_QUOTE:
        # Some scripts put no spaces between words.
        text = textwrap.wrap(text, LONGEST_QUOTE - 1)[0] + "…"
    return f"“{text.rstrip('.;:。')}”"


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def verbatim(words: str, source_letters: str) -> str:
    """The start of `words`, up to where a link or some code was left out of the source."""
    parts = words[:LONGEST_QUOTE].split(" ")
    low, high = 0, len(parts)
    while low < high:
        middle = (low + high + 1) // 2
        if letters("".join(parts[:middle])) in source_letters:
            low = middle
        else:
            high = middle - 1
    return " ".join(parts[:low])


def _repeats(thing: Thing, other: Thing) -> bool:
    # People wrote these as separate items, however alike they read.
    if thing.rank <= Rank.TEAM_CHECK:
        return False
    ours, theirs = stems(thing.name or thing.quote), stems(other.name or other.quote)
    if thing.name and other.name:
        return bool(ours) and ours == theirs
    fewest = len(ours) if thing.rank == other.rank == Rank.STEP else min(len(ours), len(theirs))
    return fewest > 0 and len(ours & theirs) >= _SAME_SHARE * fewest

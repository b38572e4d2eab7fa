"""The checklist items that an intent gives, best first."""

import textwrap
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from reviewhub.core.domain import prose
from reviewhub.intent.domain.intent import Intent, IntentSource, IntentText
from reviewhub.reviews.domain import boundaries, criteria
from reviewhub.reviews.domain.checklist import Item

MOST_ITEMS = 12
MOST_FROM_DESCRIPTION = 3
MOST_PER_SENTENCE = 3
FROM_TICKET = "From ticket "


class _Rank(IntEnum):
    # Boundaries come first: tests that misread a limit in the same way as the code still pass.
    BOUNDARY = 0
    CRITERION = 1


# An open page asks again every few seconds.
@lru_cache(maxsize=256)
def drawn_from(intent: Intent) -> tuple[Item, ...]:
    strict = intent.source is IntentSource.DESCRIPTION
    found = [
        (rank, place, Item(question, _source(intent.source, text)))
        for text in intent.texts
        for place, (rank, question) in enumerate(_questions(text, strict))
    ]
    # By place within each ticket, so that a long ticket does not crowd out the next.
    found.sort(key=lambda each: each[:2])
    unique: dict[str, Item] = {}
    for _, _, item in found:
        unique.setdefault(item.text.casefold(), item)
    return tuple(unique.values())[: MOST_FROM_DESCRIPTION if strict else MOST_ITEMS]


def _source(source: IntentSource, text: IntentText) -> str:
    return {
        IntentSource.TICKET: FROM_TICKET + text.label,
        IntentSource.PASTED: "From the pasted request",
        IntentSource.DESCRIPTION: "From the agent's description",
    }[source]


def _questions(text: IntentText, strict: bool) -> Iterator[tuple[_Rank, str]]:
    tried: set[str] = set()
    for passage in criteria.with_whole_scenarios(prose.passages(text.body)):
        criterion = criteria.criterion(passage, strict=strict)
        limits = list(_limits(criterion or _statement(passage, strict), strict))
        if criterion and not (limits and len(prose.sentences(criterion)) == 1):
            yield _Rank.CRITERION, f"Is this met? {_quoted(criterion)}"
        for values, sentence in limits:
            # A limit that prose repeats is one limit; two criteria may share a number.
            if criterion or not (strict and values in tried):
                tried.add(values)
                yield _Rank.BOUNDARY, f"Try {values}: {_quoted(sentence)}"
    for title in prose.passages(text.title):
        for values, sentence in _limits(_statement(title, strict), strict):
            if not any(each.startswith(values) for each in tried):
                yield _Rank.BOUNDARY, f"Try {values}: {_quoted(sentence)}"


def _statement(passage: prose.Passage, strict: bool) -> str:
    """The sentences of a passage that may say how the product behaves."""
    is_own_work = passage.form is prose.Form.DONE_TASK or criteria.is_in_own_report(passage)
    if criteria.is_in_template_section(passage) or (strict and is_own_work):
        return ""
    sentences = prose.sentences(passage.text)
    return " ".join(each for each in sentences if not criteria.is_about_process(each))


def _limits(text: str, strict: bool) -> Iterator[tuple[str, str]]:
    for sentence in prose.sentences(text):
        for values in boundaries.values_to_try(sentence, strict=strict)[:MOST_PER_SENTENCE]:
            yield values, sentence


def _quoted(text: str) -> str:
    return f"“{textwrap.shorten(text, boundaries.LONGEST_SENTENCE, placeholder='…').rstrip('.;')}”"

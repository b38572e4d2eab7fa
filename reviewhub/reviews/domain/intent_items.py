"""Things to try from a request: its limits, criteria and stated behaviours."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from reviewhub.core.domain import prose
from reviewhub.intent.domain.intent import Intent, IntentSource, IntentText
from reviewhub.reviews.domain import behaviour, boundaries, criteria
from reviewhub.reviews.domain.things import LONGEST_QUOTE, Rank, Thing, quoted

MAX_ITEMS = 50
MAX_ASKED = 12
MAX_PER_SENTENCE = 3
FROM_TICKET = "From ticket "
_WISH = re.compile(
    r"\b(?:should|must|needs? to|has to|want|would like|be able to|please)\b|"
    r"^(?:add|build|create|make|let|allow|show|give|change|modify|update|fix|when|if|it)\b",
    re.I,
)
_ORDER = re.compile(r"(?:add|build|create|make|change|modify|update|fix|remove) ", re.I)
_TO_THE_AGENT = re.compile(
    r"^\W*(?:then |also |first |please )?(?:consult|look|read|clone|run|commit|push|study|copy the|"
    r"research|investigate|explore|figure|check|test|take|write|don't|do not|no react|try)\b",
    re.I,
)
_HOW_IT_FAILS = re.compile(
    r"repro|what happened|describe the bug|context|再現|复现|重现|재현|воспроизв|環境|环境|환경",
    re.I,
)


# An open page asks again every few seconds.
@lru_cache(maxsize=256)
def drawn_from(intent: Intent) -> tuple[Thing, ...]:
    """Best first. A description is no request: description_items.py reads it."""
    if intent.source is IntentSource.DESCRIPTION:
        return ()
    is_ticket = intent.source is IntentSource.TICKET
    found = [
        (thing.rank, place, thing)
        for text in intent.texts
        for place, thing in enumerate(
            in_request(text, FROM_TICKET + text.label if is_ticket else "From the pasted request")
        )
    ]
    # By place within each ticket, so that a long ticket does not crowd out the next.
    found.sort(key=lambda each: each[:2])
    unique: dict[str, Thing] = {}
    for _, _, thing in found:
        unique.setdefault(thing.text.casefold(), thing)
    return tuple(unique.values())[:MAX_ITEMS]


def criteria_of(intent: Intent) -> list[Thing]:
    """Those that a check asks about. Only a ticket's are agreed enough to need an answer."""
    if intent.source is not IntentSource.TICKET:
        return []
    return [thing for thing in drawn_from(intent) if thing.is_criterion][:MAX_ASKED]


def in_request(text: IntentText, source: str) -> Iterator[Thing]:
    tried: list[str] = []
    stated: list[str] = []
    has_criteria, is_english = False, behaviour.is_english(text.body)
    passages = criteria.without_form_boxes(prose.passages(text.body))
    for passage in criteria.with_whole_scenarios(passages):
        criterion = criteria.criterion(passage)
        statement = _statement(passage)
        found = list(limits(criterion or statement, source, strict=False))
        if criterion and not (found and len(prose.sentences(criterion)) == 1):
            yield _check(criterion, source, Rank.CRITERION)
        elif not found and len(stated) < MAX_ITEMS:
            stated += _behaviours(replace(passage, text=statement), is_english)
        has_criteria |= bool(criterion)
        tried += (thing.text.partition(":")[0] for thing in found)
        yield from found
    for title in prose.passages(text.title):
        for thing in limits(_statement(title), source, strict=False):
            if not any(each.startswith(thing.text.partition(":")[0]) for each in tried):
                yield thing
    # Beside a list of criteria, the prose mostly gives the reasons for them.
    yield from (_check(x, source, Rank.SPARE if has_criteria else Rank.REQUESTED) for x in stated)


def limits(text: str, source: str, *, strict: bool) -> Iterator[Thing]:
    for sentence in prose.sentences(text):
        for values in boundaries.values_to_try(sentence, strict=strict)[:MAX_PER_SENTENCE]:
            yield Thing(f"Try {values}: {quoted(sentence)}", sentence, source, Rank.LIMIT)


def _check(words: str, source: str, rank: Rank) -> Thing:
    action = "Check that this was done" if _ORDER.match(words) else "Check"
    return Thing(f"{action}: {quoted(words)}", words[:LONGEST_QUOTE], source, rank)


def _statement(passage: prose.Passage) -> str:
    """The sentences of a passage that may say how the product behaves."""
    if criteria.is_in_template_section(passage):
        return ""
    sentences = prose.sentences(passage.text)
    return " ".join(each for each in sentences if not criteria.is_about_process(each))


def _behaviours(passage: prose.Passage, is_english: bool) -> Iterator[str]:
    if passage.form is prose.BlockKind.HEADING or any(
        map(_HOW_IT_FAILS.search, passage.headings[-1:])
    ):
        return
    is_listed = passage.form in (prose.BlockKind.BULLET, prose.BlockKind.NUMBERED)
    for sentence in filter(behaviour.is_whole, prose.sentences(passage.text)):
        if not is_english:
            if is_listed and not behaviour.names_code(sentence):
                yield sentence
        elif (is_listed or _WISH.search(sentence)) and not _TO_THE_AGENT.match(sentence):
            is_code = behaviour.is_about_code(sentence) or behaviour.names_code(sentence)
            if behaviour.signs(sentence) >= (4 if is_code else 1 if is_listed else 2):
                yield sentence

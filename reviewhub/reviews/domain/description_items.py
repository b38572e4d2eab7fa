"""Things to try from a description: a quoted prompt, steps left for a person, and claims."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice

from reviewhub.core.domain import prose
from reviewhub.core.domain.prose import BlockKind, Passage
from reviewhub.intent.domain.intent import IntentText
from reviewhub.reviews.domain import behaviour, criteria, examples, intent_items
from reviewhub.reviews.domain.things import Rank, Thing, letters, quoted, stems, verbatim

QUOTED_REQUEST = "From the request, as quoted by the agent"
STEP = "A step that the agent left for you"
CLAIM = "The agent's claim"
MAX_OF_A_KIND = 10
_MAX_PASSAGES = 400
_MAX_JOINED = 7
_MAX_FOR_A_CALLER = 2
# With this many, the claims mostly say the same again.
_ENOUGH_STEPS = 3

_PROMPT_LABEL = re.compile(
    r"\b(?:prompts?|original (?:issue|request|task)|(?:user|the) (?:request|asked)|asked for)\b",
    re.I,
)
_ASKS = re.compile(
    r"\W*(?:build|add|make|create|fix|change|modify|update|implement|improve|please|can you|"
    r"i (?:want|need|would)|new tool)\b",
    re.I,
)
_FOR_A_PERSON = re.compile(
    r"how (?:to|can (?:\w+ ){1,2}|do (?:\w+ ){1,2}) ?(?:manually )?(?:test|verify|try|check|use)|"
    r"for (?:a )?(?:human|reviewer)|test(?:ing)? (?:plan|steps|instructions|checklist)|\bqa\b|"
    r"(?:steps?|things|what) to (?:test|verify|try|check)|^\W*to (?:test|verify|try)|try it|"
    r"to reproduce|repro(?:duction)? steps|"
    r"manual (?:test|verif|check)|(?:verification|validation) steps|review(?:er\S*)? checklist|"
    r"確認(?:方法|手順)|テスト(?:方法|手順)|動作確認|如何(?:测试|验证)|(?:测试|验证)(?:步骤|方法|计划)|"
    r"(?:테스트|확인) 방법|как (?:про|проте)(?:верить|стировать)|c[oó]mo (?:probar|testar)|"
    r"comment tester|zum testen|testschritte|come testare",
    re.I,
)
_NO_CLAIMS = re.compile(
    r"\b(?:tests?|testing|tested|verif\w+|validation|results?|performance|impact|notes?|diagram|"
    r"technical|implementation|internal|files?|problem|cause|background|motivation|why|before|"
    r"context|refactor\w*|chores?|docs|documentation|checklist|future|next steps|references?|"
    r"reproduce|limitations?|risks?|benefits|dependencies|code quality|measurement)\b|"
    r"背景|原因|[测測][试試]|テスト|테스트|тест|причин|hintergrund|ursache",
    re.I,
)
_PROBLEM = re.compile(r"\b(?:problem|bug|issue|motivation|why|background|before)\b", re.I)
_INLINE_HEADING = re.compile(
    r"\W*(what|why|impact|measurement|verification|risk|problem|(?:root )?cause|solution|fix|"
    r"before|after|result|accessibility|testing|tests): ",
    re.I,
)
_DOES = re.compile(
    r"(?:manually |also |then |please )?(?:test|verify|check|confirm|ensure|try|open|go|navigate|"
    r"visit|click|tap|press|type|enter|select|search|create|add|upload|paste|drag|load|reload|run|"
    r"start|log|sign|submit|complete|make sure|resize|toggle|switch|set|use|send|view|validate|"
    r"assess|observe|delete|edit|change|hover|scroll|call)\b",
    re.I,
)
_NOT_BY_HAND = re.compile(
    r"\b(?:test suite|tests|specs?|e2e|playwright|pytest|rspec|jest|vitest|type-?check\w*|mypy|"
    r"(?:npm|pnpm|yarn|bun|make|cargo|go)(?: run)? (?:test|build|install)|compil\w+|codebase|"
    r"migrations?|imports?|references|typescript|code|logic|approach|schema|production|"
    r"database|sql|props?|"
    r"legal|compliance|cron|aligns?|documentation|docs|env(?:ironment)? var\w*)\b",
    re.I,
)
_LABEL = re.compile(r"([^:\"“(]{3,50}?)(?:: | [-–—] )(?=\S)")
_LEAD_IN = re.compile(r"(?:when|if|after|once)\b.*:$", re.I)
_PREFIX = re.compile(r"^\W*(?:\[[^\]]{1,20}\] ?|[a-z]{2,10}(?:\([^()]{1,40}\))?!?: )+", re.I)
_NUMBER = re.compile(r" ?\([#!]\d+\)$")
_OPENING = re.compile(r"^this (?:pr|pull request|change|commit|mr|update) (?:also )?(\w)", re.I)
_FIX = re.compile(r"(?:fix|resolv|correct)(?:e[sd]?|s|ed)?\b", re.I)
_IS_A_FIX = re.compile(r"\b(?:fix|bug|resolv|correct|prevent|handl|avoid|stop)", re.I)
_NAMES_ITS_API = re.compile(r"[Aa]dd \w+[._]\w.* (?:method|function|option|parameter)s?\b")
_GIVES = re.compile(r"(?:add|allow|support|enable|implement|introduce|show|let)(?:s|e?d)?\b", re.I)
_NAVIGATES = re.compile(r"(?:go|navigate|open|visit|log in|sign in|start|run)\b", re.I)
_REMOVAL = re.compile(r"(?:remov|delet|drop|retir)(?:e[sd]?|s|ped)?\b", re.I)
_UPKEEP = re.compile(r"\W*(?:chore|docs?|tests?|ci|build|style|refactor|perf)\b[(:!]", re.I)
_NARROW = re.compile(r"\b(?:mobile|responsive\w*|small screens?|phones?)\b", re.I)


def drawn_from(title: str, body: str) -> list[Thing]:
    body = body[: prose.MAX_CHARACTERS]
    passages = prose.passages(body)[:_MAX_PASSAGES]
    requested = (
        replace(thing, rank=Rank.REQUESTED)
        for prompt in _prompts(body)
        for thing in intent_items.in_request(IntentText("", "", prompt), QUOTED_REQUEST)
    )
    is_english = behaviour.is_english(f"{title} {body}")
    steps, claims = list(_steps(passages, is_english)), _claims(title, passages, is_english)
    if len(steps) >= _ENOUGH_STEPS:
        claims = (replace(claim, rank=Rank.SPARE) for claim in claims)
    source = letters(f"{title} {body}")
    shown = (
        Thing(f"Run the example and check the result: {quoted(line)}", line, CLAIM, Rank.CLAIM)
        for line in examples.telling_lines(body)
    )
    kinds = (requested, steps, islice(shown, 1), claims)
    found = (thing for kind in kinds for thing in islice(kind, MAX_OF_A_KIND))
    exact = (replace(thing, quote=verbatim(thing.quote, source)) for thing in found)
    return [thing for thing in exact if letters(thing.quote)]


def _prompts(body: str) -> Iterator[str]:
    """Block quotes that are labelled as a prompt, or that read like one."""
    before = ""
    for is_quote, run in groupby(body.splitlines(), lambda line: line.lstrip().startswith(">")):
        lines = [line.strip() for line in run]
        if is_quote:
            text = "\n".join(line.removeprefix(">").removeprefix(" ") for line in lines).strip()
            if not text.startswith("[!") and (_PROMPT_LABEL.search(before) or _ASKS.match(text)):
                # Copilot quotes an issue with its title in a tag.
                yield text.replace("</issue_title>", "\n\n")
        elif any(lines):
            before = next(line for line in reversed(lines) if line)[:200]


def _is_for_a_person(passage: Passage) -> bool:
    return any(_FOR_A_PERSON.search(heading) for heading in passage.headings[-2:])


def _steps(passages: list[Passage], is_english: bool) -> Iterator[Thing]:
    own = (p for p in passages if _is_for_a_person(p) and p.form is not BlockKind.HEADING)
    for (_, is_numbered), run in groupby(own, lambda p: (p.headings, p.form is BlockKind.NUMBERED)):
        section = list(run)
        is_sequence = is_numbered or (
            section[0].form is BlockKind.BULLET and _NAVIGATES.match(section[0].text)
        )
        if is_sequence and (walk := _walk_through(section, is_english)):
            yield walk
            continue
        if _shows_the_bug(section[0]):
            continue
        listed = 0
        for passage in section:
            if text := _step(passage, is_english):
                # A paragraph after a list sums it up.
                is_summary = passage.form is BlockKind.PARAGRAPH and listed >= _ENOUGH_STEPS
                yield Thing(text, text, STEP, Rank.SPARE if is_summary else Rank.STEP)
                listed += passage.form is not BlockKind.PARAGRAPH


def _shows_the_bug(passage: Passage) -> bool:
    return "repro" in passage.headings[-1].lower()


def _walk_through(section: list[Passage], is_english: bool) -> Thing | None:
    """Steps that lean on each other make one item."""
    steps = [each.text.rstrip(".:。") for each in section if not _NOT_BY_HAND.search(each.text)]
    if not 1 < len(steps) <= _MAX_JOINED or any(prose.GAP in each for each in steps):
        return None
    if is_english and not (_DOES.match(steps[0]) and behaviour.signs(" ".join(steps)) >= 2):
        return None
    text = "; ".join(steps)
    action = "Check that these steps no longer show the bug"
    if not _shows_the_bug(section[0]):
        action = "Follow the steps"
    return Thing(f"{action}: {quoted(text)}", text, STEP, Rank.STEP)


def _step(passage: Passage, is_english: bool) -> str:
    text = passage.text
    if not behaviour.is_whole(text) or criteria.is_about_process(text):
        return ""
    if not is_english:
        return "" if passage.form is BlockKind.PARAGRAPH or _NOT_BY_HAND.search(text) else text
    label = _LABEL.match(text)
    if label and _DOES.match(rest := text[label.end() :]) and criteria.count_words(rest) > 5:
        # A label that gives an order of its own may be what the rest leans on.
        is_needed = _DOES.match(label[1]) and not stems(label[1]) & stems(rest)
        text = text if is_needed else rest
    if _NOT_BY_HAND.search(passage.text):
        return ""
    signs = behaviour.signs(text)
    if (behaviour.names_code(text) or behaviour.is_about_code(text[6:])) and signs < 3:
        return ""
    # A ticked statement is the author's record of what they ran.
    is_order = _DOES.match(text) and (signs or criteria.count_words(text) > 6)
    is_left = passage.form is BlockKind.OPEN_TASK and signs
    return text if is_order or is_left else ""


def _claims(title: str, passages: list[Passage], is_english: bool) -> Iterator[Thing]:
    passages = [_under_its_label(each) for each in passages]
    sentences = list(_sentences(passages, is_english))
    heading = "" if _UPKEEP.match(title) else _NUMBER.sub("", _PREFIX.sub("", title[:300]))
    if not is_english:
        yield from map(_claim, sentences)
        if not sentences and behaviour.is_stated_abroad(heading, is_listed=True):
            yield replace(_claim(heading), rank=Rank.SPARE)
        return
    if behaviour.is_about_code(heading):
        # A title often joins the change to the tidying that came with it.
        heading = re.split(r"[,;] | and ", heading)[0]
    tried: set[str] = set()
    for sentence in (*sentences, heading):
        is_wording = '"' in sentence or "“" in sentence
        if not (is_wording or behaviour.is_aside(sentence) or behaviour.names_code(sentence)):
            for thing in intent_items.limits(sentence, CLAIM, strict=True):
                if (values := thing.text.partition(":")[0]) not in tried:
                    tried.add(values)
                    yield replace(thing, rank=Rank.CLAIM)
    stated = [each for each in sentences if each != heading and behaviour.is_stated(each)]
    stated.sort(key=lambda each: -min(behaviour.signs(each), 4))
    found = [_claim(each) for each in stated] or _for_a_caller(title, sentences, passages)
    # The title sums the others up, so beside them it is a repeat.
    is_apart = len(stated) == 1 and len(stems(heading) & stems(stated[0])) <= 1
    if behaviour.is_stated(heading) and (is_apart or not found):
        found.insert(0, _claim(heading))
    yield from found
    loose = [each for each in (heading, *sentences) if _may_be_tried(each, each is heading)]
    if loose and not found:
        yield replace(_claim(max(loose, key=behaviour.signs)), rank=Rank.SPARE)


def _for_a_caller(title: str, sentences: list[str], passages: list[Passage]) -> list[Thing]:
    """For a change with nothing to see: what its callers get now, and what went wrong before."""
    if _UPKEEP.match(title):
        return []
    best = sorted(sentences, key=behaviour.signs_for_a_caller, reverse=True)[:_MAX_FOR_A_CALLER]
    found = [_claim(each) for each in best if behaviour.signs_for_a_caller(each) >= 2]
    if found or not _IS_A_FIX.search(title[:300]):
        return found
    told = (
        sentence
        for each in passages
        if each.form is not BlockKind.HEADING and (_may_claim(each) or _tells_the_problem(each))
        for sentence in prose.sentences(each.text)
    )
    return [
        Thing(f"Try to make the old bug happen: {quoted(words)}", words, CLAIM, Rank.CLAIM)
        for words in islice(filter(behaviour.is_symptom, told), 1)
    ]


def _tells_the_problem(passage: Passage) -> bool:
    return any(map(_PROBLEM.search, passage.headings[-1:]))


def _under_its_label(passage: Passage) -> Passage:
    """A line that opens with "Why:" is read as if it stood under that heading."""
    if not (label := _INLINE_HEADING.match(passage.text)):
        return passage
    return replace(
        passage, text=passage.text[label.end() :], headings=(*passage.headings, label[1])
    )


def _may_claim(passage: Passage) -> bool:
    is_elsewhere = (
        _is_for_a_person(passage)
        or criteria.is_in_template_section(passage)
        or any(_NO_CLAIMS.search(each) for each in passage.headings[-2:] if len(each) < 40)
    )
    # An agent's task list is its own plan of work.
    return not is_elsewhere and passage.form not in (
        BlockKind.HEADING,
        BlockKind.OPEN_TASK,
        BlockKind.DONE_TASK,
    )


def _may_be_tried(text: str, is_title: bool) -> bool:
    if not behaviour.is_whole(text) or behaviour.is_aside(text) or criteria.is_about_process(text):
        return False
    is_change = bool(_FIX.match(text) or _GIVES.match(text))
    if not (is_change or is_title):
        return False
    signs = behaviour.signs(text) + (is_title and is_change)
    if is_title and (_NAMES_ITS_API.match(text) or behaviour.signs_for_a_caller(text)):
        return True
    if behaviour.is_about_code(text):
        return signs >= 3
    return signs >= (1 if is_title and not behaviour.names_code(text) else 2)


def _sentences(passages: list[Passage], is_english: bool) -> Iterator[str]:
    """Those that may say what the product does."""
    lead_in = ""
    for passage in passages:
        if passage.form is BlockKind.PARAGRAPH or passage.form is BlockKind.HEADING:
            last = prose.sentences(passage.text)[-1]
            lead_in = last if _LEAD_IN.match(last) else ""
        if not _may_claim(passage):
            continue
        is_listed = passage.form is not BlockKind.PARAGRAPH
        if lead_in and is_listed:
            yield f"{lead_in} {passage.text}"
        else:
            for sentence in prose.sentences(passage.text):
                if len(sentence) <= behaviour.LONGEST_SENTENCE and (
                    is_english or behaviour.is_stated_abroad(sentence, is_listed=is_listed)
                ):
                    yield _NUMBER.sub("", _OPENING.sub(lambda found: found[1].upper(), sentence))


def _claim(words: str) -> Thing:
    if _FIX.match(words):
        action = "Try to make the old bug happen"
    elif _REMOVAL.match(words):
        action = "Check that it is gone, and that what was around it still works"
    elif _NARROW.search(words):
        action = "Try it in a phone-sized window"
    else:
        action = "Try it and see whether this holds"
    return Thing(f"{action}: {quoted(words)}", words, CLAIM, Rank.CLAIM)

"""Acceptance criteria, told apart from words about the pull and its process."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from reviewhub.core.domain.prose import GAP, BlockKind, Passage

_ACCEPTANCE = (
    r"acceptance(?: criteri\w+| tests?)?|acs?|success criteria|done when|"
    r"(?:akzeptanz|abnahme|acceptatie)[ck]riteri\w+|crit[eèé]ri?[eo]?s? d\S? ?a[cs]+e\w+|"
    r"kryteria akceptacji|kabul kriterleri|критери\w+ при\w+|受け?入れ?(?:条件|基準)|完了条件|"
    r"[验驗]收(?:标准|標準|条件|條件)|(?:인수|완료|수락) ?(?:조건|기준)|معايير القبول"
)
_HEADED = re.compile(rf"\W*(?:\d\W+)?(?:{_ACCEPTANCE})(?: \(.*\))?\W*$", re.I)
_ALSO_HEADED = re.compile(
    r"\W*(?:definition of done|(?:functional )?requirements|criteria|must[- ]haves?|"
    r"(?:expected|desired) (?:behaviou?r|results?|outcome)|"
    r"erwartetes verhalten|comportement attendu|comporta?mi?ento esperado|ожидаем\w+ \w+|"
    r"期待(?:する|される)(?:動作|挙動|結果)|"
    r"(?:预期|期望)的?(?:行为|结果)|(?:예상|기대) ?(?:동작|결과))\W*$",
    re.I,
)
_INLINE = re.compile(rf"(?:{_ACCEPTANCE}): ", re.I)
_STEP = re.compile(r"(given|when|then|and|but)\b", re.I)
_SCENARIO = re.compile(
    r"(?:scenario\b.{0,100}?)?given\b(?! that\b)(?=(?:(?!\. (?!when|then|and)).)*\bthen\b)", re.I
)
_WHEN_THEN = re.compile(r"when\b[^.]*, then\b", re.I)
_MAX_STEPS = 12
_SECTIONS = re.compile(
    r"\W*(?:(?:pr|pull request|review(?:er)?|author|contributor|submission|pre-?\w+) check ?list|"
    r"before (?:submitting|you|merging)|types? of|(?:change|pr|issue) type|what (?:type|kind) of|"
    r"code of conduct|contribut|prerequisites|pre-?flight|is there an existing|validations$|"
    r"environment$|system info|versions?$|platforms?$|operating system|browsers?$|"
    r"(?:relevant )?logs?(?: output)?$|stack ?trace|benchmark|release notes|changelog|commits$|"
    r"out of scope|non-goals|alternatives|(?:actual|current) (?:behaviou?r|result))",
    re.I,
)
_PROCESS = re.compile(
    r"^\W*(?:I(?:'ve|'m)?(?= )|my (?:code|changes?|pr))\b"
    r"(?! (?:can|want|need|see|get|should|would|expect)\b)|"
    r"^\W*(?:bug ?fix|new feature|breaking change|refactoring|documentation|no response|n/a)\b|"
    r"\b(?:contributing|contribution guide\w*|code of conduct|cla|changelog|changeset|readme|"
    r"pull request template|self-review\w*|code review\w*|style guide\w*|lint\w*|ci|"
    r"coverage|existing issues|rebase|squash|willing to|latest version|dependabot|renovate)\b|"
    r"\b(?:unit|integration|e2e|regression|existing|new|all|add|added|write|run) tests?\b|"
    r"\b(?:tests?|build|checks) (?:\w+ ){0,2}(?:pass\w*|added|updated|written|cover\w*|green)\b|"
    r"\b(?:docs|documentation) (?:\w+ ){0,2}(?:added|updated|written)\b|"
    r"\b(?:update[ds]?|add|added) (?:the )?(?:docs|documentation)\b|\bcriteri(?:on|a) \d",
    re.I,
)
_TASKS = re.compile(r"\W*(?:(?:sub-?)?tasks?|to-? ?dos?|scope|goals?|features?)\b", re.I)
_FORM_BOX = re.compile(
    r"\b(?:search|check|look)ed\b.{0,60}\b(?:issues?|duplicates?|discussions)\b|not a duplicate|"
    r"^I (?:have|am|agree|confirm|understand|would like to (?:work|submit|contribute))\b|"
    r"code of conduct|verhaltenskodex|code de conduite|código de condu[ct]+a|行動規範|行为准则|"
    r"행동 강령|^(?:ich habe|j['’]ai|he (?:buscado|leído)|eu (?:li|pesquisei)|я \w+л)\b|^我已|"
    r"(?:検索|確認)しました|同意します",
    re.I,
)
# Scripts that put no spaces between words: Thai to Myanmar, Khmer, kana and Chinese characters.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def without_form_boxes(passages: list[Passage]) -> list[Passage]:
    """An issue form's boxes are ticked as it is sent, in any language, and criteria are not."""
    sections = [list(run) for _, run in groupby(passages, lambda each: each.headings)]
    kept = []
    for place, section in enumerate(sections):
        boxes = [
            each for each in section if each.form in (BlockKind.OPEN_TASK, BlockKind.DONE_TASK)
        ]
        headings = section[0].headings
        ticks = [box.form is BlockKind.DONE_TASK for box in boxes]
        is_ticked = len(sections) > 1 and (any(ticks) if place == 0 else all(ticks))
        is_named = _is_headed(section[0]) or any(map(_TASKS.match, headings))
        is_worded = any(_FORM_BOX.search(box.text) for box in boxes)
        if not is_named and (is_ticked or (is_worded and headings)):
            section = [
                each
                for each in section
                if each.form not in (BlockKind.OPEN_TASK, BlockKind.DONE_TASK)
            ]
        kept += section
    return kept


def count_words(text: str) -> int:
    spaced = sum(any(map(str.isalpha, word)) for word in text.replace(GAP, "").split())
    return max(spaced, len(_UNSPACED.findall(text)) // 2)


def with_whole_scenarios(passages: list[Passage]) -> Iterator[Passage]:
    """The same passages, with the steps of each scenario joined into one."""
    steps: list[Passage] = []
    for passage in passages:
        keyword = _keyword(passage)
        has_outcome = any(_keyword(step) == "then" for step in steps)
        begins = keyword in ("given", "when")
        if not keyword or (begins and has_outcome) or len(steps) == _MAX_STEPS:
            yield from _joined(steps)
            steps = []
        if keyword and (steps or begins):
            steps.append(passage)
        else:
            yield passage
    yield from _joined(steps)


def criterion(passage: Passage) -> str | None:
    text = passage.text
    if passage.form is BlockKind.HEADING or is_in_template_section(passage):
        return None
    if _SCENARIO.match(text) or _WHEN_THEN.match(text):
        return text
    if label := _INLINE.match(text):
        text = text[label.end() :]
    is_task = passage.form in (BlockKind.OPEN_TASK, BlockKind.DONE_TASK)
    if not (label or _is_headed(passage) or (is_task and not _FORM_BOX.search(text))):
        return None
    is_placeholder = text.startswith("A clear and concise") or text.endswith(":")
    return None if count_words(text) < 2 or is_placeholder or is_about_process(text) else text


def is_in_template_section(passage: Passage) -> bool:
    return any(_SECTIONS.match(heading) for heading in passage.headings)


def is_about_process(text: str) -> bool:
    return _PROCESS.search(text) is not None


def _is_headed(passage: Passage) -> bool:
    return any(_HEADED.match(each) or _ALSO_HEADED.match(each) for each in passage.headings)


def _keyword(passage: Passage) -> str:
    step = _STEP.match(passage.text) if passage.form is not BlockKind.HEADING else None
    return step[1].lower() if step else ""


def _joined(steps: list[Passage]) -> list[Passage]:
    if not any(_keyword(step) == "then" for step in steps):
        return steps
    first, *rest = (step.text.rstrip(",.;") for step in steps)
    later = (_STEP.sub(lambda word: word[0].lower(), text, count=1) for text in rest)
    return [replace(steps[0], text=", ".join([first, *later]))]

"""Acceptance criteria, told apart from words about the pull and its process."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewhub.core.domain.prose import GAP, Form, Passage

_ACCEPTANCE = r"acceptance(?: criteri\w+| tests?)?|acs?|success criteria|done when"
_HEADED = re.compile(rf"\W*(?:\d\W+)?(?:{_ACCEPTANCE})(?: \(.*\))?\W*$", re.I)
_ALSO_HEADED = re.compile(
    r"\W*(?:definition of done|(?:functional )?requirements|criteria|must[- ]haves?|"
    r"(?:expected|desired) (?:behaviou?r|results?|outcome))\W*$",
    re.I,
)
_INLINE = re.compile(rf"(?:{_ACCEPTANCE}): ", re.I)
_STEP = re.compile(r"(given|when|then|and|but)\b", re.I)
_SCENARIO = re.compile(
    r"(?:scenario\b.{0,100}?)?given\b(?! that\b)(?=(?:(?!\. (?!when|then|and)).)*\bthen\b)", re.I
)
_WHEN_THEN = re.compile(r"when\b[^.]*, then\b", re.I)
_MOST_STEPS = 12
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
_TESTING = re.compile(r"\b(?:test\w*|verif\w*|validation|results?|performance|impact)\b", re.I)


def with_whole_scenarios(passages: list[Passage]) -> Iterator[Passage]:
    """The same passages, with the steps of each scenario joined into one."""
    steps: list[Passage] = []
    for passage in passages:
        keyword = _keyword(passage)
        has_outcome = any(_keyword(step) == "then" for step in steps)
        begins = keyword in ("given", "when")
        if not keyword or (begins and has_outcome) or len(steps) == _MOST_STEPS:
            yield from _joined(steps)
            steps = []
        if keyword and (steps or begins):
            steps.append(passage)
        else:
            yield passage
    yield from _joined(steps)


def criterion(passage: Passage, *, strict: bool) -> str | None:
    """`strict` is for an author's own account, whose task lists are a record of their work."""
    text = passage.text
    if passage.form is Form.HEADING or is_in_template_section(passage):
        return None
    if _SCENARIO.match(text) or (not strict and _WHEN_THEN.match(text)):
        return text
    if label := _INLINE.match(text):
        text = text[label.end() :]
    is_headed = any(
        _HEADED.match(heading) or (not strict and _ALSO_HEADED.match(heading))
        for heading in passage.headings
    )
    is_task = passage.form in (Form.OPEN_TASK, Form.DONE_TASK)
    if not (label or is_headed or (is_task and not strict)):
        return None
    if strict and passage.form is Form.DONE_TASK:
        return None
    words = [word for word in text.replace(GAP, "").split() if word[0].isalpha()]
    is_placeholder = text.startswith("A clear and concise") or text.endswith(":")
    return None if len(words) < 2 or is_placeholder or is_about_process(text) else text


def is_in_template_section(passage: Passage) -> bool:
    return any(_SECTIONS.match(heading) for heading in passage.headings)


def is_in_own_report(passage: Passage) -> bool:
    """Where an author tells what they ran and measured."""
    return any(_TESTING.search(heading) for heading in passage.headings[-1:])


def is_about_process(text: str) -> bool:
    return _PROCESS.search(text) is not None


def _keyword(passage: Passage) -> str:
    step = _STEP.match(passage.text) if passage.form is not Form.HEADING else None
    return step[1].lower() if step else ""


def _joined(steps: list[Passage]) -> list[Passage]:
    if not any(_keyword(step) == "then" for step in steps):
        return steps
    first, *rest = (step.text.rstrip(",.;") for step in steps)
    later = (_STEP.sub(lambda word: word[0].lower(), text, count=1) for text in rest)
    return [replace(steps[0], text=", ".join([first, *later]))]

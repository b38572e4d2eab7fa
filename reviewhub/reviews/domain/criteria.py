"""Acceptance criteria: task lists, a headed section, and Given/When/Then."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewhub.core.domain.prose import GAP, Form, Passage
from reviewhub.reviews.domain import boilerplate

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
    if passage.form is Form.HEADING or boilerplate.is_in_template_section(passage):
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
    return None if len(words) < 2 or is_placeholder or boilerplate.is_about_process(text) else text


def _keyword(passage: Passage) -> str:
    step = _STEP.match(passage.text) if passage.form is not Form.HEADING else None
    return step[1].lower() if step else ""


def _joined(steps: list[Passage]) -> list[Passage]:
    if not any(_keyword(step) == "then" for step in steps):
        return steps
    first, *rest = (step.text.rstrip(",.;") for step in steps)
    later = (_STEP.sub(lambda word: word[0].lower(), text, count=1) for text in rest)
    return [replace(steps[0], text=", ".join([first, *later]))]

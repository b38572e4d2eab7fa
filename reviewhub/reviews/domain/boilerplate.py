"""Words about the pull and its process, which no reviewer can try in the product."""

import re

from reviewhub.core.domain.prose import Passage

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


def is_in_template_section(passage: Passage) -> bool:
    return any(_SECTIONS.match(heading) for heading in passage.headings)


def is_in_own_report(passage: Passage) -> bool:
    """Where an author tells what they ran and measured."""
    return any(_TESTING.search(heading) for heading in passage.headings[-1:])


def is_about_process(text: str) -> bool:
    return _PROCESS.search(text) is not None

"""What is known of one revision, apart from what people saw. A part is None if nothing was sent.

Revisions store this as JSON, so a new field needs a default.
"""

import re
from enum import StrEnum
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

from reviewhub.core.domain.text import URL_LIMIT, is_web_link
from reviewhub.evidence.domain.evidence import Level

# Lists stop here; the counts beside them do not.
MAX_LISTED = 50
_LONGEST_TEXT = 300
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
LONGEST_SUMMARY = 4000
MAX_STEPS = 50
MAX_LINKS = 20


def excerpt(text: str) -> str:
    """As much of a report's text as is kept."""
    short = text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
    return _UNSTORABLE.sub("\ufffd", short)


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Strength(StrEnum):
    """A mutation score against its tier's threshold."""

    STRONG = "strong"
    WEAK = "weak"


class MutationScope(StrEnum):
    LINES = "changed lines"
    FILES = "changed files"
    OVERALL = "the whole run"


class Survivor(_Part):
    path: str
    line: int
    count: int


class Mutation(_Part):
    # In every part: why it does not count as evidence, or empty if it does.
    shortfall: str = ""
    scope: MutationScope = MutationScope.OVERALL
    detected: int = 0
    # Detected plus missed. The name is a key in the stored JSON.
    judged: int = 0
    # On changed lines only.
    survivors: tuple[Survivor, ...] = ()
    survivor_lines: int = 0

    @property
    def percent(self) -> float | None:
        return 100 * self.detected / self.judged if self.judged and not self.shortfall else None


class ListedRemark(_Part):
    level: Level
    rule: str
    message: str
    path: str
    line: int | None = None


class Analysis(_Part):
    shortfall: str = ""
    # On changed lines.
    errors: int = 0
    warnings: int = 0
    notes: int = 0
    remarks: tuple[ListedRemark, ...] = ()
    elsewhere: int = 0
    # Some are only known to be in a changed file.
    is_by_file: bool = False


class Tests(_Part):
    """The uploaded test runs, without the contracts."""

    shortfall: str = ""
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    failures: tuple[str, ...] = ()
    # One test can fail more than once.
    failed_names: int = 0


class Loss(StrEnum):
    FAILS = "now fails"
    SKIPPED = "is now skipped"
    GONE = "is gone"


class Regression(_Part):
    test: str
    loss: Loss
    # The contract that the test belongs to, if any.
    contract: str = ""


class Behaviour(_Part):
    """What passed on the base and no longer does."""

    shortfall: str = ""
    base_sha: str = ""
    # How many passed on the base.
    compared: int = 0
    count: int = 0
    regressions: tuple[Regression, ...] = ()


class ContractState(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    # Skipped, or in no uploaded report.
    NOT_RUN = "not_run"
    # Its file is not as anyone signed it.
    UNSIGNED = "unsigned"


class ContractResult(_Part):
    id: int
    name: str
    requirement: str
    state: ContractState
    signed_by: str = ""


class Contracts(_Part):
    # Those that guard a changed path, whose file is edited, or that failed.
    results: tuple[ContractResult, ...] = ()
    # The critical paths touched that no passing contract guards.
    unguarded: tuple[str, ...] = ()


class SelfTestResult(StrEnum):
    PASSED = "passed"
    FAILED = "failed"


class PullEvidence(_Part):
    tests: Tests | None = None
    mutation: Mutation | None = None
    analysis: Analysis | None = None
    behaviour: Behaviour | None = None
    contracts: Contracts | None = None
    self_test: SelfTestResult | None = None
    # The pull's own edits to the CI that sent its reports.
    edited_ci: tuple[str, ...] = ()


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    ran: str = Field(min_length=1, max_length=500, description="A command, or what was tried")
    result: Literal["passed", "failed", "skipped"]
    output: str = Field(default="", max_length=2000, description="The lines that matter")


class Link(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    kind: Literal["log", "trace", "screenshot", "other"] = "other"
    url: str = Field(max_length=URL_LIMIT, description="http(s). ReviewHub never fetches it")
    label: str = Field(default="", max_length=200)

    @field_validator("url")
    @classmethod
    def _is_web_link(cls, url: str) -> str:
        if not is_web_link(url):
            raise ValueError("a link must be an http or https address, without spaces")
        return url

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

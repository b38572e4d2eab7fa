"""The shapes of the report's figures."""

from collections.abc import Iterable
from datetime import date

from ninja import Schema
from pydantic import Field

from reviewhub.core.domain.tiers import Grade
from reviewhub.gate.domain.stages import Outcome
from reviewhub.reports.domain import advice_wording, sentences
from reviewhub.reports.domain.advice import Advice
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.hidden_bugs import HiddenBugs
from reviewhub.reports.domain.report import Figures
from reviewhub.reports.domain.statistics import Rate
from reviewhub.reviews.domain.findings import FindingKind, SeenIn, Severity

_NOT_TRACKED = "Null until a first escape is confirmed"
_WITHHELD = "Null where it would single out one or two reviewers"


class RateItem(Schema):
    count: int
    of: int
    low: float = Field(description="Of the Wilson 95% interval, from 0 to 1")
    high: float

    @classmethod
    def from_rate(cls, rate: Rate) -> "RateItem":
        return cls(count=rate.count, of=rate.of, low=rate.low, high=rate.high)


class FiguresItem(Schema):
    catch_rate: RateItem
    confirmed_catch_rate: RateItem
    open_rate: RateItem
    catches: int
    confirmed_catches: int
    catches_by_kind: dict[str, int]
    catches_by_severity: dict[str, int]
    catches_by_place: dict[str, int]
    catches_made_tests: int
    findings_not_green: int
    contract_failures: int
    sign_offs_by_grade: dict[str, int]
    sign_offs_without_environment: int
    checks: int
    total_minutes: float | None = Field(description=_WITHHELD)
    median_minutes: float | None
    minutes_per_catch: float | None
    escapes: int | None = Field(description=_NOT_TRACKED)
    escape_rate: RateItem | None = Field(description=_NOT_TRACKED)
    escape_rate_by_outcome: dict[str, RateItem] | None = Field(description=_NOT_TRACKED)
    backlog_in: int
    backlog_out: int
    median_wait_hours: float | None


class PeriodItem(FiguresItem):
    since: date
    until: date


class GroupItem(FiguresItem):
    key: str = Field(description="What the filter takes to pick it; empty for what is in no group")
    name: str


class RiskiestItem(Schema):
    percent: int
    min_score: int
    pulls: RateItem
    bugs: RateItem


class SpotChecksItem(Schema):
    sign_offs_without_visit: int
    hasty_sign_offs: int | None = Field(description=_WITHHELD)
    bypasses: int
    waivers: int
    unconfirmed_catches: int


class AdviceItem(Schema):
    tier: str
    conclusion: str
    confirmed_catch_rate: RateItem
    break_even: float = Field(description="From 0 to 1")
    rubber_stamp: bool
    scope_creep: bool
    next_step: str

    @classmethod
    def from_advice(cls, advice: Advice) -> "AdviceItem":
        return cls(
            tier=advice.record.tier,
            conclusion=advice.conclusion.value,
            confirmed_catch_rate=RateItem.from_rate(advice.rate),
            break_even=advice.break_even,
            rubber_stamp=advice.is_rubber_stamp,
            scope_creep=advice.is_scope_creep,
            next_step=sentences.plain(advice_wording.next_step(advice)),
        )


class HiddenBugsItem(Schema):
    unchecked: int
    escaped: int = Field(description="Unchecked pulls with a confirmed escape")
    sample: RateItem
    estimate: float | None = Field(description="Unchecked pulls with a bug, if anything is known")
    low: int | None
    high: int | None

    @classmethod
    def from_figures(cls, figures: Figures) -> "HiddenBugsItem":
        hidden = HiddenBugs.of(figures)
        is_known = hidden.estimate is not None
        return cls(
            unchecked=hidden.unchecked,
            escaped=hidden.escaped,
            sample=RateItem.from_rate(hidden.sample),
            estimate=hidden.estimate,
            low=hidden.low if is_known else None,
            high=hidden.high if is_known else None,
        )


def figure_fields(figures: Figures, *, tracks_escapes: bool) -> dict[str, object]:
    """Those of a `FiguresItem`."""

    def split(figure: Figure, parts: Iterable[str]) -> dict[str, int]:
        return {str(part): figures.count(figure, part) for part in parts}

    escapes = {
        "escapes": figures.count(Figure.ESCAPES),
        "escape_rate": RateItem.from_rate(figures.escape_rate()),
        "escape_rate_by_outcome": {
            outcome.value: RateItem.from_rate(figures.escape_rate(outcome)) for outcome in Outcome
        },
    }
    wait = figures.median_wait_seconds
    return {
        "catch_rate": RateItem.from_rate(figures.catch_rate),
        "confirmed_catch_rate": RateItem.from_rate(figures.confirmed_catch_rate),
        "open_rate": RateItem.from_rate(figures.open_rate),
        "catches": figures.catches,
        "confirmed_catches": figures.confirmed_catches,
        "catches_by_kind": split(Figure.CATCH_KINDS, FindingKind),
        "catches_by_severity": split(Figure.CATCH_SEVERITIES, (Severity.BLOCKER, Severity.BUG)),
        "catches_by_place": split(Figure.CATCH_PLACES, SeenIn),
        "catches_made_tests": figures.count(Figure.CATCH_TESTS),
        "findings_not_green": figures.findings_not_green,
        "contract_failures": figures.count(Figure.CONTRACT_FAILURES),
        "sign_offs_by_grade": split(Figure.OPEN_RATE, Grade),
        "sign_offs_without_environment": figures.sign_offs_without_environment,
        "checks": figures.checks,
        "total_minutes": figures.total_minutes,
        "median_minutes": figures.median_minutes,
        "minutes_per_catch": figures.minutes_per_catch,
        **(escapes if tracks_escapes else dict.fromkeys(escapes)),
        "backlog_in": figures.count(Figure.BACKLOG_IN),
        "backlog_out": figures.count(Figure.BACKLOG_OUT),
        "median_wait_hours": None if wait is None else wait / 3600,
    }

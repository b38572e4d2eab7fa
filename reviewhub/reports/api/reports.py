from ninja import Query, Router, Schema
from ninja.errors import AuthorizationError, HttpError
from pydantic import Field

from reviewhub.accounts.api import TokenRequest, visible_repository
from reviewhub.core.api import FAILURES, Failure
from reviewhub.core.domain.tiers import LOCAL_RUNS, Grade
from reviewhub.core.queries import access, site
from reviewhub.gate.domain.stages import Outcome
from reviewhub.reports import queries
from reviewhub.reports.api.items import (
    AdviceItem,
    GroupItem,
    HiddenBugsItem,
    PeriodItem,
    RateItem,
    RiskiestItem,
    SpotChecksItem,
    figure_fields,
)
from reviewhub.reports.domain.figures import Caught, Figure
from reviewhub.reports.domain.report import Figures, Group, Report, Week
from reviewhub.reports.queries.advice import advice_per_tier, tiers_in_force
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.second_checks.queries import results

router = Router(tags=["reports"])


class ReportQuery(Schema):
    """All text, since the report page's own parser reads them."""

    repository: str = Field(default="", description="[HOST/]PATH")
    team: str = Field(default="", description="Refused: it can give away one person's figures")
    tier: str = ""
    agent: str = ""
    reviewer: str = Field(default="", description="Refused: a token sees no one person's figures")
    checker: str = Field(default="", description="self or independent")
    mutation: str = Field(default="", description="strong or weak")
    everyone: str = Field(default="", description="1 to count people's pulls too")
    weeks: str = Field(default="", description="How far back from `until`; 12 if left out")
    since: str = Field(default="", description="The first day, as 2026-01-31; wins over `weeks`")
    until: str = Field(default="", description="The last day; today if left out")
    group: str = Field(default="", description="repository, tier, agent, checker or mutation")


class ReportSummary(PeriodItem):
    time_zone: str
    before: PeriodItem
    weeks: list[PeriodItem]
    tiers: list[GroupItem]
    groups: list[GroupItem]
    recent_merges: dict[str, int] = Field(description="Too recent for the escape rate, by outcome")
    riskiest: list[RiskiestItem]
    spot_checks: SpotChecksItem
    advice: list[AdviceItem]
    hidden_bugs: HiddenBugsItem
    second_checks: RateItem | None = Field(
        description="Those that found a bug which the first check passed. Null if none, or withheld"
    )


@router.get("/reports/summary", response={200: ReportSummary, FAILURES: Failure})
def report_summary(request: TokenRequest, query: Query[ReportQuery]) -> dict[str, object]:
    """The report page's figures, under the same filters."""
    if not access.may_read_reports(request.auth):
        raise AuthorizationError(message="Reading the report needs a token of scope read or ci.")
    if query.repository:
        # So that an unknown repository is a 404 here, as on every other route.
        visible_repository(request.auth, query.repository)
    try:
        filters = queries.parse_filters(request.auth, query.model_dump())
    except ValueError as error:
        raise HttpError(422, str(error)) from None
    misses = results.misses(request.auth, filters).rate
    summary = _summary(queries.report(request.auth, filters), filters)
    return summary | {"second_checks": RateItem.from_rate(misses) if misses else None}


def _summary(report: Report, filters: ReportFilters) -> dict[str, object]:
    def fields(figures: Figures) -> dict[str, object]:
        return figure_fields(figures, tracks_escapes=report.tracks_escapes)

    def period(days: ReportFilters | Week, figures: Figures) -> dict[str, object]:
        return {"since": days.since, "until": days.until, **fields(figures)}

    def group(found: Group) -> dict[str, object]:
        return {"key": found.key, "name": found.name, **fields(found.figures)}

    tiers, _ = tiers_in_force(filters)
    advice = advice_per_tier(report, filters, tiers, site.current().break_even_percent / 100)
    return {
        **period(filters, report.figures),
        "time_zone": str(filters.zone),
        "before": period(filters.before, report.before),
        "weeks": [period(week, week.figures) for week in report.weeks],
        "tiers": [group(tier) for tier in report.tiers],
        "groups": [group(found) for found in report.groups],
        "recent_merges": {
            each.value: report.figures.recent_merges.get(each, 0) for each in Outcome
        },
        "riskiest": list(report.riskiest),
        "spot_checks": _spot_checks(report),
        "advice": [AdviceItem.from_advice(each) for each in advice],
        "hidden_bugs": HiddenBugsItem.from_figures(report.figures),
    }


def _spot_checks(report: Report) -> SpotChecksItem:
    count = report.figures.count
    hides_hasty = report.figures.withheld.covers(Figure.HASTY_SIGN_OFFS)
    return SpotChecksItem(
        sign_offs_without_visit=count(Figure.OPEN_RATE, Grade.NONE, *LOCAL_RUNS),
        hasty_sign_offs=None if hides_hasty else count(Figure.HASTY_SIGN_OFFS),
        bypasses=report.figures.bypasses,
        waivers=count(Figure.WAIVERS),
        unconfirmed_catches=count(Figure.CATCHES, Caught.UNCONFIRMED),
    )

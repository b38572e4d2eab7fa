"""The tables of the whole period: its summary, its groups and its spot checks."""

from collections.abc import Sequence

from reviewhub.core.domain.tiers import LOCAL_RUNS, Grade
from reviewhub.gate.domain.stages import Outcome
from reviewhub.reports.domain.figures import HASTY_SECONDS, Caught, Figure, Grouping
from reviewhub.reports.domain.report import Group
from reviewhub.reports.web.tables import cells
from reviewhub.reports.web.tables.cells import Cell, Column, ColumnType, Table, text
from reviewhub.reports.web.tables.measures import Measures, Source

_POOLED = "Checked pulls are the riskier ones, so their rates do not describe the unchecked."
_CREDIT = (
    "A pull counts for whoever made its first catch, or else its first check; a merge for the "
    "last sign-off that counted, or else under No reviewer."
)
_NOTES = {
    Grouping.REVIEWER: f"{_CREDIT} Only leads see other reviewers' rows.",
    Grouping.TEAM: f"{_CREDIT} Teams, which an admin makes, are taken as they are today.",
}
_OVERLAP = "Someone in several teams counts in each, so the rows add up to more than the total."


def summary(source: Source) -> Table:
    earlier = source.filters.before
    links = source.links.but(since=earlier.since, until=earlier.until)
    before = _headlines(source.measures(source.report.before, links))
    return Table(
        "Against the period before",
        [
            Column("Figure", ColumnType.TEXT),
            Column("This period", ColumnType.RATES),
            Column("Period before", ColumnType.RATES),
        ],
        [(text(name), cell, before[name]) for name, cell in _headlines(source.whole).items()],
        note=f"The period before is {earlier.since} to {earlier.until}. {_POOLED}",
    )


def tiers(source: Source) -> Table:
    return _grouped(source, Grouping.TIER, source.report.tiers)


def groups(source: Source) -> Table:
    """By tier, unless another grouping was asked for."""
    if source.filters.group is None:
        return tiers(source)
    return _grouped(source, source.filters.group, source.report.groups)


def spot_checks(source: Source) -> Table:
    whole = source.whole
    bypasses = cells.count(
        whole.figures.bypasses,
        source.links.but(merged="any").to(Figure.MERGES, Outcome.BYPASSED),
    )
    found = {
        "Sign-offs without a visit": whole.count(Figure.OPEN_RATE, Grade.NONE, *LOCAL_RUNS),
        f"Sign-offs in under {HASTY_SECONDS} seconds": whole.count(Figure.HASTY_SIGN_OFFS),
        "Bypasses": bypasses,
        "Waivers": whole.count(Figure.WAIVERS),
        "Catches not yet confirmed": whole.count(Figure.CATCHES, Caught.UNCONFIRMED),
    }
    rows = [(text(name), cell) for name, cell in found.items()]
    return Table("Spot checks", [Column("List", ColumnType.TEXT), Column("Rows")], rows)


def _headlines(period: Measures) -> dict[str, Cell]:
    return {
        "Catch rate": period.catch_rate(),
        "Confirmed catch rate": period.confirmed_catch_rate(),
        "Catches": period.count(Figure.CATCHES),
        "Confirmed catches": period.count(Figure.CATCHES, Caught.CONFIRMED),
        "Findings on revisions that were not green": period.count(Figure.FINDINGS_NOT_GREEN),
        "Pulls where only a contract failed": period.count(Figure.CONTRACT_FAILURES),
        "Open rate": period.open_rate(),
        "Sign-offs with no environment": period.count(Figure.SIGN_OFFS_WITHOUT_ENVIRONMENT),
        "Checks": period.count(Figure.CHECKS),
        "Median minutes per check": period.median_minutes(),
        "Minutes per catch": period.minutes_per_catch(),
        "Escape rate": period.escape_rate(),
        "Escapes found": period.escapes(),
        "Pulls that needed a check": period.count(Figure.BACKLOG_IN),
        "Pulls cleared": period.count(Figure.BACKLOG_OUT),
        "Median hours to a first check": period.median_wait_hours(),
    }


def _grouped(source: Source, grouping: Grouping, found: Sequence[Group]) -> Table:
    rows, has_overlap = [], any(group.shared for group in found)
    for group in found:
        links = source.links.within(group.lacks or grouping, group.key)
        within = source.measures(group.figures, links)
        rows.append(
            (
                text(group.name),
                within.catch_rate(),
                within.open_rate(),
                within.count(Figure.CHECKS),
                within.median_minutes(),
                within.escape_rate(),
                *([text(", ".join(group.shared))] if has_overlap else []),
            )
        )
    columns = [
        Column(grouping.capitalize(), ColumnType.TEXT),
        Column("Catch rate", ColumnType.RATES),
        Column("Open rate", ColumnType.RATES),
        Column("Checks"),
        Column("Median minutes"),
        Column("Escape rate", ColumnType.RATES),
    ]
    note = "" if grouping is Grouping.TIER else "Groups differ in risk, so compare within a tier."
    if grouping in _NOTES:
        note = f"{note} {_NOTES[grouping]}"
    if has_overlap:
        columns.append(Column("Also counted in another team", ColumnType.TEXT))
        note = f"{_OVERLAP} {note}"
    return Table(f"By {grouping}", columns, rows, note=note)

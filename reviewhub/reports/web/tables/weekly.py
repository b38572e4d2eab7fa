from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.web.tables.cells import Column, ColumnType, Table
from reviewhub.reports.web.tables.measures import Source

_WEEK = Column("Week from", ColumnType.TEXT)


def catch_rate(source: Source) -> Table:
    return Table(
        "Catch rate by week",
        [_WEEK, Column("Catch rate", ColumnType.RATES), Column("Catches")],
        [(day, week.catch_rate(), week.count(Figure.CATCHES)) for day, week in source.weeks],
    )


def open_rate(source: Source) -> Table:
    apart = Figure.SIGN_OFFS_WITHOUT_ENVIRONMENT
    return Table(
        "Open rate by week",
        [_WEEK, Column("Open rate", ColumnType.RATES), Column("No environment")],
        [(day, week.open_rate(), week.count(apart)) for day, week in source.weeks],
    )


def minutes(source: Source) -> Table:
    return Table(
        "Minutes per check",
        [_WEEK, Column("Checks"), Column("Median minutes"), Column("Total minutes")],
        [
            (day, week.count(Figure.CHECKS), week.median_minutes(), week.total_minutes())
            for day, week in source.weeks
        ],
    )


def backlog(source: Source) -> Table:
    return Table(
        "Backlog in and out",
        [_WEEK, Column("Needed a check"), Column("Cleared"), Column("Median wait, hours")],
        [
            (
                day,
                week.count(Figure.BACKLOG_IN),
                week.count(Figure.BACKLOG_OUT),
                week.median_wait_hours(),
            )
            for day, week in source.weeks
        ],
        note="The wait runs from needing a check to the start of the first.",
    )

"""The tables that split one figure into its parts."""

from collections.abc import Mapping

from reviewhub.reports.domain.figures import ESCAPE_DAYS, Figure, Grouping
from reviewhub.reports.web import labels, wording
from reviewhub.reports.web.tables import cells
from reviewhub.reports.web.tables.cells import Column, ColumnType, Table, text
from reviewhub.reports.web.tables.measures import Source

_REVIEWED = Column("How it was reviewed", ColumnType.TEXT)
_ESCAPE_RATE = Column("Escape rate", ColumnType.RATES)


def grades(source: Source) -> Table:
    rows = [
        (text(label), source.whole.rate(Figure.OPEN_RATE, grade))
        for grade, label in labels.grades_in(source.whole.figures).items()
    ]
    columns = [Column("Visit", ColumnType.TEXT), Column("Sign-offs", ColumnType.RATES)]
    return Table("Sign-offs by visit grade", columns, rows)


def kinds(source: Source) -> Table:
    return _catches(source, "kind", Figure.CATCH_KINDS, labels.KINDS)


def severities(source: Source) -> Table:
    return _catches(source, "severity", Figure.CATCH_SEVERITIES, labels.SEVERITIES)


def places(source: Source) -> Table:
    return _catches(source, "place", Figure.CATCH_PLACES, labels.PLACES)


def tests(source: Source) -> Table:
    row = (
        text("Became tests"),
        source.whole.count(Figure.CATCH_TESTS),
        source.whole.count(Figure.CATCHES),
    )
    return Table(
        "Catches that became tests",
        [Column("Figure", ColumnType.TEXT), Column("Catches"), Column("Out of")],
        [row],
        note="Each is a contract, draft or signed, made from the catch's replay.",
    )


def escapes(source: Source) -> Table:
    recent, links = source.report.figures.recent_merges, source.links.but(merged="recent")
    rows = [
        (
            text(label),
            source.whole.escape_rate(outcome),
            cells.count(recent.get(outcome, 0), links.to(Figure.MERGES, outcome)),
            source.whole.escaped_so_far(outcome),
        )
        for outcome, label in labels.OUTCOMES.items()
    ]
    return Table(
        "Escapes by how the pull was reviewed",
        [
            _REVIEWED,
            _ESCAPE_RATE,
            Column("Too recent to judge"),
            Column("Of those, escaped so far"),
        ],
        rows,
        note=f"Of pulls merged at least {ESCAPE_DAYS} days ago. Checked pulls are the riskier "
        "ones, so compare within a tier.",
    )


def escapes_by_tier(source: Source) -> Table:
    rows = []
    for tier in source.report.tiers:
        within = source.measures(tier.figures, source.links.within(Grouping.TIER, tier.key))
        rows += [
            (text(tier.name), text(label), within.escape_rate(outcome))
            for outcome, label in labels.OUTCOMES.items()
            if tier.figures.count(Figure.MERGES, outcome)
        ]
    columns = [Column("Tier", ColumnType.TEXT), _REVIEWED, _ESCAPE_RATE]
    return Table("Escapes within each tier", columns, rows)


def ranking(source: Source) -> Table:
    pulls, bugs = Figure.RANKED_PULLS, Figure.RANKED_BUGS
    rows = []
    for name, cut in wording.riskiest(source.report.riskiest).items():
        above = source.links.but(min_score=cut.min_score)
        rows.append(
            (
                text(name),
                cells.count(cut.min_score, ""),
                cells.rate(cut.pulls, above.to(pulls), source.links.to(pulls)),
                cells.rate(cut.bugs, above.to(bugs), source.links.to(bugs)),
            )
        )
    return Table(
        "Known bugs in the riskiest pulls",
        [
            Column("Cut", ColumnType.TEXT),
            Column("Lowest score"),
            Column("Pulls", ColumnType.RATES),
            Column("Known bugs", ColumnType.RATES),
        ],
        rows,
        note="The cuts aim at 10, 20 and 50% of pulls, and stop short of a tie that does not fit.",
    )


def _catches(source: Source, by: str, figure: Figure, names: Mapping[str, str]) -> Table:
    columns = [Column(by.capitalize(), ColumnType.TEXT), Column("Catches")]
    rows = [(text(label), source.whole.count(figure, part)) for part, label in names.items()]
    return Table(f"Catches by {by}", columns, rows)

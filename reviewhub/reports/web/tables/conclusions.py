"""The tables of what follows from the figures: advice, and the bugs that nobody looked for."""

from reviewhub.core.queries import site
from reviewhub.reports.domain import advice_wording, sentences
from reviewhub.reports.domain.figures import ADVICE_DAYS, Figure, Grouping, Sampled
from reviewhub.reports.domain.hidden_bugs import (
    ASSUMPTION,
    DRAWN,
    DRAWN_WITH_BUG,
    UNCHECKED,
    HiddenBugs,
)
from reviewhub.reports.queries.advice import advice_per_tier, tiers_in_force
from reviewhub.reports.web.tables import cells
from reviewhub.reports.web.tables.cells import Column, ColumnType, Table, text
from reviewhub.reports.web.tables.measures import Source


def advice(source: Source) -> Table:
    percent = site.current().break_even_percent
    tiers, _ = tiers_in_force(source.filters)
    window = source.filters.for_advice
    links = source.links.but(since=window.since, until=window.until)
    rows = []
    for each in advice_per_tier(source.report, source.filters, tiers, percent / 100):
        record = source.measures(each.record.figures, links.within(Grouping.TIER, each.record.tier))
        rows.append(
            (
                text(each.record.tier),
                text(each.conclusion.value),
                record.confirmed_catch_rate(),
                cells.amount(percent, ""),
                text(", ".join(caution.name for caution in advice_wording.cautions(each))),
                text(sentences.plain(advice_wording.next_step(each))),
            )
        )
    columns = [
        Column("Tier", ColumnType.TEXT),
        Column("Advice", ColumnType.TEXT),
        Column("Confirmed catch rate", ColumnType.RATES),
        Column("Break-even percent"),
        Column("Warnings", ColumnType.TEXT),
        Column("Next step", ColumnType.TEXT),
    ]
    return Table("Advice per tier", columns, rows, f"Over {ADVICE_DAYS} days to {window.until}.")


def hidden_bugs(source: Source) -> Table:
    hidden = HiddenBugs.of(source.report.figures)
    caught = source.links.to(Figure.SAMPLE, *DRAWN_WITH_BUG)
    drawn = source.links.to(Figure.SAMPLE, *DRAWN)
    is_known = hidden.estimate is not None
    found = {
        "Pulls merged unchecked": source.whole.count(Figure.SAMPLE, *UNCHECKED),
        "Unchecked pulls with an escape": source.whole.count(
            Figure.SAMPLE, Sampled.UNCHECKED_ESCAPED
        ),
        "Drawn pulls with a catch or an escape": cells.rate(hidden.sample, caught, drawn),
        "Unchecked pulls with a bug, estimated": cells.amount(hidden.estimate, ""),
        "Low end of the estimate": cells.amount(hidden.low if is_known else None, ""),
        "High end of the estimate": cells.amount(hidden.high if is_known else None, ""),
    }
    columns = [Column("Figure", ColumnType.TEXT), Column("Value", ColumnType.RATES)]
    rows = [(text(name), cell) for name, cell in found.items()]
    return Table("What the low tier hides", columns, rows, ASSUMPTION)

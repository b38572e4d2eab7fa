"""The charts that split the whole period."""

from collections.abc import Callable, Mapping
from functools import partial

from reviewhub.core.domain.tiers import LOCAL_RUNS, Grade
from reviewhub.gate.domain.stages import Outcome
from reviewhub.reports.domain.figures import ESCAPE_DAYS, Figure
from reviewhub.reports.domain.report import Figures, Report
from reviewhub.reports.domain.statistics import Rate
from reviewhub.reports.web import labels, wording
from reviewhub.reports.web.charts import chart, strips
from reviewhub.reports.web.charts.chart import Chart, Drawing, LinkBuilder
from reviewhub.reports.web.charts.strips import Strip

_INTERVALS = (("interval", "95% interval"), ("few", f"Under {wording.SMALL_SAMPLE} cases"))


def grades(report: Report, link: LinkBuilder) -> Chart:
    return _parts(
        report.figures,
        link,
        Figure.OPEN_RATE,
        labels.grades_in(report.figures),
        title="Sign-offs by visit grade",
        meaning="Grades show diligence. They do not stop a determined cheat.",
        if_empty="Nobody signed off with an environment on offer in this period.",
    )


def kinds(report: Report, link: LinkBuilder) -> Chart:
    return _parts(report.figures, link, Figure.CATCH_KINDS, labels.KINDS, title="Catches by kind")


def severities(report: Report, link: LinkBuilder) -> Chart:
    title = "Catches by severity"
    return _parts(report.figures, link, Figure.CATCH_SEVERITIES, labels.SEVERITIES, title=title)


def places(report: Report, link: LinkBuilder) -> Chart:
    title = "Where catches were seen"
    return _parts(report.figures, link, Figure.CATCH_PLACES, labels.PLACES, title=title)


def escapes(report: Report, link: LinkBuilder) -> Chart:
    """One drawing for each tier, all on one scale, since only within a tier are pulls alike."""
    title = "Escapes by how the pull was reviewed"
    meaning = (
        f"Merged pulls with a bug found within {ESCAPE_DAYS} days. Compare within a tier:"
        " checked pulls are the riskier ones."
    )
    if not report.tracks_escapes:
        return Chart(title, meaning, [], "Not tracked: no escape has been confirmed yet.")
    tiers = [tier for tier in report.tiers if tier.key and tier.figures.count(Figure.MERGES)]
    panels = {
        f"{tier.key.capitalize()} tier": _outcomes(
            tier.figures.escape_rate, partial(link, tier=tier.key)
        )
        for tier in tiers
    }
    merges = report.figures.count(Figure.MERGES)
    if merges and not any(tier.figures.count(Figure.MERGES) == merges for tier in tiers):
        panels["All tiers, pooled"] = _outcomes(report.figures.escape_rate, link)
    if so_far := _outcomes(report.figures.escape_rate_so_far, partial(link, merged="recent")):
        panels[f"Last {ESCAPE_DAYS} days, so far"] = so_far
    highs = (strip.rate.high for panel in panels.values() for strip in panel)
    scale = chart.of_shares(max(highs, default=1))
    return Chart(
        title,
        meaning,
        [
            Drawing(strips.intervals(f"{title}: {name}", panel, scale), name)
            for name, panel in panels.items()
        ],
        "No pull was merged in this period.",
        legend=_INTERVALS,
    )


def riskiest(report: Report, link: LinkBuilder) -> Chart:
    title = "Known bugs in the riskiest pulls"
    cuts = [
        Strip(
            name,
            cut.bugs,
            wording.in_full(cut.bugs),
            link(Figure.RANKED_BUGS, min_score=str(cut.min_score)),
            reference=cut.pulls.value,
        )
        for name, cut in wording.riskiest(report.riskiest).items()
        if cut.bugs.of
    ]
    return Chart(
        title,
        "The ranking works for you where the interval lies right of the tick. Riskier pulls"
        " are checked more, so more of their bugs are known.",
        [Drawing(strips.intervals(title, cuts, chart.of_shares(1)))] if cuts else [],
        "These pulls' scores are too alike, or too few, to pick out the riskiest."
        if report.figures.count(Figure.RANKED_BUGS)
        else "No bug is known in the pulls that ended in this period.",
        legend=(*_INTERVALS, ("reference", "Share of pulls")),
    )


def _outcomes(rate_of: Callable[[Outcome], Rate], link: LinkBuilder) -> list[Strip]:
    return [
        Strip(name, rate, wording.fraction(rate), link(Figure.MERGES, outcome))
        for outcome, name in labels.OUTCOMES.items()
        if (rate := rate_of(Outcome(outcome))).of
    ]


def _parts(
    figures: Figures,
    link: LinkBuilder,
    figure: Figure,
    names: Mapping[str, str],
    *,
    title: str,
    meaning: str = "",
    if_empty: str = "No catch in this period.",
) -> Chart:
    if not figures.count(figure):
        return Chart(title, meaning, [], if_empty)
    parts = []
    for part, name in names.items():
        rate = figures.rate(figure, part)
        is_other = figure is Figure.OPEN_RATE and part in (*LOCAL_RUNS, Grade.NONE)
        parts.append(Strip(name, rate, wording.fraction(rate), link(figure, part), None, is_other))
    return Chart(title, meaning, [Drawing(strips.bars(title, parts))], if_empty)

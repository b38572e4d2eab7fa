"""A backtest as one HTML page that loads nothing. It is written without Django."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template

from reviewhub.rollout.domain import backtest_figures as wording
from reviewhub.rollout.domain.backtest import PastChange
from reviewhub.rollout.domain.backtest_figures import BacktestFigures

MAX_BUGS_LISTED = 25
# The plot's place in the chart's view box.
_LEFT, _TOP, _WIDTH, _HEIGHT = 64, 28, 616, 300


def render(figures: BacktestFigures, *, name: str, notes: Sequence[str]) -> str:
    page = files("reviewhub.rollout.adapters").joinpath("history_page.html").read_text("utf-8")
    return Template(page).substitute(
        name=escape(name),
        findings=_each("li", wording.findings(figures)),
        chart=_chart(figures) if figures.bugs else "",
        tiers=_table(wording.tier_rows(figures)),
        cautions=_each("li", [*wording.cautions(figures), *notes]),
        bugs=_latest_bugs(figures) if figures.bugs else "",
    )


def _chart(figures: BacktestFigures) -> str:
    parts, start = [], 0.0
    for index, tier in enumerate(figures.tiers):
        share = tier.changes.value or 0
        if index % 2 == 0:
            size = f'width="{share * _WIDTH:.1f}" height="{_HEIGHT}"'
            parts.append(f'<rect class="band" x="{_x(start)}" y="{_TOP}" {size}/>')
        if share:
            parts.append(_text(_x(start + share / 2), _TOP - 9, tier.name))
        start += share
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(f'<path class="grid" d="M{_LEFT} {_y(share)}h{_WIDTH}"/>')
        parts.append(_text(_LEFT - 22, _y(share) + 4, f"{share:.0%}"))
        parts.append(_text(_x(share), _y(0) + 18, f"{share:.0%}"))
    parts += [
        f'<path class="chance" d="M{_x(0)} {_y(0)}L{_x(1)} {_y(1)}"/>',
        f'<path class="size" d="{_curve(figures.by_size, figures.bugs)}"/>',
        f'<path class="risk" d="{_curve(figures.by_risk, figures.bugs)}"/>',
        _text(_x(0.5), _y(0) + 40, f"Share of {figures.noun}s checked"),
        f'<g transform="rotate(-90)">{_text(-_y(0.5), 14, "Share of bugs held")}</g>',
    ]
    for row, (style, label) in enumerate(
        [("risk", "Riskiest first"), ("size", "Largest first"), ("chance", "At random")]
    ):
        y = _y(0.22) + 20 * row
        parts.append(f'<path class="{style}" d="M{_x(0.76)} {y}h28"/>')
        parts.append(f'<text class="key" x="{_x(0.76) + 36}" y="{y + 4}">{label}</text>')
    label = "Share of bugs held against share of changes checked. The table gives the figures."
    return f'<svg viewBox="0 0 700 380" role="img" aria-label="{label}">{"".join(parts)}</svg>'


def _curve(changes: Sequence[PastChange], bugs: int) -> str:
    places = [place for place, change in enumerate(changes) if change.fixed_by]
    steps = (
        f"H{_x(place / len(changes))}L{_x((place + 1) / len(changes))} {_y(held / bugs)}"
        for held, place in enumerate(places, start=1)
    )
    return f"M{_x(0)} {_y(0)}{''.join(steps)}H{_x(1)}"


def _latest_bugs(figures: BacktestFigures) -> str:
    rows = [
        (f"{change.sha[:8]} {change.title}", change.tier, f"{fix.sha[:8]} {fix.title}")
        for change in sorted(figures.by_risk, key=lambda change: change.at, reverse=True)
        if (fix := change.fixed_by)
    ]
    table = _table([("Change", "Tier", "Fixed or reverted by"), *rows[:MAX_BUGS_LISTED]])
    return f"<h2>The latest changes with a bug</h2>{table}"


def _x(share: float) -> float:
    return round(_LEFT + share * _WIDTH, 1)


def _y(share: float) -> float:
    return round(_TOP + (1 - share) * _HEIGHT, 1)


def _text(x: float, y: float, words: str) -> str:
    return f'<text x="{x}" y="{y}">{escape(words)}</text>'


def _table(rows: Sequence[Sequence[str]]) -> str:
    body = "".join(f"<tr>{_each('td', row)}</tr>" for row in rows[1:])
    return f"<table><thead><tr>{_each('th', rows[0])}</tr></thead><tbody>{body}</tbody></table>"


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

"""Bugs reached against hours spent."""

from html import escape

from django.utils.safestring import SafeString, mark_safe

from reviewhub.reports.domain.budget import BudgetForecast, BudgetOutlook, in_words
from reviewhub.reports.web.charts import chart

_TOP, _BASE, _HEIGHT = 24, 224, 264


def curve(outlook: BudgetOutlook, budget_hours: float | None) -> SafeString:
    most = max(each.hours for each in (outlook.today, *outlook.curve))
    # A budget far beyond the whole load would squeeze the curve into a corner.
    is_near = budget_hours is not None and budget_hours <= 2 * most
    scale = chart.of_amounts(max(most, (budget_hours or 0) * is_near), least_step=0.01)

    def x(hours: float) -> str:
        return f"{100 * min(scale.place(hours), 1):.2f}%"

    def dot(forecast: BudgetForecast, name: str, tone: str, radius: int) -> str:
        words = f"{name}: {in_words(forecast.hours)} a week, {forecast.reached:.0%} of bugs"
        return (
            f'<circle class="{tone}" cx="{x(forecast.hours)}" cy="{_y(forecast.reached)}"'
            f' r="{radius}"><title>{escape(words)}</title></circle>'
        )

    axes = [
        f'<line x2="100%" y1="{_y(at)}" y2="{_y(at)}"/><text x="-8" y="{_y(at) + 4}">{words}</text>'
        for at, words in chart.of_shares(1).ticks
    ]
    axes += [
        f'<text class="day" x="{100 * at:.2f}%" y="{_BASE + 18}">{words}</text>'
        for at, words in scale.ticks
    ]
    axes.append(f'<text class="day" x="50%" y="{_HEIGHT - 4}">Hours a week</text>')
    shapes = [
        f'<line class="curve" x1="{x(a.hours)}" y1="{_y(a.reached)}"'
        f' x2="{x(b.hours)}" y2="{_y(b.reached)}"/>'
        for a, b in zip(outlook.curve, outlook.curve[1:], strict=False)
    ]
    if budget_hours:
        at, words = x(budget_hours), "Budget" if is_near else "Budget →"
        shapes.append(
            f'<line class="reference" x1="{at}" x2="{at}" y1="{_TOP - 6}" y2="{_BASE}"/>'
            f'<text x="{at}" y="{_TOP - 11}" text-anchor="{"middle" if is_near else "end"}">'
            f"{words}</text>"
        )
    shapes.append(dot(outlook.today, "Today", "dot few", 7))
    if outlook.proposal:
        shapes.append(dot(outlook.proposal, "Proposed", "dot", 4))
    return mark_safe(
        f'<svg class="columns" height="{_HEIGHT}" role="img"'
        ' aria-label="Share of bugs reached against hours a week. The table has the figures.">'
        f'<g class="axes">{"".join(axes)}</g>{"".join(shapes)}</svg>'
    )


def _y(share: float) -> int:
    return round(_BASE - share * (_BASE - _TOP))

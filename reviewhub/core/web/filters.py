"""Filters and tags that every template has."""

from datetime import datetime

from django.template import Library
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from reviewhub.config import clock
from reviewhub.core.web import markdown as markdown_text

register = Library()

_UNITS = ((86400 * 365, "y"), (86400, "d"), (3600, "h"), (60, "min"))

# The text and tone of each badge. Every tone has its own symbol, so colour never stands alone.
_BADGES = {
    "verdict": {
        "passed": ("Passed", "good"),
        "waived": ("Waived", "info"),
        "not_required": ("Not required", "quiet"),
        "waiting": ("Waiting", "wait"),
        "blocked": ("Blocked", "bad"),
        "error": ("Error", "warn"),
    },
    "suite": {
        "green": ("Suite green", "good"),
        "red": ("Suite red", "bad"),
        "pending": ("Suite running", "wait"),
        "none": ("No suite", "quiet"),
    },
    "environment": {
        "ready": ("Ready", "good"),
        "building": ("Building", "wait"),
        "stale": ("Stale", "warn"),
        "stopped": ("Stopped", "quiet"),
        "on_demand": ("On demand", "quiet"),
        "local": ("Local", "quiet"),
        "failed": ("Failed", "bad"),
        "none": ("No environment", "quiet"),
    },
}


@register.filter
def markdown(text: str, address: str = "") -> SafeString:
    return mark_safe(markdown_text.to_html(text, address))


@register.filter
def short_sha(sha: str) -> str:
    return sha[:8]


@register.filter
def as_percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


@register.filter
def age(moment: datetime) -> str:
    seconds = (clock.now() - moment).total_seconds()
    for size, unit in _UNITS:
        if seconds >= size:
            return f"{seconds // size:.0f} {unit}"
    return "now"


@register.filter
def ago(moment: datetime) -> SafeString:
    """app.js adds the full time, in the viewer's zone."""
    words = "just now" if (length := age(moment)) == "now" else f"{length} ago"
    return mark_safe(f'<time datetime="{moment.isoformat()}">{words}</time>')


@register.filter
def local_time(moment: datetime) -> SafeString:
    """app.js rewrites it in the viewer's zone."""
    in_utc = f"{moment:%Y-%m-%d %H:%M} UTC"
    return format_html('<time datetime="{}" data-local>{}</time>', moment.isoformat(), in_utc)


@register.filter
def badge(value: str, family: str) -> SafeString:
    text, tone = _BADGES[family][value]
    return format_html('<span class="badge {}">{}</span>', tone, text)


@register.filter
def tier_badge(name: str) -> SafeString:
    level = name if name in ("low", "medium", "high") else "custom"
    return format_html('<span class="tier {}">{}</span>', level, name.capitalize() or "Unscored")

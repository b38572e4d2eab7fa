"""The results as Markdown, beside their targets."""

from benchmarks.speed.hub import DATABASES

SIZES = {"usual": 50_000, "large": 500_000}
_ROWS = {
    "queue": ("Queue, 50 rows", {"usual": 3.5, "large": 4}),
    "pull": ("A pull's page", {"usual": 5, "large": 5}),
    "webhook": ("Webhook acknowledged", {"usual": 1.5, "large": 1.5}),
    "report": ("Report, 12 weeks", {"usual": 12, "large": 30}),
    "admin": ("Django's admin, 50 rows", {}),
}
_OTHERS = {
    "sign-off": ("Sign-off to posted status", "under 1 s"),
    "scoring": ("Open pulls scored again", "10,000 in under 60 s"),
    "memory": ("Embedded server's memory", "under 300 MB"),
    "weight": ("Queue with its assets, compressed", "under 100 KB"),
    "slow-clients": ("Pages beside 50 slow uploads, against idle", "at most 3×"),
    "workers": ("Two Celery workers against one", "at least 1.7×"),
}


def ratios(pulls, medians):
    """`medians` has seconds by database and then by row."""
    size = next((name for name, count in SIZES.items() if count == pulls), None)
    lines = [["`/ping`", "", *(f"{each['ping'] * 1000:.2f} ms" for each in medians.values())]]
    for row, (label, targets) in _ROWS.items():
        if all(row in each for each in medians.values()):
            target = targets.get(size)
            cells = (_ratio(each[row], each["ping"], target) for each in medians.values())
            lines.append([label, f"{target}×" if target else "", *cells])
    return _markdown([f"{pulls:,} pulls", "Target", *map(DATABASES.get, medians)], lines)


def others(results):
    """`results` has words by (measure, pulls) and then by database."""
    databases = [name for name in DATABASES if any(name in each for each in results.values())]
    lines = [
        [label, f"{pulls:,}" if pulls else "", target, *(cells.get(each, "") for each in databases)]
        for name, (label, target) in _OTHERS.items()
        for (measure, pulls), cells in results.items()
        if measure == name
    ]
    return _markdown(["Measure", "Pulls", "Target", *map(DATABASES.get, databases)], lines)


def judged(words, is_met):
    return words if is_met else f"{words}, **missed**"


def _ratio(seconds, ping, target):
    ratio = seconds / ping
    return judged(f"{ratio:.2f}× ({seconds * 1000:.1f} ms)", not target or ratio <= target)


def _markdown(heading, lines):
    rows = [f"| {' | '.join(cells)} |" for cells in (heading, *lines)]
    return "\n".join([rows[0], "|---" * len(heading) + "|", *rows[1:], ""])

"""The results as Markdown, beside their targets."""

from benchmarks.speed.hub import DATABASES

SIZES = {"usual": 50_000, "large": 500_000}
_BASELINES = {"ping": "`/ping`", "admin": "Django's admin list"}
# The label, the baseline, and the most time allowed as a multiple of the baseline's.
_ROWS = {
    "queue": ("Queue, 50 rows", "admin", 1 / 2),
    "pull": ("A pull's page", "admin", 1 / 1.5),
    "report": ("Report, 12 weeks", "admin", 1.5),
    "report_catches": ("Its tab of catches", "admin", 1.5),
    "report_time": ("Its tab of time and visits", "admin", 1.5),
    "report_misses": ("Its tab of what got past", "admin", 1.5),
    "webhook": ("Webhook acknowledged", "ping", 2.5),
}
_MAX_GROWTH = 1.5
_OTHERS = {
    "sign-off": ("Sign-off to posted status", "under 1 s"),
    "scoring": ("Open pulls scored again", "10,000 in under 60 s"),
    "memory": ("Embedded server's memory", "under 300 MB"),
    "weight": ("Queue with its assets, compressed", "under 100 KB"),
    "budget": ("The report's budget tab", "none"),
    "slow-clients": ("Pages beside 50 slow uploads, against idle", "at most 3×"),
    "workers": ("Two Celery workers against one, alone", "at least 1.7×"),
    "workers-and-serve": ("The same, helped by `serve`'s spare threads", "at least 1.7×"),
}


def ratios(pulls, medians):
    """`medians` has seconds by database and then by row."""
    lines = [
        [label, "", *(f"{each[name] * 1000:.1f} ms" for each in medians.values())]
        for name, label in _BASELINES.items()
    ]
    for row, (label, baseline, most) in _measured(medians):
        cells = (_ratio(each[row], each[baseline], most) for each in medians.values())
        lines.append([label, f"{most:.2g}× `{baseline}`", *cells])
    return _markdown([f"{pulls:,} pulls", "At most", *map(DATABASES.get, medians)], lines)


def growth(pulls, fewer, medians):
    """`fewer` has the medians at a tenth of the size."""
    lines = []
    for row, (label, _, _) in _measured(medians):
        cells = (_ratio(medians[each][row], fewer[each][row], _MAX_GROWTH) for each in medians)
        lines.append([label, f"{_MAX_GROWTH}×", *cells])
    heading = f"{pulls:,} pulls against {pulls // 10:,}"
    return _markdown([heading, "At most", *map(DATABASES.get, medians)], lines)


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


def history(commits, seconds, git_seconds):
    words = f"{seconds:.1f} s ({seconds / git_seconds:.0f}× `git log -p`)"
    line = [f"`reviewhub history`, {commits:,} commits", "under 60 s", marked(words, seconds < 60)]
    return _markdown(["Measure", "Target", "Result"], [line])


def environments(opening, through_runner, alone):
    added = through_runner - alone
    words = f"{added:.1f} s ({through_runner:.1f} s against {alone:.1f} s)"
    lines = [
        ["A ready environment opens", "under 1 s", marked(f"{opening:.2f} s", opening < 1)],
        ["The runner adds to a build and start", "at most 3 s", marked(words, added <= 3)],
    ]
    return _markdown(["Measure", "Target", "Result"], lines)


def marked(words, is_met):
    return words if is_met else f"{words}, **missed**"


def _measured(medians):
    return [item for item in _ROWS.items() if all(item[0] in each for each in medians.values())]


def _ratio(seconds, baseline, most):
    ratio = seconds / baseline
    return marked(f"{ratio:.2f}× ({seconds * 1000:.1f} ms)", ratio <= most)


def _markdown(heading, lines):
    rows = [f"| {' | '.join(cells)} |" for cells in (heading, *lines)]
    return "\n".join([rows[0], "|---" * len(heading) + "|", *rows[1:], ""])

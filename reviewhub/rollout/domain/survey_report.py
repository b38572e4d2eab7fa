"""A survey as text and as JSON."""

import json
from collections.abc import Sequence

from reviewhub.policy.domain.reasons import counted
from reviewhub.rollout.domain.survey import Gap, Survey

_NOT_PULLS = (
    "Commits are not pulls. A pull often holds several commits, and has a ticket, labels and a\n"
    "branch, so expect fewer pulls and other tiers. Only agent work that says so is counted."
)
_GAPS = {
    Gap.OLDER_COMMITS: (
        "This clone is shallow: older commits are missing, and the oldest ones here are judged "
        "by their messages alone. `git fetch --unshallow` gets the rest."
    ),
    Gap.CONTENTS: (
        "This clone is partial: file contents may be missing, so only unedited renames are "
        "followed. A clone made without --filter has them."
    ),
    Gap.FILE_LISTS: (
        "This clone is partial: file lists are missing, so tiers rest on messages alone and are "
        "too low, and it gives no file record. A clone made without --filter has them."
    ),
}


def missing(survey: Survey) -> list[str]:
    notes = [note for gap, note in _GAPS.items() if gap in survey.gaps]
    if survey.scored_without_lines:
        commits = counted(survey.scored_without_lines, "agent commit")
        notes.append(f"Changed lines are missing for {commits}, so tiers may be too low.")
    return notes


def as_json(survey: Survey) -> str:
    months = {
        month: {
            "commits": commits,
            "agent_commits": survey.agents_by_month[month].total(),
            "agents": dict(survey.agents_by_month[month].most_common()),
        }
        for month, commits in sorted(survey.commits_by_month.items())
    }
    report = {
        "commits": survey.commits,
        "agent_commits": survey.agent_commits,
        "reverts": survey.reverts,
        "fixes": survey.fixes,
        "tiers": survey.tiers,
        "agents": dict(survey.agents.most_common()),
        "months": months,
        "missing": missing(survey),
    }
    return json.dumps(report, indent=2)


def as_text(survey: Survey) -> str:
    total, by_agents = survey.commits, survey.agent_commits
    parts = [
        f"{counted(total, 'commit')}, not counting merges: {by_agents:,} by agents "
        f"({_share(by_agents, total)}).\nFixes: {survey.fixes:,}. Reverts: {survey.reverts:,}."
    ]
    if by_agents:
        agents = [(name, f"{n:,}", _share(n, total)) for name, n in survey.agents.most_common()]
        tiers = [(name, f"{n:,}", _share(n, by_agents)) for name, n in survey.tiers.items()]
        parts += [
            _table([("Agent", "Commits", "Of all"), *agents]),
            _table([("Month", "Commits", "By agents", "Share"), *_months(survey)]),
            _table([("Tier", "Agent commits", "Share"), *tiers]),
        ]
    return "\n\n".join([*parts, _NOT_PULLS, *missing(survey)])


def _months(survey: Survey) -> list[tuple[str, ...]]:
    """From the first agent commit on, since years of zeros would bury the rest."""
    rows: list[tuple[str, ...]] = []
    for month, commits in sorted(survey.commits_by_month.items()):
        by_agents = survey.agents_by_month[month].total()
        if by_agents or rows:
            rows.append((month, f"{commits:,}", f"{by_agents:,}", _share(by_agents, commits)))
    return rows


def _share(count: int, total: int) -> str:
    return f"{count / (total or 1):.1%}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "   ".join([name.ljust(first), *map(str.rjust, figures, others)]) for name, *figures in rows
    )

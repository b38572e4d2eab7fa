"""Statistics of a repository's commits, as text and as JSON."""

import json
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from reviewhub.core.domain.diffs import CommitInfo, FileChange
from reviewhub.escapes.domain.clues import SHORTEST_SHA, is_revert, reverted_shas
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.change import Change, FileHistory, counted
from reviewhub.policy.domain.file_history import Renames, is_fix, record_bug, record_merge
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.risk import assess
from reviewhub.policy.domain.shares import RecentScores
from reviewhub.rollout.domain import backtest_figures
from reviewhub.rollout.domain.backtest_figures import BacktestFigures

UNDATED = "undated"
NOT_PULLS = (
    "Commits are not pulls. A merge counts as one change, but each commit of a rebased pull counts "
    "by itself, and none has a ticket or labels. Only agent work that says so is recognised."
)
_TEXT_WIDTH = 96


class HistoryGap(Enum):
    """What a clone lacks."""

    OLDER_COMMITS = auto()
    CONTENTS = auto()
    FILE_LISTS = auto()


@dataclass(frozen=True, slots=True)
class PastCommit:
    info: CommitInfo
    authored_at: datetime | None
    # Names only, since reading lines is slow. A merge's are against its first parent.
    files: tuple[FileChange, ...]
    parents: tuple[str, ...]

    def as_change(self, repository: str) -> Change:
        """No body: detection must read the message whole, as a subject can excuse a trailer."""
        return Change(
            title=self.info.message.partition("\n")[0],
            author_email=self.info.author_email,
            created_at=self.authored_at,
            commits=(self.info,),
            repository=repository,
        )


LineReader = Callable[[PastCommit], tuple[FileChange, ...] | None]


class HistorySummary:
    def __init__(self, policy: Policy, repository: str = "") -> None:
        self._policy, self._repository = policy, repository
        self.reverts = self.fixes = self.scored_without_lines = 0
        self.tiers = {tier.name: 0 for tier in policy.tiers}
        self.agents: Counter[str] = Counter()
        self.commits_by_month: Counter[str] = Counter()
        self.agents_by_month: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.gaps: set[HistoryGap] = set()
        self.files: dict[str, FileHistory] = {}
        self.renames = Renames()
        # None where the clone lacks what a backtest needs.
        self.figures: BacktestFigures | None = None
        self._recent = RecentScores()
        # By short sha, the paths that reverting the commit would count a bug for.
        self._to_blame: dict[str, tuple[str, ...]] = {}

    @property
    def commits(self) -> int:
        return self.commits_by_month.total()

    @property
    def agent_commits(self) -> int:
        return self.agents.total()

    def add(self, commit: PastCommit, *, read_lines: LineReader) -> None:
        """Parents come first, so that each commit is scored by what was known before it."""
        title, _, body = commit.info.message.partition("\n")
        month = f"{commit.authored_at:%Y-%m}" if commit.authored_at else UNDATED
        self.commits_by_month[month] += 1
        self.fixes += is_fix(title)
        self.reverts += is_revert(commit.info.message)
        change = commit.as_change(self._repository)
        if found := detect(change, self._policy.agents):
            self.agents[found.agent] += 1
            self.agents_by_month[month][found.agent] += 1
            read = read_lines(commit) if commit.files else ()
            self.scored_without_lines += read is None
            change = replace(change, body=body.strip(), files=read or commit.files)
            assessment = assess(
                change,
                self._policy,
                history=self.files,
                agent=found.agent,
                cut_offs=self._recent.cut_offs(self._policy.tiers),
            )
            self._recent.add(assessment.score)
            self.tiers[assessment.tier] += 1
        self._record(commit, title)

    def _record(self, commit: PastCommit, title: str) -> None:
        paths = tuple(file.path for file in commit.files)
        for file in commit.files:
            self.renames.note(file)
            if file.previous_path in self.files:
                self.files[file.path] = self.files.pop(file.previous_path)
        record_merge(self.files, paths, title=title)
        named = [sha[:SHORTEST_SHA] for sha in reverted_shas(commit.info.message)]
        # For a commit that we have not seen, such as a merge, the revert shows the files.
        blamed = {path for sha in named for path in self._to_blame.get(sha, paths)}
        record_bug(self.files, {self.renames.latest(path) for path in blamed})
        self._to_blame |= dict.fromkeys(named, ())
        # Reverting a revert brings work back, which shows no new bug.
        self._to_blame[commit.info.sha[:SHORTEST_SHA]] = () if named else paths


_GAPS = {
    HistoryGap.OLDER_COMMITS: (
        "This clone is shallow: older commits are missing, and the oldest ones here are scored "
        "by their messages alone. `git fetch --unshallow` gets the rest."
    ),
    HistoryGap.CONTENTS: (
        "This clone is partial: file contents may be missing, so only unedited renames are "
        "followed, and no bug is traced. A clone made without --filter has them."
    ),
    HistoryGap.FILE_LISTS: (
        "This clone is partial: file lists are missing, so tiers rest on messages alone and are "
        "too low, and it gives no file record and no bugs. A clone made without --filter has them."
    ),
}


def missing(summary: HistorySummary) -> list[str]:
    notes = [note for gap, note in _GAPS.items() if gap in summary.gaps]
    if summary.scored_without_lines:
        commits = counted(summary.scored_without_lines, "agent commit")
        notes.append(f"Changed lines are missing for {commits}, so tiers may be too low.")
    return notes


def as_json(summary: HistorySummary) -> str:
    months = {
        month: {
            "commits": commits,
            "agent_commits": summary.agents_by_month[month].total(),
            "agents": dict(summary.agents_by_month[month].most_common()),
        }
        for month, commits in sorted(summary.commits_by_month.items())
    }
    report = {
        "commits": summary.commits,
        "agent_commits": summary.agent_commits,
        "reverts": summary.reverts,
        "fixes": summary.fixes,
        "tiers": summary.tiers,
        "agents": dict(summary.agents.most_common()),
        "months": months,
        "missing": missing(summary),
        "backtest": summary.figures and backtest_figures.as_document(summary.figures),
    }
    return json.dumps(report, indent=2)


def as_text(summary: HistorySummary) -> str:
    total, by_agents = summary.commits, summary.agent_commits
    parts = [
        f"{counted(total, 'commit')}, not counting merges: {by_agents:,} by agents "
        f"({_share(by_agents, total)}).\nFixes: {summary.fixes:,}. Reverts: {summary.reverts:,}."
    ]
    if by_agents:
        agents = [(name, f"{n:,}", _share(n, total)) for name, n in summary.agents.most_common()]
        parts += [
            _table([("Agent", "Commits", "Of all"), *agents]),
            _table([("Month", "Commits", "By agents", "Share"), *_months(summary)]),
        ]
    notes = [NOT_PULLS, *missing(summary)]
    if figures := summary.figures:
        parts += [
            _wrapped(backtest_figures.findings(figures)),
            _table(backtest_figures.tier_rows(figures)),
        ]
        notes = [*backtest_figures.cautions(figures), *notes]
    elif by_agents:
        tiers = [(name, f"{n:,}", _share(n, by_agents)) for name, n in summary.tiers.items()]
        parts.append(_table([("Tier", "Agent commits", "Share"), *tiers]))
    return "\n\n".join([*parts, _wrapped(notes)])


def _wrapped(points: Sequence[str]) -> str:
    return "\n".join(
        textwrap.fill(f"- {point}", _TEXT_WIDTH, subsequent_indent="  ") for point in points
    )


def _months(summary: HistorySummary) -> list[tuple[str, ...]]:
    """From the first agent commit on, since years of zeros would bury the rest."""
    rows: list[tuple[str, ...]] = []
    for month, commits in sorted(summary.commits_by_month.items()):
        by_agents = summary.agents_by_month[month].total()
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

"""Statistics of a repository's commits, as text and as JSON."""

import json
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

UNDATED = "undated"
_NOT_PULLS = (
    "Commits are not pulls. A pull often holds several commits, and has a ticket, labels and a\n"
    "branch, so expect fewer pulls and other tiers. Only agent work that says so is counted."
)


class HistoryGap(Enum):
    """What a clone lacks."""

    OLDER_COMMITS = auto()
    CONTENTS = auto()
    FILE_LISTS = auto()


@dataclass(frozen=True, slots=True)
class PastCommit:
    info: CommitInfo
    authored_at: datetime | None
    # Names only; reading lines is slow, and only agent work needs them.
    files: tuple[FileChange, ...]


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
        # No body yet: detection must read the message whole, as its subject can excuse a trailer.
        change = Change(
            title=title,
            author_email=commit.info.author_email,
            created_at=commit.authored_at,
            commits=(commit.info,),
            repository=self._repository,
        )
        if found := detect(change, self._policy.agents):
            self.agents[found.agent] += 1
            self.agents_by_month[month][found.agent] += 1
            read = read_lines(commit) if commit.files else ()
            self.scored_without_lines += read is None
            change = replace(change, body=body.strip(), files=read or commit.files)
            assessment = assess(change, self._policy, history=self.files, agent=found.agent)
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
        "followed. A clone made without --filter has them."
    ),
    HistoryGap.FILE_LISTS: (
        "This clone is partial: file lists are missing, so tiers rest on messages alone and are "
        "too low, and it gives no file record. A clone made without --filter has them."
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
        tiers = [(name, f"{n:,}", _share(n, by_agents)) for name, n in summary.tiers.items()]
        parts += [
            _table([("Agent", "Commits", "Of all"), *agents]),
            _table([("Month", "Commits", "By agents", "Share"), *_months(summary)]),
            _table([("Tier", "Agent commits", "Share"), *tiers]),
        ]
    return "\n\n".join([*parts, _NOT_PULLS, *missing(summary)])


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

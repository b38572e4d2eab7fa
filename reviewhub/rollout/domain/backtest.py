"""Backtesting a branch's merges: the tier that each would have had, and which were later fixed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from reviewhub.core.domain.diffs import CommitInfo, FileChange
from reviewhub.escapes.domain.clues import SHORTEST_SHA, is_revert, puts_back, reverted_shas
from reviewhub.escapes.domain.tracing import Merge, Tracer, edits_in
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.change import Change, FileHistory
from reviewhub.policy.domain.file_history import Renames, record_bug, record_merge
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.risk import assess
from reviewhub.policy.domain.shares import RecentScores

# The subjects of the merge commits that Gitea, GitHub and GitLab write.
_MERGE_SUBJECTS = (
    re.compile(r"Merge pull request '(?P<title>.*)' \(#\d+\) from (?P<branch>\S+)"),
    re.compile(r"Merge pull request #\d+ from [^/\s]+/(?P<branch>\S+)\n+(?P<title>.+)"),
    re.compile(r"Merge branch '(?P<branch>[^']+)' into '[^']+'\n+(?P<title>(?!See merge ).+)"),
)


@dataclass(slots=True)
class PastChange:
    sha: str
    title: str
    at: datetime
    paths: tuple[str, ...]
    lines_added: int
    # Empty where the gate would not have looked at it.
    tier: str = ""
    score: float = 0
    minutes: float = 0
    # The first later change that was traced to it.
    fixed_by: "PastChange | None" = None


class Backtest:
    def __init__(self, policy: Policy, repository: str, *, agents_only: bool) -> None:
        self.policy, self.agents_only = policy, agents_only
        self.changes: list[PastChange] = []
        self._repository = repository
        self._tracer, self._recent, self._renames = Tracer(), RecentScores(), Renames()
        self._files: dict[str, FileHistory] = {}
        self._by_sha: dict[str, PastChange] = {}

    def add(self, commits: Sequence[CommitInfo], at: datetime, files: Sequence[FileChange]) -> None:
        """Oldest first, so that a change is placed by what was known when it landed.

        The last commit is the one on the branch, and any others are those that it merged.
        """
        change = _as_pull(commits, at, tuple(files), self._repository)
        paths, added = tuple(file.path for file in files), sum(file.additions for file in files)
        past = PastChange(commits[-1].sha, change.title, at, paths, added)
        self._place(change, past)
        for file in files:
            self._renames.note(file)
            if file.previous_path in self._files:
                self._files[file.path] = self._files.pop(file.previous_path)
        record_merge(self._files, paths, title=change.title)
        trace = self._tracer.add(Merge(len(self.changes), change.title, at), edits_in(files))
        traced = [self.changes[trace.suspect.key]] if trace else []
        for cause in self._reverted_by(change) or traced:
            if cause.fixed_by is None:
                cause.fixed_by = past
                record_bug(self._files, {self._renames.latest(path) for path in cause.paths})
        self.changes.append(past)
        self._by_sha |= {commit.sha[:SHORTEST_SHA]: past for commit in commits}

    def _place(self, change: Change, past: PastChange) -> None:
        found = detect(change, self.policy.agents)
        if self.agents_only and not found:
            return
        assessment = assess(
            change,
            self.policy,
            history=self._files,
            agent=found.agent if found else None,
            cut_offs=self._recent.cut_offs(self.policy.tiers),
        )
        past.tier, past.score = assessment.tier, assessment.score
        past.minutes = assessment.effort_minutes
        self._recent.add(assessment.score)

    def _reverted_by(self, change: Change) -> list[PastChange]:
        if puts_back(change.title):
            return []
        shas = (sha for commit in change.commits for sha in reverted_shas(commit.message))
        named = (self._by_sha.get(sha[:SHORTEST_SHA]) for sha in shas)
        return [past for past in named if past and not is_revert(past.title)]


def _as_pull(
    commits: Sequence[CommitInfo], at: datetime, files: tuple[FileChange, ...], repository: str
) -> Change:
    *merged, last = commits
    title, _, body = last.message.partition("\n")
    branch = ""
    if match := next(filter(None, (each.match(last.message) for each in _MERGE_SUBJECTS)), None):
        title, branch = match["title"], match["branch"]
    elif len(merged) == 1:
        title, _, body = merged[0].message.partition("\n")
    return Change(
        title=title,
        body=body.strip(),
        branch=branch,
        author_email=commits[0].author_email,
        created_at=at,
        commits=tuple(commits),
        files=files,
        repository=repository,
    )

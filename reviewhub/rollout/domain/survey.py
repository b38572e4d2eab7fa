"""What a repository's commits add up to: agent work, its tiers, and the file record."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from reviewhub.core.domain.changes import CommitInfo, FileChange
from reviewhub.escapes.domain.reverts import SHORTEST_SHA, is_revert, reverted_shas
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.change_shape import Change, FileHistory
from reviewhub.policy.domain.file_history import Renames, is_fix, record_bug, record_merge
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.risk import assess

UNDATED = "undated"


class Gap(Enum):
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


class Survey:
    def __init__(self, policy: Policy, repository: str = "") -> None:
        self._policy, self._repository = policy, repository
        self.reverts = self.fixes = self.scored_without_lines = 0
        self.tiers = {tier.name: 0 for tier in policy.tiers}
        self.agents: Counter[str] = Counter()
        self.commits_by_month: Counter[str] = Counter()
        self.agents_by_month: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.gaps: set[Gap] = set()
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

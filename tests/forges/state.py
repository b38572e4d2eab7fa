"""What a fake forge remembers, in no particular forge's shape."""

import hashlib
import itertools
import threading
from dataclasses import dataclass, field
from datetime import datetime

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, PullState

# Past 32 bits, as GitHub's ids of comments, statuses and check runs are.
next_id = itertools.count(2**32).__next__


def now():
    return clock.now().replace(microsecond=0)


@dataclass(frozen=True)
class Commit:
    sha: str
    parent: "Commit | None"
    tree: dict[str, bytes]
    message: str
    author: str
    at: datetime = field(default_factory=now)
    # Of the files whose mode is not 100644.
    modes: dict[str, str] = field(default_factory=dict)

    def ancestry(self):
        commit = self
        while commit:
            yield commit
            commit = commit.parent

    def merge_base(self, other):
        theirs = {commit.sha for commit in other.ancestry()}
        return next(commit for commit in self.ancestry() if commit.sha in theirs)

    def since(self, base):
        """Newest first."""
        return list(itertools.takewhile(lambda commit: commit is not base, self.ancestry()))

    def changes_since(self, base):
        paths = sorted(self.tree.keys() | base.tree.keys())
        return {
            path: self.tree.get(path)
            for path in paths
            if self.tree.get(path) != base.tree.get(path)
            or self.modes.get(path) != base.modes.get(path)
        }


@dataclass(kw_only=True)
class Issue:
    number: int
    title: str
    body: str
    # None once the account is deleted.
    author: str | None
    created_at: datetime = field(default_factory=now)
    updated_at: datetime = field(default_factory=now)


@dataclass(kw_only=True)
class Pull(Issue):
    branch: str
    base: str
    head: Commit
    merge_base: Commit
    labels: tuple[str, ...] = ()
    draft: bool = False
    is_fork: bool = False
    state: PullState = PullState.OPEN
    ended_at: datetime | None = None
    merge_sha: str = ""
    # The base's tip when the pull was last opened, pushed or retargeted, for forges that show it.
    base_tip: str = ""


@dataclass
class Comment:
    number: int
    author: str | None
    text: str
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)
    updated_at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class Status:
    context: str
    state: str
    description: str
    url: str
    creator: str
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class Event:
    """`subject` is "pull", "issue", "comment", "status", "repository" or a forge's own."""

    subject: str
    action: str = ""
    number: int = 0
    sha: str = ""
    # The comment, status or the like; for a change, the item or the path as it was before.
    about: object = None


@dataclass
class Repository:
    id: int
    path: str
    branches: dict[str, Commit] = field(default_factory=dict)
    commits: dict[str, Commit] = field(default_factory=dict)
    # Issues and pulls, which share one run of numbers.
    items: dict[int, Issue] = field(default_factory=dict)
    # Per commit, oldest first.
    statuses: dict[str, list[Status]] = field(default_factory=dict)
    comments: dict[int, Comment] = field(default_factory=dict)
    # Of merge commits.
    second_parents: dict[str, str] = field(default_factory=dict)
    gate_required: bool = False
    has_issues: bool = True
    # Pulls as the API still shows them, and as its diffs still see them.
    lagging_heads: dict[int, Pull] = field(default_factory=dict)
    lagging_diffs: dict[int, Pull] = field(default_factory=dict)
    listeners: list = field(default_factory=list)

    @property
    def pulls(self):
        return {number: item for number, item in self.items.items() if isinstance(item, Pull)}

    def shown(self, number):
        return self.lagging_heads.get(number) or self.pulls[number]

    def diffed(self, number):
        return self.lagging_diffs.get(number) or self.shown(number)

    def commit(self, parent, files, message, author, modes=None):
        """A file is text or bytes; None removes it."""
        tree = {**(parent.tree if parent else {}), **files}
        tree = {
            path: content.encode() if isinstance(content, str) else content
            for path, content in tree.items()
            if content is not None
        }
        sha = hashlib.sha1(f"{self.id}:{len(self.commits)}".encode()).hexdigest()
        modes = {**(parent.modes if parent else {}), **(modes or {})}
        modes = {path: mode for path, mode in modes.items() if path in tree and mode != "100644"}
        self.commits[sha] = Commit(sha, parent, tree, message, author, modes=modes)
        return self.commits[sha]

    def latest_statuses(self, sha):
        return {status.context: status for status in self.statuses.get(sha, [])}

    def add_status(self, sha, status):
        self.statuses.setdefault(sha, []).append(status)
        self.announce(Event("status", sha=sha, about=status))

    def holds(self, pull):
        gate = self.latest_statuses(pull.head.sha).get(GATE_CONTEXT)
        return self.gate_required and not (gate and gate.state == "success")

    def add_issue(self, author, title, body):
        issue = Issue(number=len(self.items) + 1, title=title, body=body, author=author)
        self.items[issue.number] = issue
        self.announce(Event("issue", "opened", issue.number, about=issue))
        return issue

    def comments_on(self, number):
        return [comment for comment in self.comments.values() if comment.number == number]

    def add_comment(self, number, author, text):
        comment = Comment(self.items[number].number, author, text)
        self.comments[comment.id] = comment
        self._announce_comment("created", comment)
        return comment

    def edit_comment(self, comment_id, text):
        comment = self.comments[comment_id]
        comment.text, comment.updated_at = text, now()
        self._announce_comment("edited", comment)

    def delete_comment(self, comment_id):
        self._announce_comment("deleted", self.comments.pop(comment_id))

    def announce(self, event):
        for listener in self.listeners:
            listener(event)

    def _announce_comment(self, action, comment):
        self.items[comment.number].updated_at = now()
        self.announce(Event("comment", action, comment.number, about=comment))


class ForgeState:
    def __init__(self):
        self.lock = threading.RLock()
        self.token = "fake-forge-token"
        self.token_login = "reviewhub"
        self.repository_class = Repository
        self.repositories = {}
        self.former_paths = {}

    def add_repository(self, owner, name=None):
        number = len(self.repositories) + 1
        name = name or ("shop" if number == 1 else f"shop-{number}")
        repository = self.repositories[number] = self.repository_class(number, f"{owner}/{name}")
        first = repository.commit(None, {"README.md": "# Shop\n"}, "Start", owner)
        repository.branches["main"] = first
        return repository

    def named(self, path):
        matches = (each for each in self.repositories.values() if each.path.lower() == path.lower())
        return next(matches, None)

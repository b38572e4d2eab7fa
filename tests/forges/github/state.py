"""What GitHub remembers beyond what every forge does."""

from dataclasses import dataclass, field
from datetime import datetime

from reviewhub.core.domain.forge_facts import PullState
from tests.forges.state import Commit, Repository, next_id, now

PERMISSIONS = (
    *("metadata", "contents", "pull_requests", "issues", "statuses"),
    *("actions", "checks", "deployments", "repository_hooks", "administration"),
)


@dataclass(kw_only=True)
class CheckRun:
    sha: str
    name: str
    app: str
    status: str = "queued"
    conclusion: str | None = None
    title: str = ""
    summary: str = ""
    url: str = ""
    # Without a workflow, it is the one job of a workflow with its own name.
    workflow: str = ""
    event: str = "pull_request"
    run_number: int = 1
    id: int = field(default_factory=next_id)
    started_at: datetime = field(default_factory=now)
    completed_at: datetime | None = None

    @property
    def suite(self):
        """Each run of a workflow has a check suite of its own."""
        return f"{self.sha} {self.app} {self.workflow or self.name} {self.event} {self.run_number}"


@dataclass(frozen=True)
class DeploymentStatus:
    state: str
    creator: str | None
    url: str = ""
    log_url: str = ""
    description: str = ""
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)


@dataclass(kw_only=True)
class Deployment:
    sha: str
    environment: str
    creator: str | None
    ref: str = ""
    payload: dict | str = field(default_factory=dict)
    transient: bool = False
    production: bool = False
    # Oldest first.
    statuses: list[DeploymentStatus] = field(default_factory=list)
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)


@dataclass(kw_only=True)
class Hook:
    url: str = ""
    secret: str = ""
    content_type: str = "form"
    events: list[str] = field(default_factory=lambda: ["push"])
    active: bool = True
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)


@dataclass
class Protection:
    # Each required name, with the app it is pinned to. None: status checks are not enabled.
    checks: dict[str, int | None] | None = None
    strict: bool = False


@dataclass(frozen=True)
class MergeGroup:
    base: str
    branch: str
    head: Commit


@dataclass
class GitHubRepository(Repository):
    site: str = ""
    is_private: bool = False
    # The role of the tokens' owner, which says nothing of what a token may do.
    role: str = "admin"
    is_on_free_plan: bool = False
    most_tree_entries: int = 100_000
    # By the id that a tree gave it.
    folders: dict[str, tuple[Commit, str]] = field(default_factory=dict)
    check_runs: list[CheckRun] = field(default_factory=list)
    deployments: dict[int, Deployment] = field(default_factory=dict)
    hooks: dict[int, Hook] = field(default_factory=dict)
    protections: dict[str, Protection] = field(default_factory=dict)
    # Per branch, the names that a ruleset requires.
    rulesets: dict[str, list[str]] = field(default_factory=dict)
    # Per pull, the issues linked by hand.
    linked_issues: dict[int, list[int]] = field(default_factory=dict)
    # Per pull, the fork that its head is in, as the API shows it. None once that is deleted.
    forks: dict[int, dict | None] = field(default_factory=dict)
    paths_without_patch: set[str] = field(default_factory=set)
    test_merges: dict[tuple[int, str, str], str] = field(default_factory=dict)
    # Per pull, in the queue's order.
    merge_queue: dict[int, MergeGroup] = field(default_factory=dict)

    @property
    def url(self):
        return f"{self.site}/api/v3/repos/{self.path}"

    @property
    def html_url(self):
        return f"{self.site}/{self.path}"

    @property
    def owner(self):
        return self.path.partition("/")[0]

    def resolve(self, ref):
        """Raises KeyError."""
        name = ref.removeprefix(f"{self.owner}:").removeprefix("refs/").removeprefix("heads/")
        matches = (each for sha, each in self.commits.items() if sha.startswith(ref))
        if commit := self.branches.get(name) or (len(ref) >= 7 and next(matches, None)):
            return commit
        raise KeyError(ref)

    def latest_statuses(self, sha):
        return {status.context.lower(): status for status in self.statuses.get(sha, [])}

    def latest_check_runs(self, sha):
        """Within each suite: https://github.com/nodejs/node-core-utils/issues/1151"""
        return list({(r.suite, r.name): r for r in self.check_runs if r.sha == sha}.values())

    def test_merge(self, pull):
        if pull.state is PullState.MERGED:
            return pull.merge_sha
        key = (pull.number, pull.head.sha, pull.base_tip)
        if key not in self.test_merges:
            changes = pull.head.changes_since(pull.merge_base)
            message = f"Merge {pull.head.sha} into {pull.base_tip}"
            merge = self.commit(self.commits[pull.base_tip], changes, message, pull.head.author)
            self.test_merges[key] = merge.sha
            self.second_parents[merge.sha] = pull.head.sha
        return self.test_merges[key]

    def holds(self, pull):
        protection = self.protections.get(pull.base) or Protection()
        required = [*(protection.checks or ()), *self.rulesets.get(pull.base, ())]
        # A test merge that has any status is judged in place of the head.
        merge = self.test_merge(pull)
        sha = merge if self.statuses.get(merge) else pull.head.sha
        return not all(self._passes(sha, name) for name in required)

    def _passes(self, sha, name):
        named = (run for run in self.check_runs if (run.sha, run.name) == (sha, name))
        results = list({run.app: run.conclusion for run in named}.values())
        if status := self.latest_statuses(sha).get(name.lower()):
            results.append(status.state)
        return bool(results) and set(results) <= {"success", "neutral", "skipped"}

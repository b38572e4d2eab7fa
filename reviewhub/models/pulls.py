import json
import secrets
import zlib
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import models

from reviewhub.config import clock
from reviewhub.core.domain.changed_lines import ChangedLine, ChangedLines, Quote
from reviewhub.core.domain.diffs import CommitInfo, Diff, FileChange, FileStatus
from reviewhub.core.domain.forge_facts import PullFacts, PullState, Suite
from reviewhub.environments.domain.environments import Standing
from reviewhub.evidence.domain.pull_evidence import PullEvidence, Strength
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.domain.stages import Outcome, ReviewerState, Stage
from reviewhub.models.commits import Commit
from reviewhub.models.fields import choices
from reviewhub.models.people import User
from reviewhub.models.policies import PolicyVersion
from reviewhub.models.repositories import Repository
from reviewhub.naming.domain.choice import UnassignedReason
from reviewhub.naming.domain.turns import TurnEnd
from reviewhub.policy.domain.shares import CutOffs
from reviewhub.replays.domain.rounds import ReplayStanding

# The columns that hold a field of PullFacts as it is.
FORGE_FIELDS = (
    "title",
    "body",
    "state",
    "author_login",
    "branch",
    "base_branch",
    "head_sha",
    "merge_sha",
    "is_draft",
    "is_fork",
    "opened_at",
    "updated_at",
    "ended_at",
)


def random_draw() -> float:
    return secrets.SystemRandom().random()


class Pull(models.Model):
    repository = models.ForeignKey(Repository, models.PROTECT, related_name="pulls")
    number = models.PositiveIntegerField()

    # As the forge has it.
    title = models.TextField()
    body = models.TextField(blank=True)
    state = models.CharField(max_length=16, choices=choices(PullState))
    author_login = models.TextField(blank=True)
    labels = models.JSONField(default=list)
    branch = models.TextField(blank=True)
    base_branch = models.TextField(blank=True)
    head_sha = models.CharField(max_length=64)
    merge_sha = models.CharField(max_length=64, blank=True)
    is_draft = models.BooleanField(default=False)
    is_fork = models.BooleanField(default=False)
    web_url = models.TextField(blank=True)
    checkout_ref = models.TextField(blank=True)
    opened_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    # Null only inside the transaction that first records the pull.
    revision = models.ForeignKey("Revision", models.PROTECT, null=True, related_name="+")
    # When the read that these facts came from began.
    read_at = models.DateTimeField(default=clock.now)

    agent = models.CharField(max_length=50, blank=True)
    agent_signal = models.TextField(blank=True)
    agent_task_url = models.TextField(blank=True)
    # A lead cleared the mark, so detection leaves the pull alone.
    agent_cleared = models.BooleanField(default=False)
    requester = models.TextField(blank=True)
    requester_source = models.TextField(blank=True)
    # Of the current revision, from `requesters.commit_authors`. Kept here for the queue.
    commit_authors = models.JSONField(default=list)
    pasted_request = models.TextField(blank=True)
    pasted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Random, and set once. The pull is in the sample if this is below its tier's sample rate.
    draw = models.FloatField(default=random_draw)

    # Derived by policy/actions/scoring.py and gate/actions/gate.py, and frozen at the merge.
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT, null=True, related_name="+")
    score = models.FloatField(default=0)
    priority = models.FloatField(default=0)
    effort_minutes = models.FloatField(default=0)
    tier = models.CharField(max_length=30, blank=True)
    # The tier's place in the policy, lowest first. A rule can lift a pull above its score.
    tier_rank = models.PositiveSmallIntegerField(default=0)
    reasons = models.JSONField(default=list)
    rule_questions = models.JSONField(default=list)
    is_drawn = models.BooleanField(default=False)
    mutation = models.CharField(max_length=8, choices=choices(Strength), blank=True, default="")
    scoring_failure = models.TextField(blank=True)
    verdict = models.CharField(max_length=16, choices=choices(Verdict), default=Verdict.ERROR.value)
    verdict_reason = models.TextField(blank=True)
    outcome = models.CharField(max_length=16, choices=choices(Outcome), blank=True)
    suite = models.CharField(max_length=16, choices=choices(Suite), default=Suite.NONE.value)
    environment = models.CharField(
        max_length=16, choices=choices(Standing), default=Standing.NONE.value
    )
    stage = models.CharField(max_length=16, choices=choices(Stage), default=Stage.READY.value)
    stage_since = models.DateTimeField(default=clock.now)
    # Agent work, in a repository that checks every pull, or held by a blocker.
    is_queued = models.BooleanField(default=False)
    needs_independence = models.BooleanField(default=False)
    needed_check_at = models.DateTimeField(null=True)
    cleared_at = models.DateTimeField(null=True)
    # Derived by replays/actions/runs.py.
    replay_standing = models.CharField(max_length=16, blank=True, default="")
    replay_holds_until = models.DateTimeField(null=True)
    # Derived by naming/actions/reviewers.py.
    vacancy = models.CharField(
        max_length=8, choices=choices(UnassignedReason), blank=True, default=""
    )

    viewed_at = models.DateTimeField(null=True)
    # Orders its revisions, findings, checks and waivers, since a clock can be set back.
    last_sequence = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="one_pull")]
        indexes = [
            # The columns after the order let the queue sort and count without reading the table.
            models.Index(
                fields=[
                    *("state", "-tier_rank", "-score", "id"),
                    *("stage", "is_queued", "repository", "tier", "agent", "priority", "opened_at"),
                ],
                name="pull_queue_order",
            ),
            # Counts each section of the queue, and finds the top of it.
            models.Index(
                fields=["state", "stage", "-tier_rank", "-score", "id", "is_queued", "repository"],
                name="pull_by_stage",
            ),
            models.Index(
                fields=["state", "tier_rank", "tier", "agent", "repository"],
                name="pull_by_tier_and_agent",
            ),
            models.Index(fields=["repository", "head_sha"], name="pull_by_head"),
            models.Index(fields=["repository", "state"], name="pull_by_state"),
            # Finds the last merges, which tiers by share rest on.
            models.Index(fields=["repository", "state", "ended_at"], name="pull_by_end"),
        ]

    def get_absolute_url(self) -> str:
        return f"/pulls/{self.pk}/"

    @property
    def riskier_than_tenths(self) -> int | None:
        """How many in 10 recent agent pulls scored lower; None where too few were known."""
        return None if self.scoring_failure else self.current.cut_offs.tenths_below(self.score)

    @property
    def page_url(self) -> str:
        return settings.BASE_URL + self.get_absolute_url()

    @property
    def is_open(self) -> bool:
        return self.state == PullState.OPEN

    @property
    def is_held_by_replay(self) -> bool:
        """Its reviewers are not to be called yet."""
        return self.is_open and ReplayStanding(self.replay_standing).holds_call

    @property
    def is_sent_back_by_replay(self) -> bool:
        return self.is_open and self.replay_standing == ReplayStanding.SENT_BACK

    @property
    def current(self) -> "Revision":
        assert self.revision is not None
        return self.revision

    def next_sequence(self) -> int:
        """The caller holds the lock, and saves the pull."""
        self.last_sequence += 1
        return self.last_sequence

    def as_facts(self) -> PullFacts:
        return PullFacts(
            **{name: getattr(self, name) for name in FORGE_FIELDS},
            number=self.number,
            base_sha=self.current.base_sha,
            labels=tuple(self.labels),
        )


class Revision(models.Model):
    pull = models.ForeignKey(Pull, models.CASCADE, related_name="revisions")
    commit = models.ForeignKey(Commit, models.PROTECT, related_name="revisions")
    sha = models.CharField(max_length=64)
    base_branch = models.TextField()
    base_sha = models.CharField(max_length=64, blank=True)
    # False while we know the head but have not managed to read its diff.
    is_read = models.BooleanField(default=False)
    # Empty for an incomplete diff.
    fingerprint = models.CharField(max_length=64, blank=True)
    files = models.JSONField(default=list)
    files_cut_short = models.BooleanField(default=False)
    commits = models.JSONField(default=list)
    # When it last became the pull's revision; a force-push can bring one back.
    began_at = models.DateTimeField(default=clock.now)
    # Orders it among the pull's events (see `Pull.next_sequence`). Set with `began_at`.
    sequence = models.PositiveIntegerField(default=0)
    # Updated when its sources change, so that scoring, the gate and the page parse no reports.
    evidence_summary = models.JSONField(default=dict, db_column="weighed")
    # Its things to try, but for a ticket's, as reviews/actions/things.py stores them.
    things = models.JSONField(default=dict)
    # The cut-offs that it was placed by, and the `basis_of` the policy that they came from.
    tier_starts = models.JSONField(default=list)
    score_deciles = models.JSONField(default=list)
    cut_offs_basis = models.CharField(max_length=16, blank=True)

    @property
    def cut_offs(self) -> CutOffs:
        return CutOffs(tuple(self.tier_starts), tuple(self.score_deciles))

    @property
    def evidence(self) -> PullEvidence:
        return PullEvidence.model_validate(self.evidence_summary)

    @property
    def file_changes(self) -> tuple[FileChange, ...]:
        return tuple(map(_file_change, self.files))

    @property
    def commit_infos(self) -> tuple[CommitInfo, ...]:
        return tuple(CommitInfo(**commit) for commit in self.commits)

    @property
    def diff(self) -> Diff:
        return Diff(self.file_changes, self.commit_infos, self.files_cut_short)


def _file_change(stored: dict[str, Any]) -> FileChange:
    runs, quotes = stored.get("new_lines"), stored.get("quotes")
    typed = {
        "status": FileStatus(stored["status"]),
        "marks": tuple(stored["marks"]),
        "new_lines": None if runs is None else tuple(map(tuple, runs)),
        "quotes": None if quotes is None else tuple(Quote(**each) for each in quotes),
    }
    return FileChange(**stored | typed)


class RevisionLines(models.Model):
    """A revision's changed lines, kept apart so that only their few readers pay for them."""

    revision = models.OneToOneField(Revision, models.CASCADE, related_name="lines")
    compressed = models.BinaryField()

    @staticmethod
    def compress(files: Iterable[FileChange]) -> bytes:
        by_path = {file.path: file.lines for file in files if file.lines is not None}
        return zlib.compress(json.dumps(by_path).encode())

    @property
    def by_path(self) -> dict[str, ChangedLines]:
        stored = json.loads(zlib.decompress(self.compressed))
        return {path: tuple(map(ChangedLine._make, lines)) for path, lines in stored.items()}


class VerdictHistory(models.Model):
    """Each verdict and when it began, so that a merge noticed late gets the verdict of its time."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="verdict_history")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=clock.now)
    verdict = models.CharField(max_length=16, choices=choices(Verdict))
    reason = models.TextField()
    outcome = models.CharField(max_length=16, choices=choices(Outcome))
    tier = models.CharField(max_length=30)
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT, null=True, related_name="+")

    class Meta:
        db_table = "reviewhub_ruling"


class Involvement(models.Model):
    """One reviewer's state on an open pull. Deleted when the pull ends, to keep the table small."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="involvements")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+")
    # Their claim: when they last acted on it. Null once they submit or release.
    active_at = models.DateTimeField(null=True, db_index=True)

    # Derived by queue/actions.py.
    state = models.CharField(
        max_length=16,
        choices=choices(ReviewerState),
        default=ReviewerState.NONE.value,
        db_column="footing",
    )
    declared_own = models.BooleanField(default=False)

    # Set by naming/actions/reviewers.py. One row of a pull at most has `named_at`.
    named_at = models.DateTimeField(null=True, db_index=True)
    named_reason = models.TextField(blank=True, default="")
    reminded_at = models.DateTimeField(null=True)
    turn_end = models.CharField(max_length=8, choices=choices(TurnEnd), blank=True, default="")
    is_notice_due = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "reviewer"], name="one_involvement")]


class PullComment(models.Model):
    """What we know of our comment on a pull."""

    pull = models.OneToOneField(Pull, models.CASCADE, related_name="comment")
    # Null while the forge is not known to have one.
    external_id = models.BigIntegerField(null=True)
    # Digest of the text that the forge shows; empty if that is not known.
    shown_digest = models.CharField(max_length=64, blank=True)
    # Digest of the last text that we tried to post, even if the forge refused it.
    settled_digest = models.CharField(max_length=64, blank=True)
    settled_at = models.DateTimeField(null=True)
    # Set while a comment that we sent may or may not have landed.
    creating_since = models.DateTimeField(null=True)

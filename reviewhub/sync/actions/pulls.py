"""Storing a pull as read from the forge: its fields, its revision, and its merge or close."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, locks, outbox
from reviewhub.core.domain.diffs import Diff, within_storage_limit
from reviewhub.core.domain.forge_facts import PullFacts, PullState
from reviewhub.core.domain.line_topics import with_quotes
from reviewhub.escapes.actions import suggestions
from reviewhub.evidence.actions import evidence
from reviewhub.evidence.domain.terms import strength_of
from reviewhub.gate.actions import gate
from reviewhub.gate.domain.stages import Outcome, Stage, latest_it_can_be
from reviewhub.intent.actions.tickets import FoundTicket, replace_tickets
from reviewhub.models import (
    Commit,
    PendingJob,
    PolicyVersion,
    Pull,
    Repository,
    Revision,
    RevisionLines,
)
from reviewhub.models.pulls import FORGE_FIELDS
from reviewhub.policy.actions import file_records, policies, scoring
from reviewhub.policy.domain.requesters import commit_authors
from reviewhub.policy.queries.policies import terms_for
from reviewhub.recipes.actions import jobs as recipe_jobs
from reviewhub.reviews.actions import follow_ups, things


@dataclass(frozen=True, slots=True)
class PullReading:
    facts: PullFacts
    began_at: datetime
    web_url: str
    checkout_ref: str
    # Each is None if it was not read this time.
    diff: Diff | None = None
    tickets: Sequence[FoundTicket] | None = None


@transaction.atomic
def record_pull(
    *, repository: Repository, read: PullReading, job: PendingJob | None = None
) -> Pull:
    repository = locks.repository(repository.pk)
    outbox.require_lease(job)
    pull = repository.pulls.filter(number=read.facts.number).first()
    if pull and pull.state == PullState.MERGED:
        return pull
    was_open = pull is None or pull.is_open
    left = pull.current.commit if pull and pull.is_open else None
    old_merge_sha = pull.merge_sha if pull else ""
    old_revision_id = pull.revision_id if pull else None
    pull = _copy_facts(pull or Pull(repository=repository, number=read.facts.number), read)
    move_to(pull, read.facts, read.diff)
    if read.tickets is not None:
        replace_tickets(pull, read.tickets)
    # A moved base comes with a diff.
    has_moved = read.diff is not None or pull.revision_id != old_revision_id
    if has_moved or (pull.is_open and (not was_open or pull.merge_sha != old_merge_sha)):
        evidence.summarise_revision(pull)

    if pull.is_open and not was_open:
        audit.record("pull.reopened", "Reopened", pull=pull)
        follow_ups.update_list(pull, pull.findings.all())
    if pull.state == PullState.MERGED or (was_open and not pull.is_open):
        end(pull)
    if repository.uses_recipe:
        recipe_jobs.follow(pull)
    gate.refresh(pull, rescore=True)
    if pull.state == PullState.MERGED:
        suggestions.suggest_after_merge(pull)

    joined = pull.current.commit if pull.is_open else None
    if joined != left:
        for commit in filter(None, (left, joined)):
            enqueue.status(commit, repository)
        enqueue.commit_read(pull.current.commit)
    if pull.is_open and (joined != left or pull.merge_sha != old_merge_sha):
        enqueue.deployments(repository, [pull])
    if pull.is_open:
        enqueue.previews(repository, [pull])
    return pull


def move_to(pull: Pull, facts: PullFacts, diff: Diff | None) -> None:
    """Without a diff, facts already held for this head are kept; a new head stays unread."""
    previous = pull.revision
    revision = _find(pull, facts, diff) or Revision(
        pull=pull,
        commit=Commit.objects.get_or_create(repository=pull.repository, sha=facts.head_sha)[0],
        sha=facts.head_sha,
        base_branch=facts.base_branch,
    )
    files = within_storage_limit(with_quotes(diff.files)) if diff else ()
    if diff is not None:
        revision.is_read, revision.base_sha = True, facts.base_sha
        _set_fingerprint(revision, diff)
        revision.files_cut_short = diff.cut_short
        revision.files = [asdict(replace(file, lines=None)) for file in files]
        revision.commits = [asdict(commit) for commit in diff.commits]
    if previous and revision.fingerprint and revision.fingerprint == previous.fingerprint:
        # A rebase leaves the change as it was, so it must not move the pull to another tier.
        revision.tier_starts, revision.score_deciles = previous.tier_starts, previous.score_deciles
        revision.cut_offs_basis = previous.cut_offs_basis
    if revision != previous:
        revision.began_at, revision.sequence = clock.now(), pull.next_sequence()
    things.compute(pull, revision, diff)
    revision.save()
    if diff is not None:
        lines = RevisionLines(revision_id=revision.pk, compressed=RevisionLines.compress(files))
        RevisionLines.objects.bulk_create(
            [lines], update_conflicts=True, unique_fields=["revision"], update_fields=["compressed"]
        )
    pull.revision, pull.commit_authors = revision, commit_authors(revision.commit_infos)
    if previous and revision != previous:
        audit.record("pull.revised", _describe(previous, revision), pull=pull)


def end(pull: Pull) -> None:
    pull.ended_at = ended_at = pull.ended_at or clock.now()
    _freeze(pull, at=latest_it_can_be(ended_at))
    pull.stage, pull.stage_since = Stage.DONE, ended_at
    pull.is_queued = bool(pull.agent) or pull.repository.checks_every_pull
    pull.involvements.all().delete()
    if pull.needed_check_at:
        pull.cleared_at = min(pull.cleared_at or ended_at, ended_at)
    if pull.state == PullState.MERGED:
        file_records.count_merge(pull)
    file_records.recount_bug(pull)
    follow_ups.update_list(pull, pull.findings.all())
    if pull.state != PullState.MERGED:
        audit.record("pull.closed", "Closed without merging", pull=pull)
    elif pull.outcome == Outcome.BYPASSED:
        audit.record("pull.bypassed", f"Merged past the gate: {pull.verdict_reason}", pull=pull)
    else:
        audit.record("pull.merged", f"Merged: {pull.verdict_reason}", pull=pull)


def _copy_facts(pull: Pull, read: PullReading) -> Pull:
    for name in FORGE_FIELDS:
        setattr(pull, name, getattr(read.facts, name))
    pull.labels = list(read.facts.labels)
    pull.web_url, pull.checkout_ref, pull.read_at = read.web_url, read.checkout_ref, read.began_at
    if pull.pk is None:
        pull.save()
        audit.record("pull.seen", f"First read, at {pull.head_sha[:8]}", pull=pull)
        announced_early = pull.repository.environments.filter(number=pull.number, sha="")
        announced_early.update(assumed_sha=pull.head_sha)
    return pull


def _find(pull: Pull, facts: PullFacts, diff: Diff | None) -> Revision | None:
    """A force-push back to an earlier head finds that revision again, with its sign-offs."""
    same_head = pull.revisions.filter(sha=facts.head_sha, base_branch=facts.base_branch)
    known = list(same_head.order_by("-is_read", "-sequence"))
    if diff is None:
        return next(iter(known), None)
    return next((each for each in known if not each.is_read or _has(each, diff)), None)


def _has(revision: Revision, diff: Diff) -> bool:
    """Ignores file modes, which a read may lack and which cannot differ for one head."""
    if diff.fingerprint and revision.fingerprint == diff.fingerprint:
        return True
    held, read = revision.diff.without_modes(), diff.without_modes()
    return held.fingerprint == read.fingerprint and (
        bool(read.fingerprint) or held.files == read.files
    )


def _set_fingerprint(revision: Revision, diff: Diff) -> None:
    if revision.fingerprint and not diff.has_modes:
        return
    if revision.fingerprint and not revision.diff.has_modes:
        # The modes did not change, we only just read them, so carried sign-offs stay valid.
        alike = revision.pull.revisions.filter(fingerprint=revision.fingerprint)
        alike.update(fingerprint=diff.fingerprint)
    revision.fingerprint = diff.fingerprint


def _describe(previous: Revision, revision: Revision) -> str:
    if revision.sha != previous.sha:
        what = f"Pushed {revision.sha[:8]}"
    elif revision.base_branch != previous.base_branch:
        what = f"Retargeted to {revision.base_branch}"
    else:
        what = "The base branch moved"
    is_same = revision.fingerprint and revision.fingerprint == previous.fingerprint
    return f"{what}, with the same diff as before" if is_same else what


def _freeze(pull: Pull, *, at: datetime) -> None:
    """Freezes the pull as of its end: we may learn of it late, and nothing since may count."""
    evidence.leave_out_later(pull, than=at)
    recorded = pull.verdict_history.filter(at__lte=at).order_by("pk").last()
    if recorded and recorded.revision_id == pull.revision_id:
        pull.verdict, pull.verdict_reason = recorded.verdict, recorded.reason
        pull.outcome, pull.tier = recorded.outcome, recorded.tier
        pull.policy_version_id = recorded.policy_version_id
        terms = terms_for(pull)
        strength = strength_of(pull.current.evidence.mutation, terms) if terms else None
        pull.mutation = strength or ""
        return
    # This head was never evaluated before the pull ended.
    then = PolicyVersion.objects.filter(created_at__lte=at).order_by("number").last()
    scoring.score([pull], version_id=then.pk if then else policies.version_id_in_force())
    gate.evaluate([pull], until=at)

"""Which revision a pull is on. The caller holds the lock and saves the pull."""

from dataclasses import asdict

from reviewhub.config import clock
from reviewhub.core.actions import audit
from reviewhub.core.domain.diffs import Diff
from reviewhub.core.domain.forge_facts import PullFacts
from reviewhub.models import Commit, Pull, Revision
from reviewhub.policy.domain.requesters import commit_authors


def move_to(pull: Pull, facts: PullFacts, diff: Diff | None) -> None:
    """Without a diff, facts already held for this head are kept; a new head stays unread."""
    previous = pull.revision
    revision = _find(pull, facts, diff) or Revision(
        pull=pull,
        commit=Commit.objects.get_or_create(repository=pull.repository, sha=facts.head_sha)[0],
        sha=facts.head_sha,
        base_branch=facts.base_branch,
    )
    if diff is not None:
        revision.is_read, revision.base_sha = True, facts.base_sha
        _set_fingerprint(revision, diff)
        revision.files_cut_short = diff.cut_short
        revision.files = [asdict(file) for file in diff.files]
        revision.commits = [asdict(commit) for commit in diff.commits]
    if revision != previous:
        revision.began_at, revision.sequence = clock.now(), pull.next_sequence()
    revision.save()
    pull.revision, pull.commit_authors = revision, commit_authors(revision.commit_infos)
    if previous and revision != previous:
        audit.record("pull.revised", _describe(previous, revision), pull=pull)


def _find(pull: Pull, facts: PullFacts, diff: Diff | None) -> Revision | None:
    """A force-push back to an earlier head finds that revision again, with its sign-offs."""
    same_head = pull.revisions.filter(sha=facts.head_sha, base_branch=facts.base_branch)
    known = list(same_head.order_by("-is_read", "-sequence"))
    if diff is None:
        return next(iter(known), None)
    return next((each for each in known if not each.is_read or _has(each, diff)), None)


def _has(revision: Revision, diff: Diff) -> bool:
    """One head has one set of modes, whether or not they could be read both times."""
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
        # The modes are news only to us, so sign-offs carried to this revision stay carried.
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

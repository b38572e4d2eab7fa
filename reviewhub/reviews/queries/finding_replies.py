"""Agents' replies to findings, and which of them still wait for a person."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reviewhub.core.domain.checks import CheckState
from reviewhub.models import Finding, FindingReply, HumanCheck, Pull, Revision
from reviewhub.reviews.domain.finding_replies import ReplyState
from reviewhub.reviews.domain.findings import FindingState


@dataclass(frozen=True, slots=True)
class ListedReply:
    reply: FindingReply
    state: ReplyState


def commit_in(revision: Revision, sha: str) -> str:
    """The full id of the revision's commit that `sha` begins, or nothing."""
    held = (revision.sha, *(commit.sha for commit in revision.commit_infos))
    return next((each for each in held if each.startswith(sha)), "")


def to_verify(pull: Pull) -> list[FindingReply]:
    replies = FindingReply.objects.filter(finding__pull=pull, finding__state=FindingState.OPEN)
    listed = _listed(pull, list(replies.select_related("finding").order_by("pk")))
    return [each.reply for each in listed if each.state is ReplyState.TO_VERIFY]


def by_finding(findings: Sequence[Finding]) -> defaultdict[int, list[ListedReply]]:
    """Oldest first. The findings may be of several pulls."""
    by_key = {finding.pk: finding for finding in findings}
    of_pull = defaultdict(list)
    for reply in FindingReply.objects.filter(finding__in=list(by_key)).order_by("pk"):
        reply.finding = by_key[reply.finding_id]
        of_pull[reply.finding.pull].append(reply)
    grouped = defaultdict(list)
    for pull, replies in of_pull.items():
        for each in _listed(pull, replies):
            grouped[each.reply.finding_id].append(each)
    return grouped


def _listed(pull: Pull, replies: Sequence[FindingReply]) -> list[ListedReply]:
    if not replies:
        return []
    since = pull.human_checks.filter(submitted_at__gt=min(each.received_at for each in replies))
    checks = list(since.select_related("revision").defer("revision__files"))
    return [ListedReply(reply, _state(reply, pull, checks)) for reply in replies]


def _state(reply: FindingReply, pull: Pull, checks: Sequence[HumanCheck]) -> ReplyState:
    is_overtaken = not reply.finding.is_open or reply.finding.opened_at > reply.received_at
    if is_overtaken or any(_answers(check, reply) for check in checks):
        return ReplyState.ANSWERED
    return ReplyState.TO_VERIFY if commit_in(pull.current, reply.sha) else ReplyState.NOT_IN_PULL


def _answers(check: HumanCheck, reply: FindingReply) -> bool:
    """A later check with that commit in it: the finder's, or one that sent the pull back."""
    is_later = check.submitted_at is not None and check.submitted_at > reply.received_at
    is_finders = check.reviewer_id == reply.finding.finder_id
    decides = is_finders or check.state == CheckState.CHANGES_REQUESTED
    return is_later and decides and bool(commit_in(check.revision, reply.sha))

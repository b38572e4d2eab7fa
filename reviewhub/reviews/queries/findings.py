"""A pull's findings, their screenshots and replies, and what one viewer may do with each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Prefetch, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import access
from reviewhub.models import (
    Contract,
    Finding,
    FindingReply,
    HumanCheck,
    Pull,
    Revision,
    Screenshot,
    User,
)
from reviewhub.policy.queries.policies import terms_for
from reviewhub.replays.queries import replays, runs
from reviewhub.reviews.domain.findings import FindingState, ReplyState, Severity
from reviewhub.reviews.domain.follow_ups import ships
from reviewhub.reviews.domain.quoting import OpenFinding


def without_content() -> QuerySet[Screenshot]:
    return Screenshot.objects.defer("content").order_by("pk")


def screenshot_or_404(viewer: access.Viewer, screenshot_id: int) -> Screenshot:
    visible = without_content().filter(finding__in=access.findings(viewer))
    return get_object_or_404(visible, pk=screenshot_id)


def to_quote(finding: Finding, screenshots: Sequence[Screenshot] = ()) -> OpenFinding:
    return OpenFinding(
        title=finding.title,
        severity=Severity(finding.severity),
        steps=finding.steps,
        expected=finding.expected,
        expectation=finding.expectation_in_words,
        actual=finding.actual,
        page=finding.page,
        element=finding.element_in_words,
        errors=tuple(finding.errors),
        failed_requests=tuple(finding.failed_requests),
        id=finding.pk,
        screenshots=tuple(each.pk for each in screenshots),
    )


@dataclass(frozen=True, slots=True)
class ListedReply:
    reply: FindingReply
    state: ReplyState


@dataclass(frozen=True, slots=True)
class ListedFinding:
    finding: Finding
    replies: list[ListedReply]
    may_mark_fixed: bool
    needs_reason_to_fix: bool
    may_set_aside: bool
    may_remove_screenshots: bool
    # Open, and there has been a push since it was last seen.
    is_to_verify: bool
    # At the top of the page: to verify, or settled since that push, so that it does not jump away.
    leads: bool
    may_draft_contract: bool
    replay_runs: runs.FindingRuns | None
    may_file_issue: bool
    issue_url: str

    @property
    def form_name(self) -> str:
        return f"finding-{self.finding.pk}"


def for_viewer(viewer: User, pull: Pull) -> list[ListedFinding]:
    """In the order raised, so that settling one does not move another under the pointer."""
    made = replays.contracts().filter(drafted_from=OuterRef("pk"))
    findings = list(
        pull.findings.select_related("finder", "resolved_by", "revision")
        .defer("revision__files", "revision__commits", "revision__evidence_summary")
        .prefetch_related(Prefetch("screenshots", without_content()))
        .annotate(uses_contracts=Exists(Contract.objects.filter(repository=pull.repository_id)))
        .annotate(replay_contract_id=Subquery(made.values("pk")[:1]))
        .annotate(issue_number=F("follow_up__number"))
        .order_by("pk")
    )
    replies = by_finding(findings)
    replayed = runs.by_finding(findings)
    # The rule can cost a query, and gives one answer for findings that are alike in these ways.
    may_fix: dict[tuple[bool, bool], bool] = {}
    listed = []
    for finding in findings:
        alike = (finding.is_blocker, finding.finder_id == viewer.pk)
        if alike not in may_fix:
            may_fix[alike] = access.may_mark_fixed(viewer, finding, pull, terms_for(pull))
        number = finding.issue_number
        has_shipped = ships(FindingState(finding.state), PullState(pull.state))
        listed.append(
            ListedFinding(
                finding,
                replies[finding.pk],
                may_mark_fixed=may_fix[alike],
                needs_reason_to_fix=needs_reason_to_fix(finding, pull),
                may_set_aside=access.may_set_aside(viewer, finding),
                may_remove_screenshots=access.may_remove_screenshots(viewer, finding),
                is_to_verify=finding.is_open and _is_before_push(finding, pull),
                leads=_leads(finding, pull),
                may_draft_contract=finding.uses_contracts,
                replay_runs=replayed.get(finding.pk),
                may_file_issue=has_shipped and access.may_follow_up(viewer, finding),
                issue_url=pull.repository.issue_url(number) if number else "",
            )
        )
    return listed


def needs_reason_to_fix(finding: Finding, pull: Pull) -> bool:
    """With no new commit, marking it fixed would bypass the reason that a dismissal needs."""
    return finding.is_blocker and finding.revision.sha == pull.head_sha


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


def _is_before_push(finding: Finding, pull: Pull) -> bool:
    return finding.revision_id != pull.revision_id and finding.sequence < pull.current.sequence


def _leads(finding: Finding, pull: Pull) -> bool:
    was_open = finding.resolved_at is None or finding.resolved_at >= pull.current.began_at
    return pull.is_open and was_open and _is_before_push(finding, pull)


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

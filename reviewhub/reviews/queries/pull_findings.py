"""A pull's findings, and what one viewer may do with each."""

from dataclasses import dataclass

from django.db.models import Prefetch

from reviewhub.core.queries import access
from reviewhub.models import Finding, Pull, User
from reviewhub.policy.queries.policies import terms_for
from reviewhub.reviews.queries import finding_replies, screenshots
from reviewhub.reviews.queries.finding_replies import ListedReply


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

    @property
    def form_name(self) -> str:
        return f"finding-{self.finding.pk}"


def for_viewer(viewer: User, pull: Pull) -> list[ListedFinding]:
    """In the order raised, so that settling one does not move another under the pointer."""
    findings = list(
        pull.findings.select_related("finder", "resolved_by", "revision")
        .defer("revision__files", "revision__commits", "revision__weighed")
        .prefetch_related(Prefetch("screenshots", screenshots.without_content()))
        .order_by("pk")
    )
    replies = finding_replies.by_finding(findings)
    # The rule can cost a query, and gives one answer for findings that are alike in these ways.
    may_fix: dict[tuple[bool, bool], bool] = {}
    listed = []
    for finding in findings:
        alike = (finding.is_blocker, finding.finder_id == viewer.pk)
        if alike not in may_fix:
            may_fix[alike] = access.may_mark_fixed(viewer, finding, pull, terms_for(pull))
        listed.append(
            ListedFinding(
                finding,
                replies[finding.pk],
                may_mark_fixed=may_fix[alike],
                needs_reason_to_fix=needs_reason_to_fix(finding, pull),
                may_set_aside=access.may_set_aside(viewer, finding),
                may_remove_screenshots=access.may_remove_screenshots(viewer, finding),
                is_to_verify=_is_to_verify(finding, pull),
            )
        )
    return listed


def needs_reason_to_fix(finding: Finding, pull: Pull) -> bool:
    """With no new commit, one press would be a way round the reason that a dismissal needs."""
    return finding.is_blocker and finding.revision.sha == pull.head_sha


def _is_to_verify(finding: Finding, pull: Pull) -> bool:
    is_older = finding.revision_id != pull.revision_id
    return finding.is_open and is_older and finding.sequence < pull.current.sequence

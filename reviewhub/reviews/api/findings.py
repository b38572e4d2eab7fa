from collections.abc import Sequence
from datetime import datetime

from ninja import Query, Router, Schema
from pydantic import Field

from reviewhub.accounts.api import Listing, TokenRequest, page_of, visible_repository
from reviewhub.core.api import FAILURES, Failure
from reviewhub.core.queries import access
from reviewhub.models import Finding
from reviewhub.reviews.domain.findings import FindingKind, FindingState, ReplyState, Severity
from reviewhub.reviews.domain.recordings import PointedElement, RecordedStep, WindowSize
from reviewhub.reviews.queries import findings as findings_queries

router = Router(tags=["findings"])


class ReplyItem(Schema):
    sha: str = Field(description="The commit that is said to fix it")
    text: str
    state: ReplyState
    sent_by: str = Field(description="The token's name")
    received_at: datetime

    @classmethod
    def of(cls, listed: findings_queries.ListedReply) -> "ReplyItem":
        return cls(
            sha=listed.reply.sha,
            text=listed.reply.text,
            state=listed.state,
            sent_by=listed.reply.sent_by,
            received_at=listed.reply.received_at,
        )


class FindingItem(Schema):
    id: int
    repository: str
    number: int
    title: str
    kind: FindingKind
    severity: Severity
    state: FindingState
    sha: str = Field(description="The commit that it was raised on")
    steps: str
    expected: str
    actual: str
    page: str = Field(description="The finder's last page in the environment, if the probe told")
    errors: list[str] = Field(description="The script errors that the probe saw on that visit")
    recorded_steps: list[RecordedStep] = Field(description="Untrusted text from the preview")
    element: PointedElement | None = Field(description="What the finder pointed at")
    window: WindowSize | None
    failed_requests: list[str]
    raised_at: datetime
    replies: list[ReplyItem]


class FindingPage(Schema):
    items: list[FindingItem]
    next: str | None


@router.get("/findings", response={200: FindingPage, FAILURES: Failure})
def list_findings(request: TokenRequest, listing: Query[Listing]) -> FindingPage:
    """Oldest first, in every state."""
    findings = access.findings(request.auth).select_related("pull__repository", "revision")
    if listing.repository:
        repository = visible_repository(request.auth, listing.repository)
        findings = findings.filter(pull__repository=repository)
    if listing.number:
        findings = findings.filter(pull__number=listing.number)
    findings = findings.defer("revision__files", "revision__commits").order_by("pk")
    page, next_url = page_of(findings, listing, request)
    return FindingPage(items=finding_items(page), next=next_url)


def finding_items(findings: Sequence[Finding]) -> list[FindingItem]:
    replies = findings_queries.by_finding(findings)
    return [_item(each, [*map(ReplyItem.of, replies[each.pk])]) for each in findings]


def _item(finding: Finding, replies: list[ReplyItem]) -> FindingItem:
    return FindingItem(
        id=finding.pk,
        repository=finding.pull.repository.path,
        number=finding.pull.number,
        title=finding.title,
        kind=FindingKind(finding.kind),
        severity=Severity(finding.severity),
        state=FindingState(finding.state),
        sha=finding.revision.sha,
        steps=finding.steps,
        expected=finding.expected,
        actual=finding.actual,
        page=finding.page,
        errors=finding.errors,
        recorded_steps=finding.recorded_steps,
        element=finding.element,
        window=finding.window,
        failed_requests=finding.failed_requests,
        raised_at=finding.raised_at,
        replies=replies,
    )

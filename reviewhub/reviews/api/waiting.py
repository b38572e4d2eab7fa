"""What `reviewhub wait` polls. It answers at once, so no wait holds a web worker."""

from ninja import Query, Router, Schema
from ninja.errors import HttpError
from pydantic import Field

from reviewhub.accounts.api import Number, TokenRequest, visible_repository
from reviewhub.core.api import FAILURES, Failure
from reviewhub.reviews.api.findings import FindingItem, open_finding_items
from reviewhub.reviews.domain.waiting import WaitOutcome, outcome_for
from reviewhub.reviews.queries import waiting

router = Router(tags=["agents"])


class PushedCommit(Schema):
    repository: str = Field(description="[HOST/]PATH")
    sha: str = Field(pattern=r"^[0-9a-fA-F]{7,64}$", description="The commit that you pushed")
    number: Number | None = Field(default=None, description="Else the pull is found by its head")


class DecisionItem(Schema):
    outcome: WaitOutcome
    reason: str
    number: int | None = None
    head_sha: str | None = None
    page_url: str | None = None
    findings: list[FindingItem] = Field(default=[], description="The open ones; none while waiting")


@router.get("/decision", response={200: DecisionItem, FAILURES: Failure})
def read_decision(request: TokenRequest, query: Query[PushedCommit]) -> DecisionItem:
    """What was decided on a commit. It is `waiting` until ReviewHub has read that commit."""
    repository, sha = visible_repository(request.auth, query.repository), query.sha.lower()
    if query.number:
        pulls = list(repository.pulls.filter(number=query.number).select_related("revision"))
    else:
        pulls = waiting.pulls_at(repository, sha)
    if not pulls:
        wanted = query.number or f"whose head is {sha[:8]}"
        reason = f"ReviewHub has not read a pull {wanted} yet. Make sure that it is open."
        return DecisionItem(outcome=WaitOutcome.WAITING, reason=reason)
    if len(pulls) > 1:
        numbers = ", ".join(str(each.number) for each in pulls)
        raise HttpError(422, f"Pulls {numbers} have that head. Give the number of one.")
    (pull,) = pulls
    outcome, reason = outcome_for(sha, waiting.facts_for(pull))
    return DecisionItem(
        outcome=outcome,
        reason=reason,
        number=pull.number,
        head_sha=pull.head_sha,
        page_url=pull.page_url,
        findings=[] if outcome is WaitOutcome.WAITING else open_finding_items(pull),
    )

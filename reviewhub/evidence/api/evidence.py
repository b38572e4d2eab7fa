"""CI sends its test, mutation and analysis reports."""

from ninja import Query, Router, Schema
from ninja.errors import AuthorizationError
from pydantic import Field

from reviewhub.accounts.api.auth import TokenRequest
from reviewhub.accounts.api.listing import visible_repository
from reviewhub.core.actions.errors import Refused
from reviewhub.core.api.errors import FAILURES, Failure
from reviewhub.core.queries import access
from reviewhub.evidence.actions.evidence_uploads import add_reports, commit_id
from reviewhub.evidence.api.evidence_files import reports_in
from reviewhub.evidence.domain.evidence import Kind

router = Router(tags=["evidence"])

# Described by hand, since a declared parameter would be read before its size is checked.
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"type": "object", "properties": {"file": _FILES}, "required": ["file"]}
_BODY = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}}


class Destination(Schema):
    repository: str = Field(description="[HOST/]PATH")
    sha: str = Field(description="The commit that was tested, or its pull's test merge")
    shard: str = Field(default="", description="Tells apart jobs whose files have the same name")
    run: str = Field(
        default="", max_length=100, description="Reports of one run never replace each other"
    )
    attempt: int = Field(default=1, ge=1, le=10_000, description="Which try of that run this is")


class ReportItem(Schema):
    name: str
    kind: Kind
    figures: dict[str, int | float | None]
    no_evidence: str | None
    replaced: bool


class UploadReply(Schema):
    sha: str
    shard: str
    pulls: list[int] = Field(description="The open pulls whose head or base the commit is")
    files: list[ReportItem]


@router.post("/evidence", response={200: UploadReply, FAILURES: Failure}, openapi_extra=_BODY)
def upload_evidence(request: TokenRequest, to: Query[Destination]) -> UploadReply:
    """Keeps all the reports or none. Each replaces the commit's one of the same shard and name,
    unless that is of the same run and attempt."""
    if not access.may_write_as_ci(request.auth):
        raise AuthorizationError(message="Uploading evidence needs a token of scope ci.")
    repository = visible_repository(request.auth, to.repository)
    if repository.removed_at:
        raise Refused(f"{repository.full_name} is no longer connected.")
    receipt = add_reports(
        repository=repository,
        sha=commit_id(to.sha),
        shard=to.shard,
        run=to.run,
        attempt=to.attempt,
        reports=reports_in(request),
        sent_by=request.auth.name,
    )
    files = [
        ReportItem(
            name=report.name,
            kind=report.kind,
            figures=report.figures,
            no_evidence=report.shortfall or None,
            replaced=replaced,
        )
        for report, replaced in receipt.reports
    ]
    pulls = [pull.number for pull in receipt.pulls]
    return UploadReply(sha=receipt.sha, shard=receipt.shard, pulls=pulls, files=files)

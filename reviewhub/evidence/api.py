"""CI sends its test, mutation and analysis reports."""

from io import BytesIO
from typing import Any

from django.core.exceptions import TooManyFilesSent
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from ninja import Query, Router, Schema
from ninja.errors import AuthorizationError, HttpError
from pydantic import Field

from reviewhub.accounts.api import TokenRequest, visible_repository
from reviewhub.core.actions.errors import Refused
from reviewhub.core.api import FAILURES, Failure
from reviewhub.core.queries import access
from reviewhub.evidence.actions.uploads import add_reports, commit_id
from reviewhub.evidence.adapters.documents import UnreadableReport
from reviewhub.evidence.adapters.reports import LARGEST, MAX_FILES, name_of, read_report
from reviewhub.evidence.domain.evidence import ReportKind
from reviewhub.evidence.domain.packing import PackedReport, pack

router = Router(tags=["evidence"])
# Described by hand, since a declared parameter would be read before its size is checked.
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"type": "object", "properties": {"file": _FILES}, "required": ["file"]}
_BODY = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}}
# With room for the lines that frame each file.
LARGEST_BODY = LARGEST + 1024 * 1024
_TOO_LARGE = "The upload is over 50 MB. Send the reports in several requests, or split the run."
_HOW = "Send each report as a multipart file named `file`, as in `curl -F file=@junit.xml`."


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
    kind: ReportKind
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


def reports_in(request: HttpRequest) -> list[PackedReport]:
    declared = request.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared[:20]) > LARGEST_BODY:
        raise HttpError(413, _TOO_LARGE)
    if request.content_type != "multipart/form-data":
        raise Refused(_HOW)
    body: Any = request
    reader = _Reader()
    try:
        _UploadParser(request.META, body, [reader]).parse()
    except TooManyFilesSent:
        raise HttpError(413, f"Send at most {MAX_FILES} files in one request.") from None
    except MultiPartParserError:
        raise HttpError(400, f"The body is not valid multipart data. {_HOW}") from None
    if reader.is_mid_file:
        raise HttpError(400, f"The body ends in the middle of {reader.file_name}.")
    if not reader.reports:
        raise Refused(_HOW)
    return reader.reports


class _UploadParser(MultiPartParser):
    def sanitize_file_name(self, file_name: str) -> str:
        """Keeps the folders, which tell reports apart. The name is a label and never opened."""
        printable = "".join(filter(str.isprintable, file_name))
        return printable.replace("\\", "/").removeprefix("./")


class _Reader(FileUploadHandler):
    def __init__(self) -> None:
        super().__init__()
        self.reports: list[PackedReport] = []
        self.is_mid_file = False
        self._content = BytesIO()

    def new_file(self, field_name: str, *details: Any, **more: Any) -> None:
        super().new_file(field_name, *details, **more)
        if field_name != "file":
            raise Refused(f"{self.file_name} came in the field {field_name!r}. {_HOW}")
        self.is_mid_file = True

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        if start + len(raw_data) > LARGEST:
            raise HttpError(413, f"{self.file_name}: It is over 50 MB.")
        self._content.write(raw_data)

    def file_complete(self, file_size: int) -> None:
        name, content = self.file_name or "", self._content.getvalue()
        self._content, self.is_mid_file = BytesIO(), False
        try:
            report = read_report(content, name=name)
        except UnreadableReport as error:
            raise Refused(f"{name[-200:]}: {error} Nothing was stored.") from None
        self.reports.append(pack(name_of(report, sent_as=name), report))

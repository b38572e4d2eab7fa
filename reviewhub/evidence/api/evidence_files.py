"""Reading the reports in a multipart body, one at a time and under a limit."""

from io import BytesIO
from typing import Any

from django.core.exceptions import TooManyFilesSent
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from ninja.errors import HttpError

from reviewhub.core.actions.errors import Refused
from reviewhub.evidence.adapters.documents import UnreadableReport
from reviewhub.evidence.adapters.reports import LARGEST, MOST_FILES, name_of, read_report
from reviewhub.evidence.domain.evidence_packing import PackedReport, pack

# With room for the lines that frame each file.
LARGEST_BODY = LARGEST + 1024 * 1024
_TOO_LARGE = "The upload is over 50 MB. Send the reports in several requests, or split the run."
_HOW = "Send each report as a multipart file named `file`, as in `curl -F file=@junit.xml`."


def reports_in(request: HttpRequest) -> list[PackedReport]:
    declared = request.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared[:20]) > LARGEST_BODY:
        raise HttpError(413, _TOO_LARGE)
    if request.content_type != "multipart/form-data":
        raise Refused(_HOW)
    body: Any = request
    reader = _Reader()
    try:
        _Parser(request.META, body, [reader]).parse()
    except TooManyFilesSent:
        raise HttpError(413, f"Send at most {MOST_FILES} files in one request.") from None
    except MultiPartParserError:
        raise HttpError(400, f"The body is not valid multipart data. {_HOW}") from None
    if reader.is_mid_file:
        raise HttpError(400, f"The body ends in the middle of {reader.file_name}.")
    if not reader.reports:
        raise Refused(_HOW)
    return reader.reports


class _Parser(MultiPartParser):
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

"""Importing escapes from a file: upload, preview, confirm."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods
from pydantic import TypeAdapter

from reviewhub.config import clock
from reviewhub.core.queries import access, site
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.escapes.actions import importing
from reviewhub.escapes.actions.importing import BadRows
from reviewhub.escapes.adapters.dates import DateOrder
from reviewhub.escapes.adapters.escape_files import read_escapes
from reviewhub.escapes.adapters.tables import ENCODINGS, LARGEST, UnreadableFile
from reviewhub.escapes.domain.escapes import EscapeFile

_FILE = TypeAdapter(EscapeFile)
# It must fit in the form that confirms it.
_LONGEST_PREVIEW = settings.DATA_UPLOAD_MAX_MEMORY_SIZE - 1024


class UploadForm(forms.Form):
    file = forms.FileField(label="CSV file", allow_empty_file=True)
    date_order = forms.ChoiceField(
        label="Date order",
        required=False,
        choices=[("", "As the file shows"), *((order.value, order.label) for order in DateOrder)],
        help_text="Needed only when a date such as 03/04/2026 could be read two ways.",
    )
    encoding = forms.ChoiceField(
        required=False, label="Encoding", choices=[("", "Detect it"), *ENCODINGS.items()]
    )


@require_http_methods(["GET", "HEAD", "POST"])
def import_file(request: SignedInRequest) -> HttpResponse:
    if not access.may_decide_escapes(request.user):
        raise PermissionDenied("Only a lead can import escapes.")
    if request.method != "POST":
        return _page(request, UploadForm())
    return _confirm(request) if "previewed" in request.POST else _preview(request)


def _preview(request: SignedInRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        return _page(request, form, status=400)
    chosen = form.cleaned_data
    try:
        file = read_escapes(
            chosen["file"].read(LARGEST + 1),
            now=clock.now().astimezone(site.time_zone()),
            encoding=chosen["encoding"],
            order=DateOrder(chosen["date_order"]) if chosen["date_order"] else None,
        )
    except UnreadableFile as error:
        form.add_error("file", str(error))
        return _page(request, form, status=400)
    try:
        preview = importing.preview(file=file, actor=request.user)
    except BadRows as refusal:
        return _page(request, form, status=400, refusal=refusal, notes=file.notes)
    # The rows travel with the page, so what is confirmed is exactly what was shown.
    rows = _FILE.dump_python(file, mode="json")
    previewed = signing.dumps(rows, salt=__name__, compress=True)
    if len(previewed) > _LONGEST_PREVIEW:
        form.add_error("file", "The rows hold too much text to import at once. Split the file.")
        return _page(request, form, status=400)
    return _page(request, form, preview=preview, previewed=previewed, notes=file.notes)


def _confirm(request: SignedInRequest) -> HttpResponse:
    try:
        file = _FILE.validate_python(signing.loads(request.POST["previewed"], salt=__name__))
        imported = importing.import_escapes(file=file, actor=request.user)
    except signing.BadSignature:
        refusal = "Nothing was imported: the preview is no longer valid."
        return _page(request, UploadForm(), status=400, refusal=refusal)
    except BadRows as bad_rows:
        return _page(request, UploadForm(), status=409, refusal=bad_rows)
    messages.success(request, imported.outcome)
    return redirect("escapes:index")


def _page(
    request: SignedInRequest, form: UploadForm, *, status: int = 200, **shown: Any
) -> HttpResponse:
    return render(
        request, "escapes/import.html", {"area": "reports", "form": form, **shown}, status=status
    )


urlpatterns = [path("import/", import_file, name="import")]

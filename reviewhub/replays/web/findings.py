"""A finding's expectation, its test as a download, and making that a contract."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import Finding
from reviewhub.replays.actions import contracts, expectations
from reviewhub.replays.domain.building import NotReplayable
from reviewhub.replays.domain.export import Language, export
from reviewhub.replays.queries import replays
from reviewhub.reviews.web import drafts, page


@require_POST
def set_expectation(request: SignedInRequest, finding_id: int) -> HttpResponse:
    finding = access.finding_or_404(request.user, finding_id)
    try:
        stated = drafts.typed_expectation(request.POST, finding.pointed_element)
        expectations.set_expectation(finding=finding, actor=request.user, expectation=stated)
    except Refused as cause:
        return _refused(request, finding, cause)
    return page.accepted(request, finding.pull_id)


@require_safe
def download(request: SignedInRequest, finding_id: int) -> HttpResponse:
    finding = access.finding_or_404(request.user, finding_id)
    language = _language(request.GET.get("language"))
    try:
        test = export(replays.replay_of(finding), language)
    except NotReplayable as cause:
        return _refused(request, finding, Refused(str(cause)))
    headers = {"Content-Disposition": content_disposition_header(True, test.file_name)}
    return HttpResponse(test.text, content_type="text/plain; charset=utf-8", headers=headers)


@require_POST
def make_contract(request: SignedInRequest, finding_id: int) -> HttpResponse:
    finding = access.finding_or_404(request.user, finding_id)
    language = _language(request.POST.get("language"))
    try:
        made = contracts.make_contract(finding=finding, actor=request.user, language=language)
    except Refused as cause:
        return _refused(request, finding, cause)
    return redirect(made)


def _language(name: str | None) -> Language:
    try:
        return Language(name or Language.PYTHON)
    except ValueError:
        raise Http404 from None


def _refused(request: SignedInRequest, finding: Finding, cause: Refused) -> HttpResponse:
    return page.refused(request, finding.pull_id, f"finding-{finding.pk}", cause)


urlpatterns = [
    path("findings/<int:finding_id>/expectation/", set_expectation, name="finding-expectation"),
    path("findings/<int:finding_id>/test/", download, name="finding-test"),
    path("findings/<int:finding_id>/contract/", make_contract, name="finding-contract"),
]

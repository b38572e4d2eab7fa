"""Reporting a finding, showing its screenshots, and settling it."""

from django.http import HttpResponse
from django.urls import path
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_POST, require_safe

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import Pull
from reviewhub.reviews.actions import drafts, findings
from reviewhub.reviews.queries import findings as findings_queries
from reviewhub.reviews.web import drafts as draft_fields
from reviewhub.reviews.web import fields, page


@page.form_view("report")
def report(request: SignedInRequest, pull: Pull) -> None:
    posted = request.POST
    recording, expectation = draft_fields.edited(posted)
    findings.report_finding(
        pull=pull,
        finder=request.user,
        revision_id=fields.required_id(posted, "seen_on" if "seen_on" in posted else "revision"),
        report=findings.FindingDraft(
            title=posted.get("title", ""),
            **fields.cleaned(fields.FindingForm(posted)),
            steps=posted.get("steps", ""),
            expected=posted.get("expected", ""),
            actual=posted.get("actual", ""),
            screenshots=fields.pictures(request.FILES.getlist("screenshots")),
            recording=recording,
            expectation=expectation,
        ),
    )
    if draft_id := posted.get("draft_id"):
        drafts.discard(pull=pull, reviewer=request.user, draft_id=draft_id)


@page.form_view("report")
def discard_draft(request: SignedInRequest, pull: Pull) -> None:
    drafts.discard(pull=pull, reviewer=request.user, draft_id=request.POST.get("draft_id", ""))


@require_POST
def resolve(request: SignedInRequest, finding_id: int) -> HttpResponse:
    finding = access.finding_or_404(request.user, finding_id)
    try:
        findings.resolve_finding(
            finding=finding,
            actor=request.user,
            state=fields.cleaned(fields.ResolutionForm(request.POST))["state"],
            reason=request.POST.get("reason", ""),
        )
    except Refused as cause:
        return page.refused(request, finding.pull_id, f"finding-{finding.pk}", cause)
    return page.accepted(request, finding.pull_id)


@require_safe
def screenshot(request: SignedInRequest, screenshot_id: int) -> HttpResponse:
    shot = findings_queries.screenshot_or_404(request.user, screenshot_id)
    name = f"screenshot-{shot.pk}.{shot.media_type.removeprefix('image/')}"
    headers = {
        "ETag": f'"{shot.digest}"',
        # The browser asks again each time, so losing access takes effect at once.
        "Cache-Control": "private, no-cache",
        "Content-Disposition": f'inline; filename="{name}"',
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    response = HttpResponse(content_type=shot.media_type, headers=headers)
    conditional = get_conditional_response(request, headers["ETag"], response=response)
    if conditional and conditional is not response:
        return conditional
    response.content = bytes(shot.content)
    return response


@require_POST
def remove_screenshot(request: SignedInRequest, screenshot_id: int) -> HttpResponse:
    shot = findings_queries.screenshot_or_404(request.user, screenshot_id)
    try:
        findings.remove_screenshot(screenshot=shot, actor=request.user)
    except Refused as cause:
        return page.refused(request, shot.finding.pull_id, f"finding-{shot.finding_id}", cause)
    return page.accepted(request, shot.finding.pull_id)


urlpatterns = [
    path("pulls/<int:pull_id>/findings/", report, name="pull-findings"),
    path("pulls/<int:pull_id>/discard-draft/", discard_draft, name="pull-discard-draft"),
    path("findings/<int:finding_id>/", resolve, name="finding"),
    path("screenshots/<int:screenshot_id>/", screenshot, name="screenshot"),
    path("screenshots/<int:screenshot_id>/remove/", remove_screenshot, name="screenshot-remove"),
]

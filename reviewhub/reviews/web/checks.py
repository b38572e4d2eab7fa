"""Answering the checklist and submitting it."""

from django.http import HttpResponse
from django.urls import path

from reviewhub.core.actions.errors import OutdatedRevision, Refused
from reviewhub.core.web.requests import SignedInRequest
from reviewhub.models import Pull
from reviewhub.reviews.actions import checks
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import form_view, status_of

_KEPT_WITH_OLD_COMMIT = "Kept with the earlier commit only. New commits have arrived."


@form_view("decision")
def save_answers(request: SignedInRequest, pull: Pull) -> HttpResponse | None:
    """pull.js gets one line to show beside the checklist, and no page."""
    try:
        checks.save_answers(
            pull=pull,
            reviewer=request.user,
            revision_id=fields.required_id(request.POST, "revision"),
            replies=fields.replies(request.POST),
        )
    except Refused as cause:
        if not request.htmx:
            raise
        line = _KEPT_WITH_OLD_COMMIT if isinstance(cause, OutdatedRevision) else str(cause)
        return HttpResponse(line, "text/plain; charset=utf-8", status=status_of(cause))
    return HttpResponse(status=204) if request.htmx else None


@form_view("decision")
def sign_off(request: SignedInRequest, pull: Pull) -> None:
    checks.sign_off(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        replies=fields.replies(request.POST),
        without_visit=request.POST.get("without_visit") == "yes",
        asked_for_it=fields.declaration(request.POST),
    )


@form_view("decision")
def request_changes(request: SignedInRequest, pull: Pull) -> None:
    checks.request_changes(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        replies=fields.replies(request.POST),
    )


urlpatterns = [
    path("pulls/<int:pull_id>/answers/", save_answers, name="pull-answers"),
    path("pulls/<int:pull_id>/sign-off/", sign_off, name="pull-sign-off"),
    path("pulls/<int:pull_id>/request-changes/", request_changes, name="pull-changes"),
]

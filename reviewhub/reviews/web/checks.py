"""Taking a pull, answering and submitting its checklist, and a lead's corrections."""

from django.http import HttpResponse
from django.urls import path

from reviewhub.core.actions.errors import OutdatedRevision, Refused
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.gate.actions import overrides
from reviewhub.models import Pull
from reviewhub.reviews.actions import agent_messages, authorship, checks, claims
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import TOP, form_view, status_of

_KEPT_WITH_OLD_COMMIT = "Kept with the earlier commit only. New commits have arrived."


@form_view("decision")
def save_answers(request: SignedInRequest, pull: Pull) -> HttpResponse | None:
    """Autosaves the checklist. pull.js gets one line to show beside it, and no page."""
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
def confirm_earlier(request: SignedInRequest, pull: Pull) -> None:
    checks.confirm_earlier(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        replies=fields.replies(request.POST),
    )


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


@form_view("decision")
def send_message(request: SignedInRequest, pull: Pull) -> None:
    agent_messages.send(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        digest=request.POST.get("digest", ""),
    )


@form_view(TOP)
def take(request: SignedInRequest, pull: Pull) -> None:
    claims.take(pull=pull, reviewer=request.user)


@form_view(TOP)
def release(request: SignedInRequest, pull: Pull) -> None:
    claims.release(pull=pull, reviewer=request.user)


@form_view("waive")
def waive(request: SignedInRequest, pull: Pull) -> None:
    overrides.waive(
        pull=pull,
        lead=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        reason=request.POST.get("reason", ""),
    )


@form_view("agent")
def mark_agent(request: SignedInRequest, pull: Pull) -> None:
    agent = request.POST.get("agent", "")
    authorship.mark_as_agent_work(pull=pull, actor=request.user, agent=agent)


@form_view("agent")
def clear_agent(request: SignedInRequest, pull: Pull) -> None:
    authorship.clear_agent_mark(pull=pull, lead=request.user)


@form_view("requester")
def set_requester(request: SignedInRequest, pull: Pull) -> None:
    authorship.set_requester(pull=pull, lead=request.user, login=request.POST.get("login", ""))


urlpatterns = [
    path("pulls/<int:pull_id>/answers/", save_answers, name="pull-answers"),
    path("pulls/<int:pull_id>/confirm-earlier/", confirm_earlier, name="pull-confirm-earlier"),
    path("pulls/<int:pull_id>/sign-off/", sign_off, name="pull-sign-off"),
    path("pulls/<int:pull_id>/request-changes/", request_changes, name="pull-changes"),
    path("pulls/<int:pull_id>/send-message/", send_message, name="pull-send-message"),
    path("pulls/<int:pull_id>/take/", take, name="pull-take"),
    path("pulls/<int:pull_id>/release/", release, name="pull-release"),
    path("pulls/<int:pull_id>/waive/", waive, name="pull-waive"),
    path("pulls/<int:pull_id>/mark-agent/", mark_agent, name="pull-mark-agent"),
    path("pulls/<int:pull_id>/clear-agent/", clear_agent, name="pull-clear-agent"),
    path("pulls/<int:pull_id>/requester/", set_requester, name="pull-requester"),
]

"""Showing a pull's page: as it stands, or after one of its forms was sent.

A request from htmx gets the page's content without its frame, and pull.js swaps in the regions
that changed.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from http import HTTPStatus

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reviewhub.core.actions import openings
from reviewhub.core.actions.errors import AnswerConflict, NotAllowed, OutdatedRevision, Refused
from reviewhub.core.queries import access, site
from reviewhub.core.web import listing
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import Pull, Revision
from reviewhub.models.fields import choices
from reviewhub.reviews.actions import claims
from reviewhub.reviews.domain import findings
from reviewhub.reviews.domain.findings import FindingKind, Severity
from reviewhub.reviews.queries import checks, own_check
from reviewhub.reviews.queries import page as page_queries
from reviewhub.reviews.queries.own_check import OwnCheck, ShownQuestion
from reviewhub.reviews.web import drafts

Handler = Callable[[SignedInRequest, Pull], HttpResponse | None]

# Where a refusal goes when its own form is not on the page.
TOP = "top"
_KINDS, _SEVERITIES = choices(FindingKind), choices(Severity)


@dataclass(frozen=True, slots=True)
class Refusal:
    form: str
    message: str
    status: int


@require_safe
@never_cache
def show(request: SignedInRequest, pull_id: int) -> HttpResponse:
    if pull_id == access.hidden_pull_id(request.user):
        return redirect("second-check", pull_id)
    pull = access.pull_or_404(request.user, pull_id)
    claims.note_view(pull=pull)
    return _render(request, pull, seen=listing.optional_id(request.GET, "revision"))


def form_view(form: str) -> Callable[[Handler], Callable[..., HttpResponse]]:
    """Turns a handler into a view. `form` is the place on the page where its errors are shown."""

    def decorate(handler: Handler) -> Callable[..., HttpResponse]:
        @require_POST
        @wraps(handler)
        def view(request: SignedInRequest, pull_id: int) -> HttpResponse:
            pull = access.pull_or_404(request.user, pull_id)
            try:
                return handler(request, pull) or accepted(request, pull_id)
            except Refused as cause:
                is_shown = pull.is_open and not isinstance(cause, NotAllowed)
                return refused(request, pull_id, form if is_shown else TOP, cause)

        return view

    return decorate


def accepted(request: SignedInRequest, pull_id: int) -> HttpResponse:
    if request.htmx:
        pull = access.pull_or_404(request.user, pull_id)
        return _render(request, pull, seen=listing.optional_id(request.POST, "revision"))
    return redirect("pull", pull_id)


def refused(request: SignedInRequest, pull_id: int, form: str, cause: Refused) -> HttpResponse:
    """Renders the page with the error beside its form.

    A refused decision moves the page on to the new revision, where the checklist is empty.
    Any other form stays on the old one, or a second press would send its text for the new one.
    """
    pull = access.pull_or_404(request.user, pull_id)
    moves_on = form == "decision" and isinstance(cause, OutdatedRevision)
    seen = None if moves_on else listing.optional_id(request.POST, "revision")
    response = _render(request, pull, seen, Refusal(form, str(cause), status_of(cause)))
    response.status_code = status_of(cause)
    return response


def status_of(cause: Refused) -> int:
    return {NotAllowed: 403, OutdatedRevision: 409, AnswerConflict: 409}.get(type(cause), 422)


def _render(
    request: SignedInRequest, pull: Pull, seen: int | None = None, refusal: Refusal | None = None
) -> HttpResponse:
    """`seen` is the revision that the page was showing; its forms keep it until the viewer acts."""
    site_settings = site.current()
    if site_settings.second_check_percent:
        openings.note(pull=pull, viewer=request.user)
    page = page_queries.for_viewer(request.user, pull)
    left = None
    if seen and seen != pull.revision_id and not page.own.has_begun:
        left = checks.revision_of(pull, seen)
    # With their check submitted, there is nothing to interrupt.
    is_finished = left and checks.has_finished(request.user, pull, revision_id=left.pk)
    outdated = left if pull.is_open and not is_finished else None
    questions = page.own.questions
    if outdated:
        questions = own_check.questions_on(request.user, pull, page.asked.intent, outdated)
    revision_id = outdated.pk if outdated else pull.revision_id
    # Under htmx, what was typed never left the browser.
    typed = QueryDict() if request.htmx else request.POST
    stored = {question.key: question.stored for question in questions}
    # After a conflict, show the stored answers.
    is_conflict = refusal is not None and refusal.status == HTTPStatus.CONFLICT
    if listing.optional_id(typed, "revision") == revision_id and not is_conflict:
        questions = [_as_typed(question, typed) for question in questions]
    required = [(question, stored[question.key]) for question in questions if question.required]
    optional = [(question, stored[question.key]) for question in questions if not question.required]
    context = {
        "site_settings": site_settings,
        "page": page,
        "pull": pull,
        "revision_id": revision_id,
        "outdated": outdated,
        "finding_revisions": _finding_revisions(pull, page.own, left),
        "draft": drafts.shown(page, typed),
        "seen_errors": list(dict.fromkeys(e for visit in page.own.visits for e in visit.errors)),
        "refusal": refusal,
        "typed": typed.dict(),
        "shows_forms": pull.is_open or refusal is not None,
        "required_questions": required,
        "optional_questions": optional,
        "optional_is_answered": any(question.answer for question, _ in optional),
        "kinds": _KINDS,
        "severities": _SEVERITIES,
        "most_screenshots": findings.MAX_SCREENSHOTS,
        "most_megabytes": findings.MAX_MEGABYTES,
        "image_types": ",".join(findings.MEDIA_TYPES),
    }
    return render(request, "reviews/content.html" if request.htmx else "reviews/page.html", context)


def _finding_revisions(pull: Pull, own: OwnCheck, left: Revision | None) -> list[Revision]:
    """The revisions where a finding may have been seen, likelier first. Empty if only one."""
    if left:
        return [left, pull.current]
    if own.has_visited or own.submitted or own.previous is None:
        return []
    has_moved_on = own.previous.submitted_at or any(each.answer for each in own.questions)
    earlier = own.previous.revision
    return [pull.current, earlier] if has_moved_on else [earlier, pull.current]


def _as_typed(question: ShownQuestion, typed: QueryDict) -> ShownQuestion:
    return replace(
        question,
        answer=typed.get(f"answer-{question.key}", question.answer),
        note=typed.get(f"note-{question.key}", question.note),
    )


urlpatterns = [
    path("pulls/<int:pull_id>/", show, name="pull"),
]

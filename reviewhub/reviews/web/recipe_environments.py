"""Starting a pull's environment from its recipe, allowing a fork's, and opening Before."""

from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import Pull
from reviewhub.recipes.actions import jobs
from reviewhub.recipes.queries import jobs as job_queries
from reviewhub.reviews.actions import before
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import TOP, form_view, refused


@form_view("open")
def start(request: SignedInRequest, pull: Pull) -> None:
    revision_id = fields.required_id(request.POST, "revision")
    jobs.start(pull=pull, reviewer=request.user, revision_id=revision_id)


@form_view("open")
def approve_fork(request: SignedInRequest, pull: Pull) -> None:
    revision_id = fields.required_id(request.POST, "revision")
    jobs.approve_fork(pull=pull, lead=request.user, revision_id=revision_id)


@form_view("open")
def start_before(request: SignedInRequest, pull: Pull) -> HttpResponse:
    revision_id = fields.required_id(request.POST, "revision")
    page = before.start(pull=pull, reviewer=request.user, revision_id=revision_id)
    return redirect(f"{reverse('pull-await-before', args=[pull.pk])}?{urlencode({'page': page})}")


@require_safe
@never_cache
def await_before(request: SignedInRequest, pull_id: int) -> HttpResponse:
    """Shows the build, and reloads until it can forward to the result."""
    pull = access.pull_or_404(request.user, pull_id)
    found = job_queries.of_pull(pull)
    job = found.before if found else None
    if job is None or not job.is_ready:
        context = {"pull": pull, "job": job, "log": job_queries.end_of(job.log) if job else ""}
        return render(request, "reviews/before.html", context)
    try:
        page = request.GET.get("page", "/")
        address = before.enter(job=job, pull=pull, reviewer=request.user, page=page)
    except Refused as cause:
        return refused(request, pull_id, TOP, cause)
    forward = {"address": address, "name": "the commit before this change", "url": job.origin}
    response = render(request, "reviews/forward.html", forward)
    response["Referrer-Policy"] = "no-referrer"
    return response


urlpatterns = [
    path("pulls/<int:pull_id>/start-recipe/", start, name="pull-start-recipe"),
    path("pulls/<int:pull_id>/approve-fork/", approve_fork, name="pull-approve-fork"),
    path("pulls/<int:pull_id>/before/", start_before, name="pull-before"),
    path("pulls/<int:pull_id>/before/open/", await_before, name="pull-await-before"),
]

"""The list of shipped findings, and the preview of the issue that one can become."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web import listing
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import Finding
from reviewhub.reviews.actions import findings, follow_ups
from reviewhub.reviews.queries import follow_ups as queries
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import status_of


@require_safe
def shipped(request: SignedInRequest) -> HttpResponse:
    return _list(request)


@require_POST
def settle(request: SignedInRequest, finding_id: int) -> HttpResponse:
    finding = _own_or_refuse(request, finding_id)
    try:
        if "decline" in request.POST:
            follow_ups.decline(finding=finding, actor=request.user)
        else:
            findings.resolve_finding(
                finding=finding,
                actor=request.user,
                state=fields.cleaned(fields.ResolutionForm(request.POST))["state"],
                reason=request.POST.get("reason", ""),
            )
    except Refused as cause:
        refusal = {"refused": finding, "cause": str(cause), "typed": request.POST.get("reason", "")}
        return _list(request, status_of(cause), **refusal)
    messages.success(request, f"Off the list: {finding.title}")
    return redirect("shipped")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def issue(request: SignedInRequest, finding_id: int) -> HttpResponse:
    finding, refusal = _own_or_refuse(request, finding_id), None
    if request.method == "POST":
        try:
            digest = request.POST.get("digest", "")
            follow_ups.file_issue(finding=finding, actor=request.user, digest=digest)
            return redirect("finding-issue", finding.pk)
        except Refused as cause:
            refusal = cause
    follow_up, repository = queries.of(finding), finding.pull.repository
    context = {
        "finding": finding,
        "repository": repository,
        "follow_up": follow_up,
        "issue_url": follow_up and follow_up.number and repository.issue_url(follow_up.number),
        "offer": queries.offer(finding),
        "refusal": str(refusal or ""),
    }
    status = status_of(refusal) if refusal else 200
    return render(request, "reviews/issue.html", context, status=status)


def _own_or_refuse(request: SignedInRequest, finding_id: int) -> Finding:
    finding = queries.finding_or_404(request.user, finding_id)
    if not access.may_follow_up(request.user, finding):
        raise PermissionDenied("Only its finder or a lead can follow a finding up.")
    return finding


def _list(request: SignedInRequest, status: int = 200, **refusal: object) -> HttpResponse:
    pager = listing.paginate(queries.listed_for(request.user), request.GET)
    return render(request, "reviews/shipped.html", {"pager": pager, **refusal}, status=status)


urlpatterns = [
    path("findings/shipped/", shipped, name="shipped"),
    path("findings/<int:finding_id>/settle/", settle, name="finding-settle"),
    path("findings/<int:finding_id>/issue/", issue, name="finding-issue"),
]

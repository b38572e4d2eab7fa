"""A repository's checks for paths, which leads write, and its pages, which admins map."""

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE
from reviewhub.models import Repository, User
from reviewhub.reviews.actions import things


@require_http_methods(READ + WRITE)
def index(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(access.repositories(request.user), pk=repository_id)
    problem = ""
    if request.method == "POST":
        try:
            _change(repository, request.user, request.POST)
            return redirect("path-checks", repository_id)
        except NotAllowed as refusal:
            raise PermissionDenied(str(refusal)) from None
        except Refused as refusal:
            problem = str(refusal)
    context = {
        "repository": repository,
        "problem": problem,
        "typed": request.POST.dict(),
        "may_write": access.may_write_path_checks(request.user),
        "may_map": access.may_administer(request.user),
        "longest": things.LONGEST_TEXT,
    }
    return render(request, "reviews/path_checks.html", context, status=422 if problem else 200)


def _change(repository: Repository, actor: User, sent: QueryDict) -> None:
    pattern, text, page = (sent.get(name, "").strip() for name in ("pattern", "text", "page"))
    match sent.get("do"):
        case "map":
            things.map_page(repository=repository, actor=actor, pattern=pattern, page=page)
        case "unmap":
            things.unmap_page(repository=repository, actor=actor, pattern=pattern)
        case "remove":
            things.remove_check(repository=repository, actor=actor, pattern=pattern, text=text)
        case _:
            things.add_check(
                repository=repository, actor=actor, pattern=pattern, text=text, page=page
            )


urlpatterns = [path("repositories/<int:repository_id>/checks/", index, name="path-checks")]

"""A replay's picture, and the admin's choice about previews."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import conditional_page, require_safe

from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import WRITE, admin_path
from reviewhub.models import Repository
from reviewhub.recipes.domain.recipe import Reach
from reviewhub.replays.actions import run_settings
from reviewhub.replays.queries import runs


@require_safe
@conditional_page
def picture(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(runs.with_picture(request.user), pk=run_id)
    headers = {
        "Cache-Control": "private, no-cache",
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    return HttpResponse(bytes(run.picture), run.media_type, headers=headers)


def allow_previews(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    if (reach := request.POST.get("reach", "")) not in list(Reach):
        raise BadRequest("Choose which previews replays may reach.")
    run_settings.allow_previews(repository=repository, reach=Reach(reach), actor=request.user)
    messages.success(request, "Saved.")
    return redirect("settings:previews", repository.pk)


urlpatterns = [path("replay-runs/<int:run_id>/picture/", picture, name="replay-picture")]
settings_urlpatterns = [
    admin_path(
        "repositories/<int:repository_id>/previews/replays/",
        allow_previews,
        WRITE,
        name="previews_replays",
    )
]

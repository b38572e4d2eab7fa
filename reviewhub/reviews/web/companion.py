"""The companion: the pull's page, cut down to the check, for a small window above the environment.

It is drawn by the page's own view and templates, which are told of it by `in_companion`.
"""

from csp.constants import SELF
from csp.decorators import csp_replace
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.reviews.actions import companion
from reviewhub.reviews.web import page


def in_companion(request: HttpRequest) -> bool:
    """Its forms and refreshes go to the page's own routes, with a header."""
    route = request.resolver_match
    return "X-Companion" in request.headers or bool(route and route.url_name == "companion")


# A Picture-in-Picture window cannot be given an address, so it holds this page in a frame.
@xframe_options_sameorigin
@csp_replace({"frame-ancestors": [SELF]})  # type: ignore[arg-type]
def show(request: SignedInRequest, pull_id: int) -> HttpResponse:
    return page.show(request, pull_id)


@require_POST
def start(request: SignedInRequest, pull_id: int) -> HttpResponse:
    companion.start_check(pull=access.pull_or_404(request.user, pull_id), reviewer=request.user)
    response = redirect("companion", pull_id)
    return HttpResponseClientRedirect(response.url) if request.htmx else response


urlpatterns = [
    path("pulls/<int:pull_id>/companion/", show, name="companion"),
    path("pulls/<int:pull_id>/start/", start, name="pull-start"),
]

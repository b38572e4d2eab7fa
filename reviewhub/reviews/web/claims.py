"""Taking a pull and letting it go."""

from django.urls import path

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.models import Pull
from reviewhub.reviews.actions import claims
from reviewhub.reviews.web.page import TOP, form_view


@form_view(TOP)
def take(request: SignedInRequest, pull: Pull) -> None:
    claims.take(pull=pull, reviewer=request.user)


@form_view(TOP)
def release(request: SignedInRequest, pull: Pull) -> None:
    claims.release(pull=pull, reviewer=request.user)


urlpatterns = [
    path("pulls/<int:pull_id>/take/", take, name="pull-take"),
    path("pulls/<int:pull_id>/release/", release, name="pull-release"),
]

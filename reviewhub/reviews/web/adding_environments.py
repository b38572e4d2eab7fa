"""Typing in an environment that no host announced."""

from django.urls import path

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.environments.actions import environments
from reviewhub.models import Pull
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import form_view


@form_view("environment")
def add_environment(request: SignedInRequest, pull: Pull) -> None:
    environments.add_environment(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        name=request.POST.get("environment_name", ""),
        url=request.POST.get("environment_url", ""),
    )


@form_view("open")
def remove_environment(request: SignedInRequest, pull: Pull) -> None:
    environments.remove_environment(
        pull=pull,
        actor=request.user,
        environment_id=fields.required_id(request.POST, "environment"),
    )


urlpatterns = [
    path("pulls/<int:pull_id>/add-environment/", add_environment, name="pull-add-environment"),
    path(
        "pulls/<int:pull_id>/remove-environment/",
        remove_environment,
        name="pull-remove-environment",
    ),
]

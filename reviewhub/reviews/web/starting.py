"""Starting a stopped environment."""

from django.urls import path

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.environments.actions.bunnyshell_environments import ask_to_start
from reviewhub.models import Pull
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import form_view


@form_view("open")
def start(request: SignedInRequest, pull: Pull) -> None:
    environment_id = fields.required_id(request.POST, "environment")
    ask_to_start(pull=pull, environment_id=environment_id, reviewer=request.user)


urlpatterns = [path("pulls/<int:pull_id>/start-environment/", start, name="pull-start-environment")]

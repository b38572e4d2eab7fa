"""Waiving a check, and correcting who wrote a pull or asked for it."""

from django.urls import path

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.gate.actions import waivers
from reviewhub.models import Pull
from reviewhub.reviews.actions import authorship
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import form_view


@form_view("waive")
def waive(request: SignedInRequest, pull: Pull) -> None:
    waivers.waive(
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
    path("pulls/<int:pull_id>/waive/", waive, name="pull-waive"),
    path("pulls/<int:pull_id>/mark-agent/", mark_agent, name="pull-mark-agent"),
    path("pulls/<int:pull_id>/clear-agent/", clear_agent, name="pull-clear-agent"),
    path("pulls/<int:pull_id>/requester/", set_requester, name="pull-requester"),
]

from django.urls import path

from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.intent.actions import intent
from reviewhub.models import Pull
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import form_view


@form_view("request")
def paste_request(request: SignedInRequest, pull: Pull) -> None:
    intent.paste_request(pull=pull, actor=request.user, text=request.POST.get("request", ""))


@form_view("sources")
def remove_request(request: SignedInRequest, pull: Pull) -> None:
    intent.remove_request(pull=pull, actor=request.user)


@form_view("link")
def link_ticket(request: SignedInRequest, pull: Pull) -> None:
    intent.link_ticket(pull=pull, actor=request.user, reference=request.POST.get("reference", ""))


@form_view("sources")
def dismiss_ticket(request: SignedInRequest, pull: Pull) -> None:
    ticket_id = fields.required_id(request.POST, "ticket")
    intent.dismiss_ticket(pull=pull, actor=request.user, ticket_id=ticket_id)


@form_view("sources")
def restore_ticket(request: SignedInRequest, pull: Pull) -> None:
    ticket_id = fields.required_id(request.POST, "ticket")
    intent.restore_ticket(pull=pull, actor=request.user, ticket_id=ticket_id)


urlpatterns = [
    path("pulls/<int:pull_id>/paste-request/", paste_request, name="pull-paste-request"),
    path("pulls/<int:pull_id>/remove-request/", remove_request, name="pull-remove-request"),
    path("pulls/<int:pull_id>/link-ticket/", link_ticket, name="pull-link-ticket"),
    path("pulls/<int:pull_id>/dismiss-ticket/", dismiss_ticket, name="pull-dismiss-ticket"),
    path("pulls/<int:pull_id>/restore-ticket/", restore_ticket, name="pull-restore-ticket"),
]

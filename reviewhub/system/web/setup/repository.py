"""Connecting a repository: first its address, then the token that its forge needs."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect

from reviewhub.accounts.queries import setup
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import sent
from reviewhub.forges.adapters.setup_registry import GUIDES
from reviewhub.forges.jobs import addresses, connecting
from reviewhub.forges.web.forge_panel import panel_for
from reviewhub.forges.web.repository_forms import OptionalAudienceForm, token_field
from reviewhub.models import Mode
from reviewhub.system.web.setup.steps import show_step


class RepositoryForm(OptionalAudienceForm):
    address = forms.CharField(
        label="Repository address",
        max_length=500,
        widget=forms.TextInput({"placeholder": "https://github.com/acme/shop", "inputmode": "url"}),
    )
    kind = forms.ChoiceField(
        label="Forge",
        required=False,
        choices=[("", "Tell from the address"), *((kind, GUIDES[kind].title) for kind in GUIDES)],
    )
    token = token_field("Stored encrypted, and never shown again.")


def connect(request: SignedInRequest) -> HttpResponse:
    form = RepositoryForm(sent(request))
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        try:
            page = addresses.whole_address(form.cleaned_data["address"])
            kind = ForgeKind(form.cleaned_data["kind"] or addresses.likely_kind(page))
            if kind not in GUIDES:
                raise Refused("Connect this forge under Settings, or choose its kind here.")
            address = addresses.read_address(kind, path=page, web_url="")
            context |= {"guide": GUIDES[kind], "address": address}
            if request.POST.get("do") in ("enforce", "observe"):
                # The token was made for the forge that the page last showed.
                if request.POST.get("shown_for") != address.web_url:
                    raise Refused("The forge's address changed. Check the token, then send again.")
                connecting.connect(
                    kind=kind,
                    path=address.path,
                    web_url=address.web_url,
                    token=form.cleaned_data["token"],
                    mode=Mode.OBSERVE if request.POST["do"] == "observe" else None,
                    audience=form.audience,
                    actor=request.user,
                )
                return redirect("setup:repository")
        except Refused as refusal:
            form.add_error(None, str(refusal))
            if isinstance(refusal, connecting.LacksPermission):
                context["trials"] = refusal.trials
    repository = setup.newest_repository()
    if repository and not form.is_bound and "another" not in request.GET:
        context |= {"repository": repository, "panel": panel_for(repository)}
    return show_step(request, "repository", **context)

"""The register of each repository, and its critical paths."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.evidence.actions import contracts
from reviewhub.evidence.queries import contract_register
from reviewhub.evidence.queries.contract_register import Register

PATTERN_HELP = "One a line, written as in .gitignore: src/billing/ or src/**/prices.py."


class PathsForm(forms.Form):
    patterns = forms.CharField(
        label="Edit the list",
        required=False,
        help_text=PATTERN_HELP,
        widget=forms.Textarea({"rows": 4, "class": "code", "spellcheck": "false"}),
    )
    shown = forms.CharField(required=False, widget=forms.HiddenInput)


@require_safe
def index(request: SignedInRequest) -> HttpResponse:
    registers = contract_register.registers(contract_register.repositories(request.user))
    if len(registers) == 1:
        return _show(request, registers[0])
    return render(request, "evidence/contracts/index.html", {"registers": registers})


@require_safe
def repository_page(request: SignedInRequest, repository_id: int) -> HttpResponse:
    return _show(request, _register_or_404(request, repository_id))


@require_POST
def critical_paths(request: SignedInRequest, repository_id: int) -> HttpResponse:
    register = _register_or_404(request, repository_id)
    if not access.may_keep_critical_paths(request.user):
        raise PermissionDenied("Only a lead can change the critical paths.")
    typed = [*request.POST.get("patterns", "").splitlines(), *request.POST.getlist("add")]
    shown = request.POST.get("shown")
    try:
        contracts.set_critical_paths(
            repository=register.repository,
            actor=request.user,
            patterns=typed,
            replacing=None if shown is None else shown.splitlines(),
        )
    except Refused as refusal:
        return _show(request, register, typed=typed, refusal=str(refusal))
    messages.success(request, "Saved the critical paths.")
    return redirect("contracts:repository", repository_id)


def _register_or_404(request: SignedInRequest, repository_id: int) -> Register:
    rows = access.repositories(request.user).filter(pk=repository_id)
    if not (found := contract_register.registers(rows)):
        raise Http404
    return found[0]


def _show(
    request: SignedInRequest, register: Register, typed: list[str] | None = None, refusal: str = ""
) -> HttpResponse:
    context: dict[str, object] = {"register": register, "repository": register.repository}
    if access.may_keep_critical_paths(request.user):
        patterns = "\n".join(register.patterns if typed is None else typed)
        context |= {
            "form": PathsForm(
                initial={"patterns": patterns, "shown": "\n".join(register.patterns)}
            ),
            "suggestions": contract_register.suggestions(register),
            "refusal": refusal,
        }
    return render(
        request, "evidence/contracts/register.html", context, status=422 if refusal else 200
    )


urlpatterns = [
    path("", index, name="index"),
    path("repositories/<int:repository_id>/", repository_page, name="repository"),
    path("repositories/<int:repository_id>/critical-paths/", critical_paths, name="critical_paths"),
]

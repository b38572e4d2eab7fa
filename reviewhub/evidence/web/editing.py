"""Drafting, editing and retiring a contract, and its own page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access, parameters
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, refusals_shown_on, sent
from reviewhub.escapes.queries import escapes
from reviewhub.evidence.actions import contracts
from reviewhub.evidence.domain import contract_texts
from reviewhub.evidence.domain.contracts import ContractKind
from reviewhub.evidence.queries import contract_register, contract_signing
from reviewhub.evidence.web.register import PATTERN_HELP
from reviewhub.models import Contract, Finding, Repository

_CODE = {"class": "code", "spellcheck": "false"}


class ContractForm(forms.Form):
    name = forms.CharField(max_length=200)
    requirement = forms.CharField(
        help_text="What must always hold, in the words of whoever asked for it.",
        widget=forms.Textarea({"rows": 4}),
    )
    kind = forms.ChoiceField(
        choices=[
            (ContractKind.PROPERTY, "Property test (Hypothesis, fast-check)"),
            (ContractKind.SPEC, "Check of a formal spec (TLA+, Alloy)"),
            (ContractKind.REPLAY, "Browser test (Playwright)"),
        ],
        initial=ContractKind.PROPERTY,
        widget=forms.RadioSelect,
    )
    guards = forms.CharField(
        label="Paths it guards",
        required=False,
        help_text=PATTERN_HELP,
        widget=forms.Textarea({"rows": 3, **_CODE}),
    )
    file = forms.CharField(
        required=False,
        help_text="From the repository's root. A draft can do without it.",
        widget=forms.TextInput(_CODE),
    )
    tests = forms.CharField(
        label="Test names",
        required=False,
        help_text="One a line, as in your JUnit reports. Leave out parameters such as [10]. "
        "A final * stands for any ending.",
        widget=forms.Textarea({"rows": 3, **_CODE}),
    )
    wording = forms.CharField(required=False, widget=forms.HiddenInput)

    def terms(self, picked: list[str]) -> dict[str, Any]:
        typed = self.cleaned_data
        return {
            **{field: typed[field] for field in ("name", "requirement", "kind", "file")},
            "guards": typed["guards"].splitlines(),
            "tests": [*typed["tests"].splitlines(), *picked],
        }


@require_http_methods(READ + WRITE)
def new(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(access.repositories(request.user), pk=repository_id)
    finding = _finding(request, repository)
    initial = contract_register.prefilled_from(finding) if finding else {}
    if (escape_id := id_in(request, "escape")) is not None:
        escape = get_object_or_404(
            escapes.visible(request.user), pk=escape_id, pull__repository=repository
        )
        initial = contract_register.prefilled_from_escape(escape)
    form = ContractForm(sent(request), initial={"guards": request.GET.get("guards"), **initial})
    if "find" not in request.POST and form.is_valid():
        with refusals_shown_on(form):
            terms = form.terms(request.POST.getlist("picked"))
            return redirect(
                contracts.draft(repository=repository, actor=request.user, finding=finding, **terms)
            )
    drafted = finding.contracts.filter(retired_at=None) if finding else ()
    return _show_form(request, form, repository, finding=finding, drafted=drafted)


@require_http_methods(READ + WRITE)
def edit(request: SignedInRequest, contract_id: int) -> HttpResponse:
    contract = _alterable_or_403(request, contract_id)
    wording = contract_signing.wording_of(contract)
    initial = {
        **{field: getattr(contract, field) for field in ("name", "requirement", "kind", "file")},
        "guards": "\n".join(contract.guards),
        "tests": "\n".join(contract.tests),
        "wording": wording,
    }
    form = ContractForm(sent(request), initial=initial)
    if "find" not in request.POST and form.is_valid():
        with refusals_shown_on(form):
            terms = form.terms(request.POST.getlist("picked"))
            shown = form.cleaned_data["wording"] or None
            contracts.alter(contract=contract, actor=request.user, wording=shown, **terms)
            return redirect(contract)
        # They have now seen the conflict, so submitting again overwrites the other edit.
        form.data = {**request.POST.dict(), "wording": wording}
    entry = contract_register.entry_of(contract)
    return _show_form(request, form, contract.repository, contract=contract, entry=entry)


@require_POST
def retire(request: SignedInRequest, contract_id: int) -> HttpResponse:
    contract = _alterable_or_403(request, contract_id)
    try:
        reason = request.POST.get("reason", "")
        contracts.retire(contract=contract, actor=request.user, reason=reason)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(contract)


@require_safe
def page(request: SignedInRequest, contract_id: int) -> HttpResponse:
    contract = access.contract_or_404(request.user, contract_id)
    context = {
        "contract": contract,
        "repository": contract.repository,
        "entry": contract_register.entry_of(contract),
        "signatures": contract.signatures.select_related("signer", "pull"),
        "pulls": contract_register.pulls_editing(contract),
        "may_alter": access.may_alter_contract(request.user, contract),
        "starter": contract_texts.starter(
            name=contract.name,
            requirement=contract.requirement,
            kind=contract.kind,
            file=contract.file,
            guards=contract.guards,
        ),
    }
    return render(request, "evidence/contracts/contract.html", context)


def id_in(request: HttpRequest, name: str) -> int | None:
    """A row's id from the address's query. One that can name no row is a 404."""
    try:
        found: int | None = parameters.number(1, 2**63 - 1).clean(request.GET.get(name))
    except ValidationError:
        raise Http404 from None
    return found


def _alterable_or_403(request: SignedInRequest, contract_id: int) -> Contract:
    contract = access.contract_or_404(request.user, contract_id)
    if not access.may_alter_contract(request.user, contract):
        raise PermissionDenied("Only a lead can change or retire a contract once it is signed.")
    return contract


def _finding(request: SignedInRequest, repository: Repository) -> Finding | None:
    if (finding_id := id_in(request, "finding")) is None:
        return None
    finding = access.finding_or_404(request.user, finding_id)
    if finding.pull.repository_id != repository.pk:
        raise Http404
    return finding


def _show_form(
    request: SignedInRequest, form: ContractForm, repository: Repository, **context: object
) -> HttpResponse:
    picked, search = request.POST.getlist("picked"), request.POST.get("search", "")
    own = [*(form["tests"].value() or "").splitlines(), *picked]
    file = form["file"].value() or ""
    names = contract_register.names_seen(repository, file=file, search=search, own=own)
    context |= {"form": form, "repository": repository}
    context |= {"names": names, "picked": picked, "search": search}
    if "find" in request.POST:
        return render(request, "evidence/contracts/names.html", context)
    return render(
        request, "evidence/contracts/form.html", context, status=422 if form.errors else 200
    )


urlpatterns = [
    path("repositories/<int:repository_id>/new/", new, name="new"),
    path("<int:contract_id>/", page, name="contract"),
    path("<int:contract_id>/edit/", edit, name="edit"),
    path("<int:contract_id>/retire/", retire, name="retire"),
]

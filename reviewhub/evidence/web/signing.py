"""Reading a contract's file and signing it."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.core.domain.checks import Independence
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE
from reviewhub.evidence.actions import contract_files, contracts
from reviewhub.evidence.domain import contract_texts
from reviewhub.evidence.queries import contract_register, contract_signing
from reviewhub.evidence.queries.contracts import text_of
from reviewhub.evidence.web.editing import id_in
from reviewhub.models import Contract, FileVersion, Pull


@require_http_methods(READ + WRITE)
def sign(request: SignedInRequest, contract_id: int) -> HttpResponse:
    contract = access.contract_or_404(request.user, contract_id)
    pull_id = id_in(request, "pull")
    pull = access.pull_or_404(request.user, pull_id) if pull_id else None
    if pull and pull.repository_id != contract.repository_id:
        raise Http404
    if request.method != "POST":
        return _show(request, contract, pull)
    try:
        contracts.sign(
            contract=contract,
            signer=request.user,
            pull=pull,
            blob=request.POST.get("blob", ""),
            wording=request.POST.get("wording", ""),
            asked_for_it={"yes": True, "no": False}.get(request.POST.get("asked_for_it", "")),
        )
    except Refused as refusal:
        status = 403 if isinstance(refusal, NotAllowed) else 409
        return _show(request, contract, pull, refusal=str(refusal), status=status)
    messages.success(request, f"You signed “{contract.name}”.")
    return redirect(pull or contract)


def _show(
    request: SignedInRequest,
    contract: Contract,
    pull: Pull | None,
    refusal: str = "",
    status: int = 200,
) -> HttpResponse:
    context: dict[str, object] = {
        "contract": contract,
        "repository": contract.repository,
        "pull": pull,
        "refusal": refusal,
        "obstacle": _obstacle(contract, pull),
    }
    if not context["obstacle"]:
        contract_files.ask_for(contract=contract, pull=pull)
        is_current = pull or contract_signing.default_head_is_fresh(contract.repository_id)
        if is_current and not contract_signing.head_of(contract, pull):
            context["obstacle"] = (
                "The forge did not show the default branch. Can the token read it?"
            )
        elif is_current and (version := contract_signing.version_to_sign(contract, pull)):
            context |= _reading(request, contract, pull, version)
        else:
            context["failure"] = contract_signing.reading_failure(contract.repository_id)
    return render(request, "evidence/contracts/sign.html", context, status=status)


def _obstacle(contract: Contract, pull: Pull | None) -> str:
    if contract.retired_at:
        return "This contract is retired."
    if contract.repository.removed_at:
        return "This repository is no longer connected."
    if pull and not pull.is_open:
        return f"This pull is already {pull.state}."
    if contract.missing:
        return f"Before it is signed, this contract needs {contract.missing}."
    return ""


def _reading(
    request: SignedInRequest, contract: Contract, pull: Pull | None, version: FileVersion
) -> dict[str, object]:
    text = text_of(contract.repository_id, version.blob)
    last = contract_signing.last_signature(contract, pull)
    guarded = contract_signing.pulls_needing_another_signer(
        request.user, contract, pull, version.blob
    )
    undeclared = [
        each
        for each in guarded
        if access.independence_of(request.user, each) is Independence.UNKNOWN
    ]
    before = text_of(contract.repository_id, last.blob) if last else ""
    return {
        "version": version,
        "text": contract_texts.revealed(text),
        "last": last,
        "changes": contract_texts.changes(before, text) if last else None,
        "results": contract_register.results_at(contract, version.sha),
        "wording": contract_signing.wording_of(contract),
        "may_sign": access.may_sign_contract(request.user, guarded),
        "undeclared": undeclared,
        "pulls": () if pull or version.blob else contract_register.pulls_editing(contract),
    }


urlpatterns = [path("<int:contract_id>/sign/", sign, name="sign")]

"""The second check's own page: blind while it waits, and its result afterwards."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.core.web import listing
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import SecondCheck
from reviewhub.models.fields import choices
from reviewhub.reviews.domain.findings import Severity
from reviewhub.second_checks.actions import checking
from reviewhub.second_checks.domain import SecondCheckState
from reviewhub.second_checks.queries import page

_Handler = Callable[[SignedInRequest, SecondCheck], HttpResponse | None]


class SecondFindingForm(forms.Form):
    title = forms.CharField(label="What went wrong", max_length=300)
    severity = forms.ChoiceField(choices=choices(Severity), initial=Severity.BUG.value)
    steps = forms.CharField(
        label="Steps, and what you expected", required=False, widget=forms.Textarea({"rows": 3})
    )


@require_safe
@never_cache
def show(request: SignedInRequest, pull_id: int) -> HttpResponse:
    return _render(request, page.check_or_404(request.user, pull_id))


def _form_view(handler: _Handler) -> Callable[..., HttpResponse]:
    @require_POST
    @wraps(handler)
    def view(request: SignedInRequest, pull_id: int) -> HttpResponse:
        check = page.check_or_404(request.user, pull_id)
        try:
            return handler(request, check) or redirect(check)
        except NotAllowed as cause:
            return _render(request, check, refusal=str(cause), status=403)
        except Refused as cause:
            return _render(request, check, refusal=str(cause), status=422)

    return view


@_form_view
def start(request: SignedInRequest, check: SecondCheck) -> None:
    checking.start_environment(pull=check.pull, checker=request.user)


@_form_view
def visit(request: SignedInRequest, check: SecondCheck) -> HttpResponse:
    environment_id = listing.optional_id(request.POST, "environment")
    address = checking.visit(pull=check.pull, checker=request.user, environment_id=environment_id)
    context = {"address": address, "name": "this change", "url": "the environment"}
    response = render(request, "reviews/forward.html", context)
    response["Referrer-Policy"] = "no-referrer"
    return response


@_form_view
def report(request: SignedInRequest, check: SecondCheck) -> HttpResponse | None:
    form = SecondFindingForm(request.POST)
    if not form.is_valid():
        return _render(request, check, status=422)
    given = form.cleaned_data | {"severity": Severity(form.cleaned_data["severity"])}
    account = request.POST.get("account", "")
    checking.report(pull=check.pull, checker=request.user, account=account, **given)
    return None


@_form_view
def submit(request: SignedInRequest, check: SecondCheck) -> None:
    if request.POST.get("title", "").strip():
        raise Refused("You have typed a finding. Report it or clear it first.")
    checking.submit(pull=check.pull, checker=request.user, account=request.POST.get("account", ""))


@_form_view
def decline(request: SignedInRequest, check: SecondCheck) -> HttpResponse:
    checking.decline(pull=check.pull, checker=request.user)
    messages.success(request, "That second check no longer waits for you.")
    return redirect("queue")


@_form_view
def compare(request: SignedInRequest, check: SecondCheck) -> None:
    if not page.may_mark_known(request.user, check):
        raise PermissionDenied("Only the second checker or a lead can say this.")
    if (finding_id := listing.optional_id(request.POST, "finding")) is None:
        raise Http404
    finding = get_object_or_404(check.findings, pk=finding_id)
    checking.mark_known(finding=finding, actor=request.user, was_known="known" in request.POST)


def _render(
    request: SignedInRequest, check: SecondCheck, *, refusal: str = "", status: int = 200
) -> HttpResponse:
    context: dict[str, object] = {
        "check": check,
        "pull": check.pull,
        "findings": check.findings.select_related("finding", "escape").order_by("pk"),
        "refusal": refusal,
        "typed": request.POST.dict(),
    }
    if check.state == SecondCheckState.DONE:
        context["first_findings"] = check.pull.findings.exclude(human_check=None).order_by("pk")
        context["may_compare"] = page.may_mark_known(request.user, check)
        return render(request, "second_checks/result.html", context, status=status)
    context["view"] = page.BlindView(check, request.user)
    is_typed = bool(request.POST.get("title") or request.POST.get("steps"))
    context["form"] = SecondFindingForm(
        request.POST if is_typed or request.path.endswith("/findings/") else None,
        use_required_attribute=False,
    )
    return render(request, "second_checks/check.html", context, status=status)


_PAGE = "pulls/<int:pull_id>/second-check/"
urlpatterns = [
    path(_PAGE, show, name="second-check"),
    path(f"{_PAGE}start/", start, name="second-check-start"),
    path(f"{_PAGE}open/", visit, name="second-check-open"),
    path(f"{_PAGE}findings/", report, name="second-check-findings"),
    path(f"{_PAGE}submit/", submit, name="second-check-submit"),
    path(f"{_PAGE}decline/", decline, name="second-check-decline"),
    path(f"{_PAGE}compare/", compare, name="second-check-compare"),
]

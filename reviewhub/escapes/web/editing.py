"""Recording an escape, and a lead's confirming or dismissing it."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST

from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, refusals_shown_on, sent
from reviewhub.escapes.actions import escapes as actions
from reviewhub.escapes.domain.escapes import LONGEST_TITLE, EscapeSource, EscapeState
from reviewhub.escapes.queries import escapes
from reviewhub.models import Escape, Pull, User
from reviewhub.models.fields import choices
from reviewhub.reviews.domain.findings import Severity


class DetailsForm(forms.Form):
    title = forms.CharField(label="What went wrong", max_length=LONGEST_TITLE)
    found_on = forms.DateField(
        input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    )
    severity = forms.ChoiceField(choices=choices(Severity), initial=Severity.BUG)
    link = forms.CharField(
        required=False, help_text="Optional: the ticket or incident.", widget=forms.URLInput
    )


class NewEscapeForm(DetailsForm):
    pull = forms.CharField(
        help_text="The merged pull that brought the bug in: its address, or owner/name#12."
    )
    field_order = ["pull"]
    viewer: User

    def clean_pull(self) -> Pull:
        try:
            return escapes.pull_named(self.viewer, self.cleaned_data["pull"])
        except LookupError as cause:
            raise forms.ValidationError(str(cause)) from None


@require_http_methods(READ + WRITE)
def new(request: SignedInRequest) -> HttpResponse:
    initial = {"pull": request.GET.get("pull"), "found_on": escapes.today()}
    form = NewEscapeForm(sent(request), initial=initial)
    form.viewer = request.user
    if form.is_valid():
        with refusals_shown_on(form):
            escape, is_new = actions.record(
                **form.cleaned_data, source=EscapeSource.BROWSER, actor=request.user
            )
            if not is_new:
                messages.info(request, "This pull already had that escape, so none was added.")
            return redirect(escape)
    return _show(request, form)


@require_http_methods(READ + WRITE)
def edit(request: SignedInRequest, escape_id: int) -> HttpResponse:
    escape = _decidable(request, escape_id)
    initial = {name: getattr(escape, name) for name in DetailsForm.base_fields}
    form = DetailsForm(sent(request), initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            actions.correct(escape=escape, actor=request.user, **form.cleaned_data)
            return redirect(escape)
    return _show(request, form, escape)


@require_POST
def decide(request: SignedInRequest, escape_id: int, state: EscapeState) -> HttpResponse:
    escape = _decidable(request, escape_id)
    actions.decide(escape=escape, state=state, actor=request.user)
    if "from_list" not in request.POST:
        return redirect(escape)
    messages.success(request, f"{state.capitalize()}: {escape.title}")
    filters = request.GET.urlencode()
    return redirect(reverse("escapes:index") + (f"?{filters}" if filters else ""))


def _decidable(request: SignedInRequest, escape_id: int) -> Escape:
    escape = get_object_or_404(escapes.visible(request.user), pk=escape_id)
    if not access.may_decide_escapes(request.user):
        raise PermissionDenied("Only a lead can confirm, dismiss or correct an escape.")
    return escape


def _show(request: SignedInRequest, form: forms.Form, escape: Escape | None = None) -> HttpResponse:
    may_decide = access.may_decide_escapes(request.user)
    context = {"form": form, "escape": escape, "may_decide": may_decide}
    return render(request, "escapes/form.html", context, status=422 if form.errors else 200)


urlpatterns = [
    path("new/", new, name="new"),
    path("<int:escape_id>/edit/", edit, name="edit"),
    path("<int:escape_id>/confirm/", decide, {"state": EscapeState.CONFIRMED}, name="confirm"),
    path("<int:escape_id>/dismiss/", decide, {"state": EscapeState.DISMISSED}, name="dismiss"),
]

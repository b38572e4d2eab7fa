"""Passing a pull on, and saying when someone is away."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_http_methods

from reviewhub.core.queries import access
from reviewhub.core.web import listing
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, refusals_shown_on, sent, show
from reviewhub.models import User
from reviewhub.naming import queries
from reviewhub.naming.actions import availability, reviewers
from reviewhub.naming.domain.choice import Participation


class PassOnForm(forms.Form):
    to = forms.ModelChoiceField(
        User.objects.none(),
        required=False,
        label="To",
        empty_label="The next best",
        help_text="Listed: those who can see it, are not away, and whose sign-off would count.",
        error_messages={"invalid_choice": "It cannot be passed to that person now."},
    )


class AvailabilityForm(forms.Form):
    away_until = forms.DateField(
        required=False,
        label="Away from now, until the end of",
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        help_text="Pulls move on to others at once. Empty it to come back early.",
    )
    participation = forms.ChoiceField(
        label="Named as a reviewer",
        choices=[
            (Participation.AUTOMATIC.value, "By role"),
            (Participation.ALWAYS.value, "Yes"),
            (Participation.NEVER.value, "Never"),
        ],
        help_text="By role: reviewers are named, and so are leads and admins who have checked a "
        f"pull in the last {queries.LATELY.days} days.",
    )


@require_http_methods(READ + WRITE)
def pass_on(request: SignedInRequest, pull_id: int) -> HttpResponse:
    pull = access.pull_or_404(request.user, pull_id)
    if not queries.may_pass_on(request.user, pull):
        raise PermissionDenied("Only its named reviewer or a lead can pass a pull on.")
    form = PassOnForm(sent(request))
    others = User.objects.filter(pk__in=[user.pk for user in queries.others_for(pull)])
    field = form.fields["to"]
    assert isinstance(field, forms.ModelChoiceField)
    field.queryset = others.order_by("username")
    if form.is_valid():
        with refusals_shown_on(form):
            reviewers.pass_on(pull=pull, to=form.cleaned_data["to"], actor=request.user)
            return redirect(pull)
    return show(request, "naming/pass_on.html", form=form, pull=pull)


@require_http_methods(READ + WRITE)
def set_availability(request: SignedInRequest) -> HttpResponse:
    active = User.objects.filter(is_active=True).order_by("username")
    person_id = listing.optional_id(request.GET, "person") or request.user.pk
    if person_id != request.user.pk and not request.user.is_lead:
        raise PermissionDenied("Only a lead can set this for someone else.")
    person, today = get_object_or_404(active, pk=person_id), queries.today()
    away_until = person.away_until if person.away_until and person.away_until >= today else None
    initial = {"away_until": away_until, "participation": person.participation}
    form = AvailabilityForm(sent(request), initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            availability.set_availability(
                user=person,
                away_until=form.cleaned_data["away_until"],
                participation=Participation(form.cleaned_data["participation"]),
                actor=request.user,
            )
            messages.success(request, "Saved.")
            return redirect(request.get_full_path())
    checking = queries.lately_checking()
    everyone = active if request.user.is_lead else []
    return show(
        request,
        "naming/availability.html",
        form=form,
        person=person,
        today=today,
        people=[(each, queries.is_in_pool(each, checking)) for each in everyone],
    )


urlpatterns = [
    path("pulls/<int:pull_id>/pass-on/", pass_on, name="pull-pass-on"),
    path("you/availability/", set_availability, name="availability"),
]

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.accounts.actions import teams
from reviewhub.core.actions.errors import Refused
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.system.queries import administration


class NewTeamForm(forms.Form):
    name = forms.CharField(max_length=100)


class TeamForm(NewTeamForm):
    members = forms.ModelMultipleChoiceField(
        administration.people(), required=False, widget=forms.CheckboxSelectMultiple
    )


def index(request: SignedInRequest) -> HttpResponse:
    form = NewTeamForm(sent(request))
    if form.is_valid():
        with refusals_shown_on(form):
            team = teams.add_team(**form.cleaned_data, actor=request.user)
            messages.success(request, f"Made {team.name}. Now choose its members.")
            return redirect("settings:team", team.pk)
    return show(request, "accounts/teams.html", form=form, teams=administration.teams_in_full())


def detail(request: SignedInRequest, team_id: int) -> HttpResponse:
    team = get_object_or_404(administration.teams_in_full(), pk=team_id)
    form = TeamForm(sent(request), initial={"name": team.name, "members": team.members.all()})
    if form.is_valid():
        with refusals_shown_on(form):
            teams.change_team(team=team, **form.cleaned_data, actor=request.user)
            messages.success(request, f"Saved {form.cleaned_data['name']}.")
            return redirect("settings:teams")
    return show(request, "accounts/team.html", form=form, team=team)


def delete(request: SignedInRequest, team_id: int) -> HttpResponse:
    team = get_object_or_404(administration.teams(), pk=team_id)
    # Refused only when it is already gone.
    with suppress(Refused):
        teams.delete_team(team=team, actor=request.user)
    messages.success(request, f"Deleted {team.name}.")
    return redirect("settings:teams")


urlpatterns = [
    admin_path("teams/", index, READ + WRITE, name="teams"),
    admin_path("teams/<int:team_id>/", detail, READ + WRITE, name="team"),
    admin_path("teams/<int:team_id>/delete/", delete, WRITE, name="team_delete"),
]

"""The settings page for Jira and Linear."""

import re
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters

from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.forges.web.repository_forms import TeamsField
from reviewhub.intent.actions.trackers import remove_tracker, require_free_keys, save_tracker
from reviewhub.intent.domain.intent import TrackerKind
from reviewhub.intent.domain.ticket_keys import PROJECT_KEY
from reviewhub.intent.jobs.trackers import try_out
from reviewhub.intent.queries import trackers
from reviewhub.models import Team, Tracker

MAX_PROJECTS = 50
_TOKEN_HELP = {
    TrackerKind.JIRA_CLOUD: "An API token. A scoped one needs read:jira-work and read:jira-user.",
    TrackerKind.JIRA_DATA_CENTER: "A personal access token of an account that can only browse.",
    TrackerKind.LINEAR: "A personal API key with the Read permission alone.",
}
_JIRA_PAGE = re.compile(r"/(?:browse|secure|projects|issues|rest)(?:/.*)?$")


class TrackerForm(forms.Form):
    web_url = forms.URLField(
        label="Site", assume_scheme="https", max_length=500, help_text="Where you open Jira."
    )
    email = forms.EmailField(label="E-mail", help_text="Of the account that owns the token.")
    token = forms.CharField(max_length=4000, widget=forms.PasswordInput({"autocomplete": "off"}))
    project_keys = forms.CharField(
        max_length=2000, help_text="Such as SHOP, PAY. No other key is taken for a ticket."
    )
    readers = forms.ChoiceField(
        label="Who may read its tickets here",
        choices=[("everyone", "Everyone who can see the pull"), ("teams", "Only these teams")],
        widget=forms.RadioSelect,
        error_messages={"required": "Say who may read its tickets."},
    )
    teams = TeamsField(
        Team.objects.order_by("name"), required=False, widget=forms.CheckboxSelectMultiple
    )
    api_url = forms.URLField(
        label="API address",
        assume_scheme="https",
        max_length=500,
        required=False,
        help_text="Leave it empty, unless you reach the API through a proxy.",
    )

    def __init__(self, *args: Any, kind: TrackerKind, is_new: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind = kind
        kept = "It is stored encrypted." if is_new else "Leave it empty to keep the stored one."
        self.fields["token"].help_text = f"{_TOKEN_HELP[kind]} {kept}"
        self.fields["token"].required = is_new
        if not Team.objects.exists():
            self.fields["teams"].help_text = "There is no team yet. Admins can always read."
        # A saved tracker's addresses are fixed, so that its token can be sent nowhere else.
        if not is_new or kind is TrackerKind.LINEAR:
            del self.fields["web_url"]
        if not is_new or kind is TrackerKind.JIRA_DATA_CENTER:
            del self.fields["api_url"]
        if kind is not TrackerKind.JIRA_CLOUD:
            del self.fields["email"]

    @property
    def changes_only_readers(self) -> bool:
        return bool(self.changed_data) and set(self.changed_data) <= {"readers", "teams"}

    def clean_web_url(self) -> str:
        """The address of any page of the site will do."""
        url = urlsplit(self.cleaned_data["web_url"])
        if "@" in url.netloc:
            raise forms.ValidationError("Leave the name and password out of the address.")
        path = "" if self.kind is TrackerKind.JIRA_CLOUD else _JIRA_PAGE.sub("", url.path)
        return f"{url.scheme}://{url.netloc.lower()}{path.rstrip('/')}"

    def clean_api_url(self) -> str:
        return str(self.cleaned_data["api_url"]).rstrip("/")

    def clean_project_keys(self) -> list[str]:
        keys = list(
            dict.fromkeys(re.findall(r"[^\s,;]+", self.cleaned_data["project_keys"].upper()))
        )
        for key in keys:
            if not PROJECT_KEY.fullmatch(key):
                raise forms.ValidationError(f"{key} is not a project key. For SHOP-12, give SHOP.")
        if not 1 <= len(keys) <= MAX_PROJECTS:
            raise forms.ValidationError(f"Give from 1 to {MAX_PROJECTS} keys.")
        return keys

    def clean(self) -> None:
        if self.cleaned_data.get("teams") and self.cleaned_data.get("readers") == "everyone":
            self.add_error("readers", "Choose “Only these teams”, or untick the teams.")


@sensitive_post_parameters()
def index(request: SignedInRequest) -> HttpResponse:
    chosen = request.POST.get("kind") or request.GET.get("kind")
    kind = next((each for each in TrackerKind if each == chosen), TrackerKind.JIRA_CLOUD)
    form = TrackerForm(sent(request), kind=kind, is_new=True)
    if form.is_valid():
        with refusals_shown_on(form):
            _save(request, Tracker(kind=kind), form)
            messages.success(request, f"Added {kind.label}. Open pulls are being read again.")
            return redirect("settings:trackers")
    return show(
        request,
        "intent/trackers.html",
        form=form,
        kinds=list(TrackerKind),
        trackers=trackers.in_full(),
    )


@sensitive_post_parameters()
def detail(request: SignedInRequest, tracker_id: int) -> HttpResponse:
    tracker = get_object_or_404(trackers.in_full(), pk=tracker_id)
    initial = {
        "email": tracker.email,
        "project_keys": ", ".join(tracker.project_keys),
        "readers": "teams" if tracker.is_restricted else "everyone",
        "teams": tracker.teams.all(),
    }
    form = TrackerForm(sent(request), kind=TrackerKind(tracker.kind), is_new=False, initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            _save(request, tracker, form)
            messages.success(request, f"Saved {tracker.label}.")
            return redirect("settings:trackers")
    return show(request, "intent/tracker.html", form=form, tracker=tracker)


def remove(request: SignedInRequest, tracker_id: int) -> HttpResponse:
    tracker = get_object_or_404(trackers.in_full(), pk=tracker_id)
    remove_tracker(tracker=tracker, actor=request.user)
    messages.success(request, f"Removed {tracker.label}.")
    return redirect("settings:trackers")


def _save(request: SignedInRequest, tracker: Tracker, form: TrackerForm) -> None:
    typed = form.cleaned_data
    for name in typed.keys() & {"web_url", "api_url", "email", "project_keys"}:
        setattr(tracker, name, typed[name])
    tracker.is_restricted = typed["readers"] == "teams"
    require_free_keys(tracker, tracker.project_keys)
    # Access can be taken away while the tracker is down.
    if not form.changes_only_readers:
        try_out(tracker, typed["token"])
    save_tracker(tracker=tracker, teams=typed["teams"], actor=request.user)


urlpatterns = [
    admin_path("trackers/", index, READ + WRITE, name="trackers"),
    admin_path("trackers/<int:tracker_id>/", detail, READ + WRITE, name="tracker"),
    admin_path("trackers/<int:tracker_id>/remove/", remove, WRITE, name="tracker_remove"),
]

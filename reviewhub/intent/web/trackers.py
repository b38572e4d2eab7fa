"""The page for Jira and Linear."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.intent.actions.trackers import remove_tracker, require_free_keys, save_tracker
from reviewhub.intent.domain.trackers import TrackerKind
from reviewhub.intent.jobs.trackers import try_out
from reviewhub.intent.queries import trackers
from reviewhub.intent.web.tracker_forms import TrackerForm
from reviewhub.models.trackers import Tracker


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
        request, "trackers", form=form, kinds=list(TrackerKind), trackers=trackers.in_full()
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
    return show(request, "tracker", form=form, tracker=tracker)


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

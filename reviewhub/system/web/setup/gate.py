"""Making the status required, adding the webhook, and watching the pulls arrive."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from reviewhub.accounts.queries import setup
from reviewhub.core.web.requests import SignedInRequest
from reviewhub.forges.web import forge_panel
from reviewhub.system.web.setup.steps import show_step

PULLS_SHOWN = 6


def gate(request: SignedInRequest) -> HttpResponse:
    repository = setup.newest_repository()
    if repository is None:
        return show_step(request, "gate")
    outcome: dict[str, object] = {}
    if request.method == "POST":
        # A page left open must not change a repository that was connected since.
        is_same = request.POST.get("repository") == str(repository.pk)
        if not is_same or not (outcome := forge_panel.press(request, repository)):
            return redirect("setup:gate")
    panel = forge_panel.panel_for(repository)
    secret = forge_panel.take_secret(request, repository)
    return show_step(request, "gate", panel=panel, secret=secret, **_arrivals(), **outcome)


def arrivals(request: SignedInRequest) -> HttpResponse:
    return render(request, "setup/arrivals.html", _arrivals())


def _arrivals() -> dict[str, object]:
    repository = setup.newest_repository()
    if repository is None:
        return {}
    pulls = setup.open_pulls(repository)
    return {
        "repository": repository,
        "pulls": pulls[:PULLS_SHOWN],
        "pull_count": pulls.count(),
        "is_reading": repository.polled_at is None or repository.work.exists(),
        "failing": repository.work.exclude(last_error="").first(),
    }

"""The settings page for the applications that reviewers allow to post in their names."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from reviewhub.accounts.actions import posting
from reviewhub.accounts.queries.posting import app_on, forges
from reviewhub.accounts.web.posting import callback_url
from reviewhub.accounts.web.providers import OAuthClientForm
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent


def index(request: SignedInRequest, host: str = "") -> HttpResponse:
    """A POST saves the application of `host`."""
    if host and host not in forges():
        raise Http404
    rows = []
    for position, forge in enumerate(forges().values()):
        app = app_on(forge.host)
        form = OAuthClientForm(
            sent(request) if forge.host == host else None,
            auto_id=f"forge{position}_%s",
            initial={"client_id": app.client_id} if app else None,
        )
        if form.is_valid():
            with refusals_shown_on(form):
                posting.save_app(forge=forge, **form.cleaned_data, actor=request.user)
                messages.success(request, f"Saved. Reviewers can now allow posting on {host}.")
                return redirect("settings:posting")
        rows.append((forge, app, form, callback_url(forge.host)))
    status = 422 if host else 200
    return render(request, "accounts/posting_apps.html", {"rows": rows}, status=status)


def remove(request: SignedInRequest, host: str) -> HttpResponse:
    posting.remove_app(host=host, actor=request.user)
    messages.success(request, f"Removed, with every reviewer's token for {host}.")
    return redirect("settings:posting")


urlpatterns = [
    admin_path("posting/", index, READ, name="posting"),
    admin_path("posting/<str:host>/", index, WRITE, name="posting_app"),
    admin_path("posting/<str:host>/remove/", remove, WRITE, name="posting_app_remove"),
]

"""The GitHub App's page, and the redirects that register it on GitHub."""

import re
import secrets

from csp.decorators import csp_update
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.outbox import Job
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent, show
from reviewhub.forges.actions import github_apps
from reviewhub.forges.adapters.github import app_manifest
from reviewhub.forges.domain import Reachability, reach
from reviewhub.forges.jobs import github_apps as github_apps_jobs
from reviewhub.forges.jobs.addresses import read_address
from reviewhub.forges.queries import app_states
from reviewhub.models import Repository
from reviewhub.models.github_apps import GitHubApp, app_webhook_url

_PENDING = "pending_github_app"
# It goes into a Content-Security-Policy header, so nothing else may pass.
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?")


def index(request: SignedInRequest) -> HttpResponse:
    form = AppForm(sent(request))
    if form.is_valid():
        return _leave_for_github(request, **form.cleaned_data)
    apps = app_states(job=Job.READ_INSTALLATIONS)
    return show(
        request,
        "forges/github_app.html",
        form=form,
        apps=apps,
        permissions=app_manifest.PERMISSIONS,
    )


def created(request: SignedInRequest) -> HttpResponse:
    state, web_url = request.session.get(_PENDING, ("", ""))
    code = request.GET.get("code", "")
    if not (state and code and constant_time_compare(state, request.GET.get("state", ""))):
        messages.error(request, "This is not the App that this browser last set out to create.")
        return redirect("settings:github_app")
    try:
        registration = app_manifest.convert(web_url, code)
    except ForgeError as error:
        messages.error(request, f"The App's key could not be fetched. {error}")
        return redirect("settings:github_app")
    app = github_apps.add_app(web_url=web_url, registration=registration, actor=request.user)
    del request.session[_PENDING]
    return redirect(app.install_url)


def read_again(request: SignedInRequest) -> HttpResponse:
    """Also where GitHub returns after an installation. What its query claims is not trusted."""
    github_apps.enqueue_reads()
    return redirect("settings:github_app")


def forget(request: SignedInRequest) -> HttpResponse:
    apps = {str(app.pk): app for app in GitHubApp.objects.all()}
    if app := apps.get(request.POST.get("app", "")):
        github_apps.forget_app(app=app, actor=request.user)
        messages.success(request, f"Forgot {app.name}. Delete it on GitHub too.")
    else:
        messages.error(request, "There is no such App.")
    return redirect("settings:github_app")


def press(request: SignedInRequest, repository: Repository) -> dict[str, object]:
    """A button on the page of an App's repository. Returns what the page must show at once."""
    button, actor = request.POST.get("do"), request.user
    try:
        if button == "require":
            token = request.POST.get("admin_token", "").strip()
            github_apps_jobs.pin_gate(repository=repository, admin_token=token, actor=actor)
            messages.success(request, "GitHub now holds merges until the App's status passes.")
        elif button == "readmit":
            github_apps.readmit(repository=repository, actor=actor)
            messages.success(request, "It returns in a moment, if the App still has it.")
        elif github_apps_jobs.check_again(repository=repository):
            messages.info(request, "Checked: the status is required, and pinned to the App.")
        else:
            messages.info(request, "Checked: the status is not pinned to the App.")
    except Refused as refusal:
        if button == "require" and repository.is_enforced:
            return {"require_refusal": str(refusal)}
        messages.error(request, str(refusal))
    return {}


class AppForm(forms.Form):
    organisation = forms.RegexField(
        r"\A[A-Za-z0-9_-]+\Z",
        required=False,
        strip=True,
        max_length=100,
        help_text="The one that owns the repositories. Leave empty for your own account.",
        error_messages={"invalid": "Write it as in its address on GitHub, such as acme."},
        widget=forms.TextInput({"placeholder": "acme"}),
    )
    web_url = forms.CharField(
        label="Enterprise address",
        required=False,
        max_length=500,
        help_text="Leave empty for github.com.",
        widget=forms.TextInput({"placeholder": "https://github.example.com", "inputmode": "url"}),
    )

    def clean_web_url(self) -> str:
        typed = self.cleaned_data["web_url"]
        try:
            web_url = read_address(ForgeKind.GITHUB, path="owner/name", web_url=typed).web_url
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if not _ORIGIN.fullmatch(web_url):
            raise forms.ValidationError("Give only the server, such as https://github.example.com.")
        return web_url


def _leave_for_github(request: SignedInRequest, *, web_url: str, organisation: str) -> HttpResponse:
    state = secrets.token_urlsafe(32)
    request.session[_PENDING] = (state, web_url)
    # GitHub refuses a manifest whose webhook it cannot reach.
    has_webhook = reach(own_url=settings.BASE_URL, forge_url=web_url) is not Reachability.NEVER
    manifest = app_manifest.manifest(
        home_url=settings.BASE_URL,
        created_url=settings.BASE_URL + reverse("settings:github_app_created"),
        installed_url=settings.BASE_URL + reverse("settings:github_app_installed"),
        webhook_url=app_webhook_url() if has_webhook else "",
    )
    response = show(
        request,
        "forges/github_app_leaving.html",
        destination=app_manifest.registration_url(web_url, organisation=organisation, state=state),
        manifest=manifest,
        has_webhook=has_webhook,
    )
    csp_update({"form-action": [web_url]})(lambda _: response)(request)
    return response


urlpatterns = [
    admin_path("github-app/", index, READ + WRITE, name="github_app"),
    admin_path("github-app/created/", created, READ, name="github_app_created"),
    admin_path("github-app/installed/", read_again, READ, name="github_app_installed"),
    admin_path("github-app/read/", read_again, WRITE, name="github_app_read"),
    admin_path("github-app/forget/", forget, WRITE, name="github_app_forget"),
]

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.core.actions.errors import Refused
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.forges.actions import repositories
from reviewhub.forges.jobs import connecting
from reviewhub.forges.web import forge_panel, github_apps
from reviewhub.forges.web.repository_forms import (
    AccessForm,
    ConnectForm,
    FindingsForm,
    GateForm,
    ProbeForm,
)
from reviewhub.gate.actions import settings as settings_actions
from reviewhub.models import Repository
from reviewhub.reviews.domain.visits import loader_hash, loader_tag, script_tag
from reviewhub.system.queries import administration


def index(request: SignedInRequest) -> HttpResponse:
    form = ConnectForm(sent(request))
    if form.is_valid():
        with refusals_shown_on(form):
            shown_before = administration.encrypted_webhook_secrets()
            where = {name: form.cleaned_data[name] for name in ("kind", "web_url", "path", "token")}
            repository = connecting.connect(
                **where, mode=form.mode, audience=form.audience, actor=request.user
            )
            messages.success(request, f"Connected {repository.path}. Its pulls are being read.")
            if shown_before.get(repository.pk) != repository.connection.encrypted_webhook_secret:
                forge_panel.keep_secret(request, repository, repository.connection.webhook_secret)
            return redirect("settings:repository", repository.pk)
    return show(
        request, "system/repositories.html", form=form, repositories=administration.repositories()
    )


def detail(request: SignedInRequest, repository_id: int) -> HttpResponse:
    return _page(request, _repository(repository_id))


def reconnect(request: SignedInRequest, repository_id: int) -> HttpResponse:
    form = ConnectForm.again(_repository(repository_id))
    return show(
        request, "system/repositories.html", form=form, repositories=administration.repositories()
    )


def press_forge_button(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = _repository(repository_id)
    press = github_apps.press if repository.connection.app_id else forge_panel.press
    if outcome := press(request, repository):
        return _page(request, repository, **outcome)
    return redirect("settings:repository", repository_id)


def change_gate(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository, form = _repository(repository_id), GateForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            settings_actions.change_gate(
                repository=repository, **form.cleaned_data, actor=request.user
            )
            messages.success(request, "Saved. Open pulls are being re-evaluated.")
            return redirect("settings:repository", repository_id)
    return _page(request, repository, gate_form=form)


def change_access(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository, form = _repository(repository_id), AccessForm(request.POST)
    if not (form.is_valid() and form.audience):
        return _page(request, repository, access_form=form)
    repositories.change_access(repository=repository, audience=form.audience, actor=request.user)
    messages.success(request, "Saved who can see this repository.")
    return redirect("settings:repository", repository_id)


def choose_posted_findings(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository, form = _repository(repository_id), FindingsForm(request.POST)
    if not form.is_valid():
        return _page(request, repository, findings_form=form)
    settings_actions.choose_posted_findings(
        repository=repository, **form.cleaned_data, actor=request.user
    )
    messages.success(request, "Saved. Statuses and comments are being rewritten to match.")
    return redirect("settings:repository", repository_id)


def switch_probe(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository, form = _repository(repository_id), ProbeForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            repositories.switch_probe(
                repository=repository, **form.cleaned_data, actor=request.user
            )
            messages.success(request, "Saved. It applies from the next visit.")
            return redirect("settings:repository", repository_id)
    return _page(request, repository, probe_form=form)


def remove(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = _repository(repository_id)
    try:
        repositories.remove_repository(repository=repository, actor=request.user)
        messages.success(request, f"Removed {repository.path}. Its history stays.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("settings:repositories")


def _repository(repository_id: int) -> Repository:
    return get_object_or_404(administration.repositories(), pk=repository_id)


def _page(request: SignedInRequest, repository: Repository, **given: object) -> HttpResponse:
    context = {
        "repository": repository,
        "app": repository.connection.app,
        "gate_form": GateForm.of(repository),
        "access_form": AccessForm.of(repository),
        "findings_form": FindingsForm(
            initial={"always_posts_findings": repository.always_posts_findings}
        ),
        "probe_form": ProbeForm(initial={"uses_probe": repository.uses_probe}),
        "loader_tag": loader_tag(settings.BASE_URL),
        "loader_hash": loader_hash(settings.BASE_URL),
        "probe_tag": script_tag(settings.BASE_URL),
        "status_names": administration.recent_status_names(repository),
        "secret": forge_panel.take_secret(request, repository),
        "panel": forge_panel.panel_for(repository),
    }
    return show(request, "system/repository.html", **context | given)


_ONE = "repositories/<int:repository_id>/"
urlpatterns = [
    admin_path("", index, READ + WRITE, name="repositories"),
    admin_path(_ONE, detail, READ, name="repository"),
    admin_path(f"{_ONE}reconnect/", reconnect, READ, name="reconnect"),
    admin_path(f"{_ONE}forge/", press_forge_button, WRITE, name="repository_forge"),
    admin_path(f"{_ONE}gate/", change_gate, WRITE, name="repository_gate"),
    admin_path(f"{_ONE}access/", change_access, WRITE, name="repository_access"),
    admin_path(f"{_ONE}findings/", choose_posted_findings, WRITE, name="repository_findings"),
    admin_path(f"{_ONE}probe/", switch_probe, WRITE, name="repository_probe"),
    admin_path(f"{_ONE}remove/", remove, WRITE, name="repository_remove"),
]

"""A repository's rules for environments, and whose comments count."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.core.web.listing import optional_id
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.environments import queries
from reviewhub.environments.actions import preview_settings
from reviewhub.environments.domain.previews import NAMED_HOSTS, Host
from reviewhub.models import Repository


class RulesForm(forms.Form):
    names = forms.CharField(
        label="Environments that matter",
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text="One name a line; * matches anything. Others are shown, but visits to them "
        "do not count. Left empty, all matter.",
    )
    domains = forms.CharField(
        label="Allowed domains",
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text="One a line, subdomains included. Holds for every source. "
        "Left empty, any is allowed.",
    )
    url_template = forms.CharField(
        label="URL template",
        required=False,
        widget=forms.TextInput({"placeholder": "https://pr-{number}.preview.example.com"}),
        help_text="For a host that announces nothing. "
        "It can hold {number}, {branch}, {sha} and {short_sha}.",
    )


class CommenterForm(forms.Form):
    login = forms.CharField(label="Account", help_text="Its login on the forge.")
    host = forms.TypedChoiceField(
        label="Announces",
        coerce=Host,
        choices=[(Host.LINK, "A link with a label"), *((x, x.title()) for x in NAMED_HOSTS)],
    )
    link_label = forms.CharField(
        label="Link label",
        required=False,
        help_text="Only for a link with a label: its text, such as “Open preview”.",
    )


def rules(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository, form = get_object_or_404(Repository, pk=repository_id), RulesForm(sent(request))
    if form.is_valid():
        with refusals_shown_on(form):
            preview_settings.change_rules(
                repository=repository,
                names=form.cleaned_data["names"].splitlines(),
                domains=form.cleaned_data["domains"].replace(",", " ").split(),
                url_template=form.cleaned_data["url_template"],
                actor=request.user,
            )
            return _saved(request, repository)
    return _page(request, repository, **({"rules_form": form} if form.is_bound else {}))


def trust(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository, form = get_object_or_404(Repository, pk=repository_id), CommenterForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            preview_settings.trust_commenter(
                repository=repository, **form.cleaned_data, actor=request.user
            )
            return _saved(request, repository)
    return _page(request, repository, commenter_form=form)


def distrust(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    commenter_id = optional_id(request.POST, "commenter") or 0
    preview_settings.distrust_commenter(
        repository=repository, commenter_id=commenter_id, actor=request.user
    )
    return _saved(request, repository)


def _saved(request: SignedInRequest, repository: Repository) -> HttpResponse:
    messages.success(request, "Saved. Open pulls are being read again.")
    return redirect("settings:previews", repository.pk)


def _page(request: SignedInRequest, repository: Repository, **given: object) -> HttpResponse:
    held = queries.rules_of(repository)
    initial = {
        "names": "\n".join(held.names),
        "domains": "\n".join(held.domains),
        "url_template": held.url_template,
    }
    context = {
        "repository": repository,
        "rules_form": RulesForm(initial=initial),
        "commenter_form": CommenterForm(),
        "recent_names": queries.recent_names(repository),
        "trusted": queries.commenters(repository, is_trusted=True),
        "candidates": queries.commenters(repository, is_trusted=False),
    }
    return show(request, "environments/previews.html", **context | given)


_PAGE = "repositories/<int:repository_id>/previews/"
urlpatterns = [
    admin_path(_PAGE, rules, READ + WRITE, name="previews"),
    admin_path(f"{_PAGE}trust/", trust, WRITE, name="previews_trust"),
    admin_path(f"{_PAGE}distrust/", distrust, WRITE, name="previews_distrust"),
]

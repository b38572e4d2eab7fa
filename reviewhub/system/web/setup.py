"""The steps of set-up. Each is done when its result exists, however that came about."""

from dataclasses import dataclass

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from reviewhub.accounts.actions import people
from reviewhub.accounts.actions.invitations import DeadLink
from reviewhub.accounts.queries import setup
from reviewhub.accounts.web import invitations
from reviewhub.accounts.web.joining import JoinForm, dead_link, digest_held, move_key_to_session
from reviewhub.accounts.web.people_forms import OwnLoginForm
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, status_for
from reviewhub.forges.adapters.registry import GUIDES
from reviewhub.forges.domain import CheckResult
from reviewhub.forges.jobs import addresses, connecting
from reviewhub.forges.web import forge_panel
from reviewhub.forges.web.forge_panel import panel_for
from reviewhub.forges.web.repository_forms import OptionalAudienceForm, token_field
from reviewhub.models import Mode
from reviewhub.recipes.queries import recipes
from reviewhub.recipes.web.settings import overview
from reviewhub.system.actions import setup as setup_actions
from reviewhub.system.actions.setup import say_who_reviews

PULLS_SHOWN = 6
app_name = "setup"


@dataclass(frozen=True, slots=True)
class SetupStep:
    name: str
    title: str
    is_done: bool

    @property
    def url(self) -> str:
        return reverse(f"setup:{self.name}")


def steps() -> list[SetupStep]:
    if not setup.has_admin():
        return _steps(admin=False, repository=False, reviewers=False, previews=False, gate=False)
    repository = setup.newest_repository()
    return _steps(
        admin=True,
        repository=repository is not None,
        reviewers=setup.has_company() or setup.self_check_will_do(),
        previews=repository is not None
        and bool(recipes.current_recipe(repository) or recipes.hosted_environment(repository)),
        gate=repository is not None
        and setup.setup_check_of(repository).is_required is CheckResult.YES,
    )


def show_step(request: HttpRequest, name: str, **context: object) -> HttpResponse:
    context |= {"steps": steps(), "current": name}
    return render(request, f"system/setup/{name}.html", context, status=status_for(context))


class FirstAdminForm(JoinForm):
    others_review = forms.TypedChoiceField(
        label="Will anyone else review?",
        choices=[("yes", "Yes, I have a team"), ("no", "No, only me")],
        coerce=lambda answer: answer == "yes",
        widget=forms.RadioSelect,
        help_text="In a team, a high-risk pull is checked by someone who did not ask for it. "
        "Alone, your own check will do. You can change this later.",
    )


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def first_admin(request: HttpRequest) -> HttpResponse:
    if "key" in request.GET:
        return move_key_to_session(request)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    digest = digest_held(request)
    try:
        setup_actions.check_link(digest)
        if form.is_valid():
            login(request, setup_actions.add_first_admin(digest=digest, **form.cleaned_data))
            return redirect("setup:repository")
    except DeadLink as cause:
        return dead_link(request, cause)
    except Refused as refusal:
        form.add_error(None, str(refusal))
    return show_step(request, "admin", form=form)


def previews(request: SignedInRequest) -> HttpResponse:
    repository = setup.newest_repository()
    if repository is None:
        return show_step(request, "previews")
    hosted = recipes.hosted_environment(repository)
    return show_step(request, "previews", hosted=hosted, **overview(request, repository))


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
    return render(request, "system/setup/arrivals.html", _arrivals())


class RepositoryForm(OptionalAudienceForm):
    address = forms.CharField(
        label="Repository address",
        max_length=500,
        widget=forms.TextInput({"placeholder": "https://github.com/acme/shop", "inputmode": "url"}),
    )
    kind = forms.ChoiceField(
        label="Forge",
        required=False,
        choices=[("", "Tell from the address"), *((kind, GUIDES[kind].title) for kind in GUIDES)],
    )
    token = token_field("Stored encrypted, and never shown again.")


def connect(request: SignedInRequest) -> HttpResponse:
    form = RepositoryForm(sent(request))
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        try:
            page = addresses.whole_address(form.cleaned_data["address"])
            kind = ForgeKind(form.cleaned_data["kind"] or addresses.likely_kind(page))
            if kind not in GUIDES:
                raise Refused("Connect this forge under Settings, or choose its kind here.")
            address = addresses.read_address(kind, path=page, web_url="")
            context |= {"guide": GUIDES[kind], "address": address}
            if request.POST.get("do") in ("enforce", "observe"):
                # The token was made for the forge that the page last showed.
                if request.POST.get("shown_for") != address.web_url:
                    raise Refused("The forge's address changed. Check the token, then send again.")
                connecting.connect(
                    kind=kind,
                    path=address.path,
                    web_url=address.web_url,
                    token=form.cleaned_data["token"],
                    mode=Mode.OBSERVE if request.POST["do"] == "observe" else None,
                    audience=form.audience,
                    actor=request.user,
                )
                return redirect("setup:repository")
        except Refused as refusal:
            form.add_error(None, str(refusal))
            if isinstance(refusal, connecting.LacksPermission):
                context["permission_checks"] = refusal.permission_checks
    repository = setup.newest_repository()
    if repository and not form.is_bound and "another" not in request.GET:
        context |= {"repository": repository, "panel": panel_for(repository)}
    return show_step(request, "repository", **context)


def invite(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    form = invitations.make(request)
    return _page(request, invite_form=form) if form.errors else redirect("setup:reviewers")


def link_own_login(request: SignedInRequest) -> HttpResponse:
    form = OwnLoginForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            login = form.cleaned_data["login"]
            people.link_login(user=request.user, login=login, host="", actor=request.user)
            return redirect("setup:reviewers")
    return _page(request, login_form=form)


def change_who_reviews(request: SignedInRequest) -> HttpResponse:
    say_who_reviews(others_review=request.POST.get("others_review") != "no", actor=request.user)
    messages.success(request, "Saved the policy. Open pulls are being re-evaluated.")
    return redirect("setup:reviewers")


def resume(request: SignedInRequest) -> HttpResponse:
    return redirect(next((step.url for step in steps() if not step.is_done), "setup:gate"))


def _steps(**done: bool) -> list[SetupStep]:
    return [SetupStep(name, name.capitalize(), is_done) for name, is_done in done.items()]


def _arrivals() -> dict[str, object]:
    repository = setup.newest_repository()
    if repository is None:
        return {}
    pulls = setup.open_pulls(repository)
    return {
        "repository": repository,
        "pulls": pulls[:PULLS_SHOWN],
        "pull_count": pulls.count(),
        "is_reading": repository.polled_at is None or repository.jobs.exists(),
        "failing": repository.jobs.exclude(last_error="").first(),
    }


def _page(request: SignedInRequest, **given: object) -> HttpResponse:
    context = invitations.context(request) | {
        "login_form": OwnLoginForm(),
        "own_logins": request.user.identities.all(),
        "self_check_will_do": setup.self_check_will_do(),
    }
    return show_step(request, "reviewers", **context | given)


urlpatterns = [
    admin_path("", resume, READ, name="resume"),
    path("admin/", first_admin, name="admin"),
    admin_path("repository/", connect, READ + WRITE, name="repository"),
    admin_path("reviewers/", invite, READ + WRITE, name="reviewers"),
    admin_path("reviewers/login/", link_own_login, WRITE, name="own_login"),
    admin_path("reviewers/policy/", change_who_reviews, WRITE, name="who_reviews"),
    admin_path("previews/", previews, READ, name="previews"),
    admin_path("gate/", gate, READ + WRITE, name="gate"),
    admin_path("gate/pulls/", arrivals, READ, name="arrivals"),
]

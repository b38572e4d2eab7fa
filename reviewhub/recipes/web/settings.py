"""A repository's recipe: editing, proposing and trying it, its secrets and its versions."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from reviewhub.core.actions.errors import Refused
from reviewhub.core.web.listing import optional_id
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.models import RecipeVersion, Repository
from reviewhub.recipes.actions import jobs, recipes
from reviewhub.recipes.actions.proposals import ask_for_proposals
from reviewhub.recipes.domain import validation, wording
from reviewhub.recipes.domain.recipe import Recipe, RecipeKind
from reviewhub.recipes.queries import recipes as queries
from reviewhub.recipes.queries.jobs import latest_trial
from reviewhub.recipes.web.forms import RecipeForm, SecretForm

VERSIONS_SHOWN = 50
_KINDS = {
    RecipeKind.STATIC: "A folder of pages, with or without a build",
    RecipeKind.SERVICE: "One container that answers on a port",
    RecipeKind.COMPOSE: "Several containers, from a Compose file",
    RecipeKind.SHELL: "A prompt, for a library or a command-line tool",
}


def edit(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    form = _recipe_form(request, repository, is_bound=True)
    if form.is_valid():
        try:
            recipes.save_recipe(
                repository=repository,
                recipe=form.recipe,
                based_on=form.cleaned_data["based_on"],
                actor=request.user,
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
            if isinstance(refusal, recipes.RecipeChanged):
                form.data["based_on"] = str(refusal.number)  # type: ignore[index]
        else:
            messages.success(request, "Saved the recipe.")
            return (
                _start_trial(request, repository)
                if "try" in request.POST
                else _back(request, repository)
            )
    return _page(request, repository, form=form)


def switch(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    with _refusals_shown(request):
        is_on = request.POST.get("to") == "on"
        recipes.switch_recipe(repository=repository, is_on=is_on, actor=request.user)
    return _back(request, repository)


def save_secret(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository, form = get_object_or_404(Repository, pk=repository_id), SecretForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            recipes.save_secret(repository=repository, **form.cleaned_data, actor=request.user)
            messages.success(request, f"Saved {form.cleaned_data['name']}.")
            return _back(request, repository)
    return _page(request, repository, secret_form=form)


def remove_secret(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    with _refusals_shown(request):
        name = request.POST.get("name", "")
        recipes.remove_secret(repository=repository, name=name, actor=request.user)
    return _back(request, repository)


def show_version(request: SignedInRequest, repository_id: int, recipe_version: int) -> HttpResponse:
    shown = get_object_or_404(RecipeVersion, repository=repository_id, number=recipe_version)
    repository = shown.repository
    if request.method == "POST":
        with _refusals_shown(request):
            recipes.restore_version(version=shown, actor=request.user)
            messages.success(request, f"Restored version {shown.number}.")
        return _back(request, repository)
    newest = queries.newest_version(repository) or shown
    return show(
        request,
        "recipes/version.html",
        repository=repository,
        version=shown,
        facts=wording.facts(shown.recipe),
        changes=wording.changes(shown.recipe, newest.recipe),
    )


def proposals(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    if request.method == "POST":
        with _refusals_shown(request):
            ask_for_proposals(repository=repository)
    if not request.htmx:
        return _back(request, repository)
    return render(request, "recipes/proposals.html", _proposals(request, repository))


def use_proposal(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    with _refusals_shown(request):
        try:
            # Sent whole, so that what is saved is what the page showed.
            recipe = Recipe.model_validate_json(request.POST.get("recipe", ""))
        except ValueError:
            raise Refused("That is not a recipe. Reload the page.") from None
        recipes.save_recipe(repository=repository, recipe=recipe, based_on=0, actor=request.user)
        return _start_trial(request, repository)
    return _back(request, repository)


def trial(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    if request.method == "POST":
        return _start_trial(request, repository)
    return render(request, "recipes/trial.html", _trial(request, repository))


def open_trial(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    job = latest_trial(repository)
    with _refusals_shown(request):
        if job is None or job.recipe_version.recipe.kind is RecipeKind.SHELL:
            raise Refused("No trial is running. Try the recipe again.")
        context = {"address": jobs.enter(job), "name": repository.default_branch, "url": job.origin}
        response = render(request, "reviews/forward.html", context)
        response["Referrer-Policy"] = "no-referrer"
        return response
    return _back(request, repository)


def overview(request: SignedInRequest, repository: Repository) -> dict[str, object]:
    """What set-up's step shares with this page."""
    return _proposals(request, repository) | _trial(request, repository)


def _start_trial(request: SignedInRequest, repository: Repository) -> HttpResponse:
    with _refusals_shown(request):
        if (newest := queries.newest_version(repository)) is None:
            raise Refused("Save a recipe first.")
        jobs.start_trial(repository=repository, version=newest, actor=request.user)
    return _back(request, repository)


def _is_in_setup(request: SignedInRequest) -> bool:
    return "in_setup" in request.GET or request.path.startswith("/setup/")


def _back(request: SignedInRequest, repository: Repository) -> HttpResponse:
    if _is_in_setup(request):
        return redirect("setup:previews")
    return redirect("settings:recipe", repository.pk)


@contextmanager
def _refusals_shown(request: SignedInRequest) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))


def _recipe_form(request: SignedInRequest, repository: Repository, *, is_bound: bool) -> RecipeForm:
    newest = queries.newest_version(repository)
    shown = newest.recipe if newest else Recipe(kind=RecipeKind.STATIC)
    if chosen := optional_id(request.GET, "proposal"):
        for each in queries.proposals(repository).proposed[chosen - 1 : chosen]:
            shown = each.recipe
    return RecipeForm(
        sent(request) if is_bound else None,
        shown=shown,
        based_on=newest.number if newest else 0,
        secret_names=queries.secret_names(repository),
    )


def _common(request: SignedInRequest, repository: Repository) -> dict[str, object]:
    return {
        "repository": repository,
        "newest": queries.newest_version(repository),
        "whence": "?in_setup" if _is_in_setup(request) else "",
    }


def _proposals(request: SignedInRequest, repository: Repository) -> dict[str, object]:
    progress = queries.proposals(repository)
    rows = [
        {
            "source": each.source,
            "facts": wording.facts(each.recipe.model_copy(update={"compose": ""})),
            "document": each.recipe.model_dump_json(),
            # A Compose file is approved by reading it.
            "needs_reading": bool(each.recipe.compose or validation.faults(each.recipe)),
        }
        for each in progress.proposed
    ]
    return _common(request, repository) | {"progress": progress, "proposed": rows}


def _trial(request: SignedInRequest, repository: Repository) -> dict[str, object]:
    return _common(request, repository) | {"trial": latest_trial(repository)}


def _page(request: SignedInRequest, repository: Repository, **given: object) -> HttpResponse:
    newest = queries.newest_version(repository)
    names = queries.secret_names(repository)
    context = overview(request, repository) | {
        "form": _recipe_form(request, repository, is_bound=False),
        "kinds": [(kind, wording.KINDS[kind], meaning) for kind, meaning in _KINDS.items()],
        "is_proposal": "proposal" in request.GET,
        "unset_names": validation.unset_names(newest.recipe, names) if newest else [],
        "secret_form": SecretForm(),
        "secrets": repository.recipe_secrets.order_by("name").defer("encrypted_value"),
        "versions": queries.versions(repository)[:VERSIONS_SHOWN],
    }
    return show(request, "recipes/settings.html", **context | given)


_PAGE = "repositories/<int:repository_id>/recipe/"
urlpatterns = [
    admin_path(_PAGE, edit, READ + WRITE, name="recipe"),
    admin_path(f"{_PAGE}switch/", switch, WRITE, name="recipe_switch"),
    admin_path(f"{_PAGE}secrets/", save_secret, WRITE, name="recipe_secret"),
    admin_path(f"{_PAGE}secrets/remove/", remove_secret, WRITE, name="recipe_secret_remove"),
    admin_path(
        f"{_PAGE}versions/<int:recipe_version>/", show_version, READ + WRITE, name="recipe_version"
    ),
    admin_path(f"{_PAGE}proposals/", proposals, READ + WRITE, name="recipe_proposals"),
    admin_path(f"{_PAGE}proposals/use/", use_proposal, WRITE, name="recipe_use"),
    admin_path(f"{_PAGE}trial/", trial, READ + WRITE, name="recipe_trial"),
    admin_path(f"{_PAGE}trial/open/", open_trial, WRITE, name="recipe_trial_open"),
]

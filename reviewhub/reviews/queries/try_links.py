"""Whether a pull can be run with `reviewhub try`, and what the reviewer's machine is given."""

import secrets
from dataclasses import dataclass

from django.conf import settings

from reviewhub.environments import queries as environments
from reviewhub.intent.queries import intent
from reviewhub.models import Pull, RecipeVersion, TryLink, User
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import RecipeKind
from reviewhub.recipes.domain.try_links import LocalJob
from reviewhub.recipes.queries.jobs import awaits_approval
from reviewhub.recipes.queries.recipes import current_recipe
from reviewhub.reviews.queries import checks, own_check, things


@dataclass(frozen=True, slots=True)
class TryOffer:
    version: RecipeVersion
    is_shell: bool
    awaits_approval: bool
    # Why no link can be made now; empty if one can.
    obstacle: str


def offer(pull: Pull) -> TryOffer | None:
    current = current_recipe(pull.repository) if pull.repository.uses_recipe else None
    if current is None:
        return None
    is_shell, is_held = current.recipe.kind is RecipeKind.SHELL, awaits_approval(pull)
    obstacle = ""
    if is_held:
        obstacle = "This commit comes from a fork, and waits for a lead to allow it."
    elif is_shell and not environments.allow_local_run(environments.offers(pull)):
        obstacle = "An environment is ready or building, so open that instead."
    return TryOffer(current.version, is_shell, is_held, obstacle)


def local_job(link: TryLink, pull: Pull, *, key: str) -> LocalJob:
    stored = list(pull.repository.recipe_secrets.order_by("name"))
    handed = {
        each.name: each.value for each in stored if each.is_for_reviewers and not pull.is_fork
    }
    job = RunnerJob(
        id=link.pk,
        sha=pull.head_sha,
        label=f"try-{secrets.token_hex(8)}",
        cache_scope="try",
        recipe=link.recipe_version.recipe,
        secrets=handed,
        admission_key=secrets.token_hex(32),
        probe_url=f"{settings.BASE_URL}/probe.js",
    )
    return LocalJob(
        key=key,
        job=job,
        title=f"{pull.repository.path}#{pull.number}: {pull.title}",
        page_url=f"{settings.BASE_URL}{pull.get_absolute_url()}",
        things_to_try=_things_to_try(link.reviewer, pull),
        withheld=[each.name for each in stored if each.name not in handed],
    )


def _things_to_try(reviewer: User, pull: Pull) -> list[str]:
    """Those that the pull's page shows this reviewer."""
    asked = intent.for_viewer(reviewer, pull).intent
    own = own_check.for_reviewer(reviewer, pull, asked, checks.of_pull(pull, reviewer))
    found = things.for_viewer(reviewer, pull, asked, own.questions)
    criteria = [each.text for each in own.questions if each.key in found.asked]
    return [*criteria, *(each.text for each in found.shown)]

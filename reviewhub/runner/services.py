"""Every kind of recipe, as the services to start."""

from dataclasses import replace

from reviewhub.recipes.domain.compose import (
    ComposeBuild,
    ComposeMount,
    ComposeService,
    parse_compose,
)
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import RecipeKind
from reviewhub.recipes.domain.values import InvalidRecipe
from reviewhub.runner.errors import JobFailed

WORKSPACE = "/workspace"
_SOLE_SERVICE = "app"


def main_service(job: RunnerJob) -> str:
    return job.recipe.service if job.recipe.kind is RecipeKind.COMPOSE else _SOLE_SERVICE


def services_of(job: RunnerJob) -> list[ComposeService]:
    """In starting order."""
    recipe = job.recipe
    variables = recipe.variables | job.secrets
    if recipe.kind is RecipeKind.COMPOSE:
        return [
            replace(service, environment={**variables, **service.environment})
            if service.name == recipe.service
            else service
            for service in _compose_services(job)
        ]
    service = ComposeService(_SOLE_SERVICE, environment=variables)
    if recipe.dockerfile:
        service = replace(
            service, build=ComposeBuild(".", recipe.dockerfile, args=recipe.variables)
        )
    else:
        mounts = (ComposeMount(".", WORKSPACE),)
        service = replace(
            service, image=recipe.image, working_dir=WORKSPACE, checkout_mounts=mounts
        )
    if recipe.kind is RecipeKind.SHELL:
        # It waits for input, and so ends when the runner does.
        return [replace(service, entrypoint=("sh",), command=())]
    if recipe.command:
        service = replace(service, entrypoint=("sh", "-c"), command=(recipe.command,))
    return [replace(service, environment={"PORT": str(recipe.port), **variables})]


def _compose_services(job: RunnerJob) -> tuple[ComposeService, ...]:
    recipe = job.recipe
    try:
        services = parse_compose(recipe.compose, recipe.variables, job.secrets)
    except InvalidRecipe as fault:
        raise JobFailed(f"The Compose file cannot be used: {fault}") from None
    if recipe.service not in (service.name for service in services):
        raise JobFailed(f"The Compose file has no service “{recipe.service}”.")
    return services

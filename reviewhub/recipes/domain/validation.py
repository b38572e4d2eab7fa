"""What each kind of recipe holds, and what is wrong with one."""

from collections.abc import Callable, Collection, Iterator

from reviewhub.recipes.domain import compose_yaml, sign_in
from reviewhub.recipes.domain.compose import parse_compose
from reviewhub.recipes.domain.recipe import Recipe, RecipeKind
from reviewhub.recipes.domain.values import InvalidRecipe, checkout_path, image_name, variable_name

MAX_VARIABLES = 100
TEXT_LIMIT = 4_000
# The relay listens there, on the loopback that it shares with the services.
RELAY_PORT = 19_128
RANGES = {
    "port": (1, 65_535),
    "memory_mb": (64, 65_536),
    "processes": (16, 32_768),
    "build_minutes": (1, 120),
}
_COMMON = ("kind", "variables", "note", "build_reach", "memory_mb", "processes", "build_minutes")
FIELDS = {
    RecipeKind.STATIC: (*_COMMON, "folder", "install", "build", "image", "sign_in"),
    RecipeKind.SERVICE: (
        *_COMMON,
        *("image", "dockerfile", "install", "build", "command"),
        *("port", "seed", "run_reach", "sign_in"),
    ),
    RecipeKind.COMPOSE: (*_COMMON, "compose", "service", "port", "seed", "run_reach", "sign_in"),
    RecipeKind.SHELL: (*_COMMON, "image", "dockerfile", "install", "build", "command", "run_reach"),
}


def faults(recipe: Recipe, secret_names: Collection[str] = ()) -> dict[str, str]:
    """A message for each field that is wrong."""
    found = dict(_missing(recipe))
    checks: dict[str, Callable[[], object]] = {
        "folder": lambda: _check_folder(recipe.folder),
        "image": lambda: recipe.image and image_name(recipe.image),
        "dockerfile": lambda: recipe.dockerfile and checkout_path(recipe.dockerfile),
        "sign_in": lambda: sign_in.parse(recipe.sign_in),
        "variables": lambda: _check_variables(recipe, secret_names),
    }
    for field, check in checks.items():
        try:
            check()
        except InvalidRecipe as fault:
            found[field] = str(fault)
    for field, (least, most) in RANGES.items():
        if not least <= getattr(recipe, field) <= most:
            found[field] = f"Give a number from {least:,} to {most:,}."
    if recipe.port == RELAY_PORT:
        found["port"] = "The runner uses this port itself. Choose another."
    for field in ("install", "build", "command", "seed", "note", "sign_in"):
        if len(getattr(recipe, field)) > TEXT_LIMIT:
            found[field] = f"This can be {TEXT_LIMIT:,} characters long at most."
    if recipe.kind is RecipeKind.COMPOSE:
        found |= _compose_faults(recipe, secret_names)
    return found


def unset_names(recipe: Recipe, secret_names: Collection[str]) -> list[str]:
    """What a valid Compose recipe mentions and nothing defines, so that it comes out empty."""
    mentioned = compose_yaml.names_without_default(compose_yaml.load(recipe.compose))
    return sorted(mentioned - {*recipe.variables, *secret_names})


def _missing(recipe: Recipe) -> Iterator[tuple[str, str]]:
    if recipe.kind is RecipeKind.STATIC and recipe.build and not recipe.image:
        yield "image", "A build needs an image to run in, such as node:22."
    if recipe.kind is RecipeKind.STATIC and recipe.install and not recipe.build:
        yield "build", "Give the command that makes the pages, or leave out the install command."
    if recipe.install and recipe.dockerfile:
        yield "install", "Put this in the Dockerfile, whose steps are cached too."
    if "dockerfile" in FIELDS[recipe.kind] and bool(recipe.image) == bool(recipe.dockerfile):
        yield "image", "Give either an image or a Dockerfile."


def _check_folder(folder: str) -> None:
    path = checkout_path(folder)
    if path != "." and any(part.startswith(".") for part in path.split("/")):
        raise InvalidRecipe("A folder whose name starts with a dot is never served.")


def _check_variables(recipe: Recipe, secret_names: Collection[str]) -> None:
    if len(recipe.variables) > MAX_VARIABLES:
        raise InvalidRecipe(f"A recipe can have {MAX_VARIABLES} variables at most.")
    for name, value in recipe.variables.items():
        if variable_name(name) in secret_names:
            raise InvalidRecipe(f"{name} is already a secret.")
        if len(value) > TEXT_LIMIT:
            raise InvalidRecipe(f"{name} is over {TEXT_LIMIT:,} characters long.")


def _compose_faults(recipe: Recipe, secret_names: Collection[str]) -> dict[str, str]:
    if not recipe.compose.strip():
        return {"compose": "Paste the Compose file."}
    try:
        services = parse_compose(recipe.compose, recipe.variables, dict.fromkeys(secret_names, "x"))
    except InvalidRecipe as fault:
        return {"compose": str(fault)}
    names = sorted(each.name for each in services)
    if recipe.service not in names:
        return {"service": f"Name the service that reviewers open: {', '.join(names)}."}
    return {}

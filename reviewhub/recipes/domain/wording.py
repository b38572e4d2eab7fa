"""A recipe in words, for pages and the audit log."""

from reviewhub.recipes.domain.recipe import Reach, Recipe, RecipeKind
from reviewhub.recipes.domain.validation import FIELDS

LABELS = {
    "kind": "Kind",
    "compose": "Compose file",
    "service": "Service",
    "folder": "Folder",
    "image": "Image",
    "dockerfile": "Dockerfile",
    "install": "Install command",
    "build": "Build command",
    "command": "Command",
    "port": "Port",
    "seed": "Seed command",
    "variables": "Variables",
    "note": "Note for reviewers",
    "sign_in": "Sign-in for replays",
    "build_reach": "A build may reach",
    "run_reach": "Once running, it may reach",
    "memory_mb": "Memory, MB",
    "processes": "Processes",
    "build_minutes": "Build time, minutes",
}
KINDS = {
    RecipeKind.STATIC: "Static",
    RecipeKind.SERVICE: "Service",
    RecipeKind.COMPOSE: "Compose",
    RecipeKind.SHELL: "Shell",
}
REACHES = {
    Reach.NOTHING: "Only its own services",
    Reach.PUBLIC: "The public internet",
    Reach.ANYTHING: "Anything, private addresses too",
}
_ALWAYS_SHOWN = ("kind", "folder", "port")


def variable_lines(recipe: Recipe) -> str:
    """Quotes a value whose own spaces or quotes would be lost when the line is read again."""
    return "\n".join(
        f"{name}={value}" if value == value.strip().strip("'\"") else f'{name}="{value}"'
        for name, value in sorted(recipe.variables.items())
    )


def facts(recipe: Recipe) -> list[tuple[str, str]]:
    """Each field's label and value, without those left at their defaults."""
    given = {*recipe.model_dump(exclude_defaults=True), *_ALWAYS_SHOWN} & {*FIELDS[recipe.kind]}
    values = recipe.model_dump() | {
        "kind": KINDS[recipe.kind],
        "folder": "The repository's root" if recipe.folder == "." else recipe.folder,
        "variables": variable_lines(recipe),
        "build_reach": REACHES[recipe.build_reach],
        "run_reach": REACHES[recipe.run_reach],
    }
    return [(label, str(values[field])) for field, label in LABELS.items() if field in given]


def changes(before: Recipe, after: Recipe) -> str:
    """Names the fields and not their values, since a note may hold a test login."""
    changed = (field for field in LABELS if getattr(before, field) != getattr(after, field))
    return "; ".join(LABELS[field] for field in changed)

"""Recipes that a repository's files suggest. Only an admin's save puts one in force."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from reviewhub.recipes.domain import compose_yaml
from reviewhub.recipes.domain.recipe import Recipe, RecipeKind
from reviewhub.recipes.domain.values import InvalidRecipe

# A file's text, or None if the branch has no such file.
Read = Callable[[str], str | None]

_NODE = "docker.io/library/node:22"
_PYTHON = "docker.io/library/python:3.13"
_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_SITE_FOLDERS = (".", "public", "site", "docs")
_INSTALLS = {
    "pnpm-lock.yaml": ("corepack pnpm install --frozen-lockfile", "corepack pnpm"),
    "yarn.lock": ("corepack yarn install", "corepack yarn"),
    "package-lock.json": ("npm ci", "npm"),
}
# Where each tool's build puts a site, unless it is told otherwise.
_BUILD_FOLDERS = {
    "astro": "dist",
    "docusaurus": "build",
    "eleventy": "_site",
    "gatsby": "public",
    "parcel": "dist",
    "react-scripts": "build",
    "vite": "dist",
    "vue-cli-service": "dist",
}
_INSTALL_NEEDS_SOURCE = re.compile(
    r'"((pre|post)?(install|prepare)|prepublish|workspaces|@prisma/client)":|: "(file:|link:|\.+/)'
)
_PORT = r"([0-9]{1,5})\b"


class ProposedRecipe(BaseModel):
    # The file that suggested it.
    source: str
    recipe: Recipe


def propose(read_file: Read) -> list[ProposedRecipe]:
    """The likeliest first."""

    def read(path: str) -> str | None:
        text = read_file(path)
        return text and text.removeprefix("\ufeff").replace("\r\n", "\n")

    found = [*_compose(read), *_dockerfile(read), *_package(read), *_console_script(read)]
    # Beside a bundler, index.html is a template that does not work unbuilt.
    if not any(each.recipe.kind is RecipeKind.STATIC for each in found):
        found += _plain_site(read)
    return found


def _compose(read: Read) -> Iterator[ProposedRecipe]:
    for path in _COMPOSE_FILES:
        if text := read(path):
            with suppress(InvalidRecipe):
                service, port = _web_service(_table(compose_yaml.load(text), "services"))
                recipe = Recipe(
                    kind=RecipeKind.COMPOSE, compose=text.strip(), service=service, port=port
                )
                yield ProposedRecipe(source=path, recipe=recipe)
            return


def _web_service(services: dict[str, Any]) -> tuple[str, int]:
    """A service that is built here is the change; one with a port is what people open."""
    ports = {name: _container_port(_table(services, name)) for name in services}
    built = [name for name in services if "build" in _table(services, name)]
    if not built:
        raise InvalidRecipe("No service is built from the checkout.")
    name = next((each for each in built if ports[each]), built[0])
    return name, ports[name] or 8000


def _container_port(service: dict[str, Any]) -> int:
    listed = service.get("ports") or service.get("expose")
    first = listed[0] if isinstance(listed, list) else ""
    text = str(first.get("target") if isinstance(first, dict) else first)
    found = re.search(rf"\b{_PORT}\}}?(/tcp)?$", text)
    return int(found[1]) if found else 0


def _dockerfile(read: Read) -> Iterator[ProposedRecipe]:
    if text := read("Dockerfile"):
        last_stage = re.split(r"(?im)^[ \t]*FROM[ \t]", text)[-1]
        exposed = re.search(r"(?im)^[ \t]*EXPOSE[ \t]+(\S+)", last_stage)
        if not exposed:
            recipe = Recipe(kind=RecipeKind.SHELL, dockerfile="Dockerfile")
        else:
            port = _exposed_port(exposed[1], text)
            recipe = Recipe(kind=RecipeKind.SERVICE, dockerfile="Dockerfile", port=port)
        yield ProposedRecipe(source="Dockerfile", recipe=recipe)


def _exposed_port(word: str, dockerfile: str) -> int:
    found = re.search(rf"\b{_PORT}", word)
    if not found and (variable := re.match(r"\$\{?(\w+)", word)):
        found = re.search(rf"\b{variable[1]}[= ]\"?{_PORT}", dockerfile)
    return int(found[1]) if found else 8000


def _package(read: Read) -> Iterator[ProposedRecipe]:
    package = _parsed(read("package.json"), json.loads)
    scripts = _table(package, "scripts")
    if not scripts and "bin" not in package:
        return
    locked = (commands for lock, commands in _INSTALLS.items() if read(lock) is not None)
    install, tool = next(locked, ("npm install", "npm"))
    steps = [f"{tool} run build"] if "build" in scripts else []
    if tool != "npm" or _INSTALL_NEEDS_SOURCE.search(json.dumps(package)):
        install, steps = "", [install, *steps]
    build = " && ".join(steps)
    words = re.findall(r"[\w-]+", str(scripts.get("build", "")))
    if folder := next((_BUILD_FOLDERS[word] for word in words if word in _BUILD_FOLDERS), ""):
        recipe = Recipe(kind=RecipeKind.STATIC, image=_NODE, build=build, folder=folder)
    elif "bin" in package:
        linked = " && ".join([*steps, "npm link"])
        recipe = Recipe(kind=RecipeKind.SHELL, image=_NODE, build=linked)
    elif "start" in scripts:
        named = re.search(rf"(?:--port[= ]|-p |PORT=){_PORT}", str(scripts["start"]))
        port = int(named[1]) if named else 3000
        recipe = Recipe(
            kind=RecipeKind.SERVICE,
            image=_NODE,
            build=build,
            # pnpm and yarn would be downloaded again, and a running service has no network.
            command="npm start",
            port=port,
            variables={"PORT": str(port)},
        )
    else:
        recipe = Recipe(kind=RecipeKind.SHELL, image=_NODE, build=build)
    recipe = recipe.model_copy(update={"install": install})
    yield ProposedRecipe(source="package.json", recipe=recipe)


def _console_script(read: Read) -> Iterator[ProposedRecipe]:
    document = _parsed(read("pyproject.toml"), tomllib.loads)
    project = _table(document, "project") or _table(_table(document, "tool"), "poetry")
    source = "pyproject.toml" if project else "setup.py" if read("setup.py") else ""
    if source:
        names = [name for name in _table(project, "scripts") if re.fullmatch(r"[\w.-]{1,50}", name)]
        note = f"The change is installed. Start with: {names[0]} --help" if names else ""
        recipe = Recipe(kind=RecipeKind.SHELL, image=_PYTHON, build="pip install .", note=note)
        yield ProposedRecipe(source=source, recipe=recipe)


def _plain_site(read: Read) -> Iterator[ProposedRecipe]:
    for folder in _SITE_FOLDERS:
        path = f"{folder}/index.html".removeprefix("./")
        if read(path) is not None:
            yield ProposedRecipe(source=path, recipe=Recipe(kind=RecipeKind.STATIC, folder=folder))
            return


def _parsed(text: str | None, loads: Callable[[str], object]) -> dict[str, Any]:
    try:
        document = loads(text or "")
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def _table(document: object, key: str) -> dict[str, Any]:
    value = document.get(key) if isinstance(document, dict) else None
    return value if isinstance(value, dict) else {}

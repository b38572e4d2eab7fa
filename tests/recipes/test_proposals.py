import json

import pytest

from reviewhub.recipes.domain.proposals import propose
from reviewhub.recipes.domain.validation import faults

COMPOSE = (
    "services:\n  db: {image: postgres, ports: ['5432']}\n  app: {build: ., ports: ['80:3000']}"
)


def package(**keys):
    return {"package.json": json.dumps(keys)}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"index.html": ""}, {"kind": "static", "folder": ".", "build": ""}),
        ({"docs/index.html": "<p>"}, {"kind": "static", "folder": "docs"}),
        ({"Dockerfile": "FROM a\nEXPOSE 1\nFROM b\nexpose 8080/tcp\n"}, {"port": 8080}),
        ({"Dockerfile": "\ufeffFROM a\r\nENV PORT=5000\r\nEXPOSE $PORT\r\n"}, {"port": 5000}),
        ({"Dockerfile": "FROM a\n"}, {"kind": "shell", "dockerfile": "Dockerfile"}),
        ({"docker-compose.yml": COMPOSE}, {"kind": "compose", "service": "app", "port": 3000}),
        (
            package(scripts={"build": "tsc && vite build"})
            | {"index.html": "", "package-lock.json": ""},
            {"kind": "static", "folder": "dist", "install": "npm ci", "build": "npm run build"},
        ),
        (
            package(scripts={"build": "vite build", "postinstall": "node patch.js"}),
            {"install": "", "build": "npm install && npm run build"},
        ),
        (package(scripts={"start": "node app.js --port 4000"}), {"kind": "service", "port": 4000}),
        (package(bin="cli.js"), {"kind": "shell", "install": "npm install", "build": "npm link"}),
        (
            {"pyproject.toml": '\ufeff[project.scripts]\r\ntally = "tally:main"\r\n'},
            {"kind": "shell", "note": "The change is installed. Start with: tally --help"},
        ),
    ],
)
def test_each_sign_gives_one_valid_recipe(files, expected):
    (proposed,) = propose(files.get)

    assert expected.items() <= proposed.recipe.model_dump().items()
    assert faults(proposed.recipe) == {}


def test_files_that_are_broken_or_build_nothing_suggest_nothing():
    files = {
        "package.json": "[",
        "pyproject.toml": "project = 1",
        "compose.yaml": "services: {db: {image: postgres}}",
    }

    assert propose(files.get) == []

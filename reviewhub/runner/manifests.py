"""The files that list a checkout's dependencies. An install command sees only these."""

import hashlib
import shutil
from fnmatch import fnmatchcase
from pathlib import Path

_NAMES = (
    *("package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc"),
    *("yarn.lock", ".yarnrc.yml", "pnpm-lock.yaml", "pnpm-workspace.yaml", "bun.lock"),
    *("pyproject.toml", "uv.lock", "poetry.lock", "Pipfile", "Pipfile.lock"),
    *("*requirements*.txt", "constraints*.txt"),
    *("Gemfile", "Gemfile.lock", ".ruby-version", "composer.json", "composer.lock"),
    *("go.mod", "go.sum", "pom.xml"),
)


def copy(root: Path, target: Path) -> str:
    """Returns a digest of their paths and contents."""
    target.mkdir()
    digest = hashlib.sha256()
    for path in sorted(filter(_is_manifest, root.rglob("*"))):
        name = path.relative_to(root)
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target / name)
        with path.open("rb") as file:
            digest.update(bytes(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _is_manifest(path: Path) -> bool:
    names = ("*.txt", *_NAMES) if path.parent.name == "requirements" else _NAMES
    return any(fnmatchcase(path.name, name) for name in names) and path.is_file()

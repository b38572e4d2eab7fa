"""Running git over a clone's objects, out of reach of anyone's git settings.

Git is given an empty repository of our own that borrows the clone's objects. It has no config,
attributes, hooks, replace refs or remotes, so nothing can alter a result, run a program or fetch.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

_SETTINGS_OFF = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}


class GitError(Exception):
    """Its message is one line, for the user."""


@dataclass(frozen=True, slots=True)
class Clone:
    head: str
    # The commits whose parents a shallow clone left out.
    boundary: frozenset[str]
    is_partial: bool
    environment: Mapping[str, str]

    def ask(self, *arguments: str) -> str:
        return _ask(*arguments, environment=self.environment)

    @contextmanager
    def start(self, *arguments: str) -> Iterator["subprocess.Popen[bytes]"]:
        """Raises, on leaving, if git failed."""
        # A file, since a full pipe that nobody reads would stop git.
        with TemporaryFile() as errors:
            with subprocess.Popen(
                ["git", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=self.environment,
            ) as process:
                try:
                    yield process
                except BaseException:
                    process.kill()
                    raise
            if process.returncode:
                errors.seek(0)
                raise _failure(errors.read())


@contextmanager
def open_clone(path: Path) -> Iterator[Clone]:
    if not shutil.which("git"):
        raise GitError("git is not installed, or not on PATH.")
    if not path.is_dir():
        raise GitError(f"{path} is not a git repository: there is no such directory.")
    try:
        objects = path.absolute() / _locate(path, "--git-path", "objects")
    except GitError as error:
        if "not a git repository" in str(error):
            raise GitError(f"{path} is not a git repository.") from None
        raise
    try:
        head = _locate(path, "--verify", "--quiet", "HEAD")
    except GitError:
        raise GitError(f"{path} is empty: HEAD has no commits yet.") from None
    boundary = ""
    with suppress(FileNotFoundError):
        boundary = (path / _locate(path, "--git-path", "shallow")).read_text()
    with TemporaryDirectory(prefix="reviewhub-") as own:
        environment = _environment() | _SETTINGS_OFF
        environment |= {"GIT_DIR": own, "HOME": own, "XDG_CONFIG_HOME": own}
        hashes = f"--object-format={_locate(path, '--show-object-format')}"
        _ask("init", "--bare", "--template=", hashes, environment=environment)
        if boundary:
            Path(own, "shallow").write_text(boundary)
        yield Clone(
            head=head,
            boundary=frozenset(boundary.split()),
            is_partial=any(objects.glob("pack/*.promisor")),
            environment=environment | {"GIT_OBJECT_DIRECTORY": str(objects)},
        )


def _locate(path: Path, *question: str) -> str:
    """The one use of the clone itself. It opens no object, and `safe.directory` still holds."""
    return _ask("-C", str(path), "rev-parse", *question, environment=_environment())


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return kept | {"LC_ALL": "C"}


def _ask(*arguments: str, environment: Mapping[str, str]) -> str:
    result = subprocess.run(
        ["git", *arguments], env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )
    if result.returncode:
        raise _failure(result.stderr)
    return os.fsdecode(result.stdout).removesuffix("\n")


def _failure(errors: bytes) -> GitError:
    said = " ".join(errors.decode(errors="replace").split())
    return GitError(f"git failed: {said[-500:] or 'it gave no reason'}")

"""Finding the reports among the files and directories that a command was given."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from reviewhub.config.errors import CannotStart
from reviewhub.evidence.adapters.documents import NotAReport, UnreadableReport
from reviewhub.evidence.adapters.reports import LARGEST, read_report
from reviewhub.evidence.domain.evidence import CiReport

_SUFFIXES = (".xml", ".json", ".jsonl", ".sarif", ".meta", ".txt")


class BadFile(CannotStart):
    def __init__(self, file: Path, cause: object) -> None:
        super().__init__(" ".join(f"{file}: {getattr(cause, 'strerror', None) or cause}".split()))


def read(file: Path) -> tuple[bytes, CiReport]:
    try:
        with file.open("rb") as opened:
            content = opened.read(LARGEST + 1)
        return content, read_report(content, name=file.as_posix())
    except (OSError, UnreadableReport) as error:
        raise BadFile(file, error) from error


def gather(paths: Sequence[Path], *, workspace: Path) -> dict[str, bytes]:
    """By name. All are read before any is sent, so that a bad one stops them all."""
    found: dict[str, bytes] = {}
    for path in paths:
        reports = dict(_reports_under(path)) if path.is_dir() else {path: read(path)[0]}
        if not reports:
            raise BadFile(path, "It holds no JUnit, mutation or SARIF report.")
        found |= {_name(file, workspace): content for file, content in reports.items()}
    return found


def _reports_under(directory: Path) -> Iterator[tuple[Path, bytes]]:
    for file in sorted(directory.rglob("*")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(directory).parts)
        if is_hidden or file.suffix.lower() not in _SUFFIXES or not file.is_file():
            continue
        try:
            yield file, read(file)[0]
        except BadFile as error:
            # A truncated report must be an error, not skipped like the log files beside it.
            if not isinstance(error.__cause__, NotAReport) and file.suffix.lower() != ".txt":
                raise


def _name(file: Path, workspace: Path) -> str:
    """The same from whichever directory the command runs, so that a re-run replaces it."""
    whole = file.parent.resolve() / file.name
    name = whole.relative_to(workspace) if whole.is_relative_to(workspace) else whole
    return os.fsencode(name.as_posix()).decode(errors="backslashreplace")[-400:]

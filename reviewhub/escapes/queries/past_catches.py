"""Bugs that people found in earlier changes to some paths. Nobody is named."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from enum import StrEnum
from itertools import islice
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

from reviewhub.core.queries import site
from reviewhub.models import Escape, Finding, Repository
from reviewhub.policy.queries.bugs import ON_GREEN, confirmed_escapes, standing_bugs
from reviewhub.reviews.domain.findings import FindingKind

MAX_PATHS_SHOWN = 20


class CatchSource(StrEnum):
    """Where the bug was recorded. An id is unique within its source."""

    FINDING = "finding"
    ESCAPE = "escape"


@dataclass(frozen=True, slots=True)
class PastCatch:
    source: CatchSource
    id: int
    title: str
    kind: str
    severity: str
    state: str
    steps: str
    expected: str
    actual: str
    number: int
    page_url: str
    sha: str
    # Of the paths asked for, the files that the faulty change touched.
    paths: list[str]
    found_at: datetime


def for_paths(repository: Repository, paths: Sequence[str], *, most: int) -> list[PastCatch]:
    """Newest first. A path is a file or a folder, from the repository's root."""
    wanted = {"/".join(PurePosixPath(path.strip().lstrip("/")).parts) for path in paths}
    both = [*_catches(repository, wanted, most), *_escapes(repository, wanted, most)]
    return sorted(both, key=lambda each: each.found_at, reverse=True)[:most]


def _catches(repository: Repository, wanted: set[str], most: int) -> list[PastCatch]:
    catches = standing_bugs().filter(ON_GREEN, pull__repository=repository)
    rows = catches.order_by("-raised_at", "-pk").values_list("pk", "revision__files")
    touched = dict(islice(_touching(rows.iterator(chunk_size=100), wanted), most))
    findings = Finding.objects.select_related("pull", "revision")
    found = findings.defer("revision__files", "revision__commits").in_bulk(touched)
    return [_of_finding(found[key], files) for key, files in touched.items()]


def _escapes(repository: Repository, wanted: set[str], most: int) -> list[PastCatch]:
    escapes = confirmed_escapes().filter(pull__repository=repository)
    rows = escapes.order_by("-found_on", "-pk").values_list("pk", "pull__revision__files")
    touched = dict(islice(_touching(rows.iterator(chunk_size=100), wanted), most))
    found, zone = Escape.objects.select_related("pull").in_bulk(touched), site.time_zone()
    return [_of_escape(found[key], files, zone) for key, files in touched.items()]


def _touching(rows: Iterable[tuple[int, Any]], wanted: set[str]) -> Iterator[tuple[int, list[str]]]:
    # The files are JSON, which the two databases search differently, so they are matched here.
    for key, files in rows:
        if touched := [file["path"] for file in files if _is_wanted(file, wanted)]:
            yield key, touched


def _is_wanted(file: dict[str, Any], wanted: set[str]) -> bool:
    names = (name.split("/") for name in (file["path"], file["previous_path"]) if name)
    return any("/".join(parts[:n]) in wanted for parts in names for n in range(len(parts) + 1))


def _of_finding(finding: Finding, paths: list[str]) -> PastCatch:
    return PastCatch(
        source=CatchSource.FINDING,
        id=finding.pk,
        title=finding.title,
        kind=finding.kind,
        severity=finding.severity,
        state=finding.state,
        steps=finding.steps,
        expected=finding.expected,
        actual=finding.actual,
        number=finding.pull.number,
        page_url=finding.pull.page_url,
        sha=finding.revision.sha,
        paths=paths[:MAX_PATHS_SHOWN],
        found_at=finding.raised_at,
    )


def _of_escape(escape: Escape, paths: list[str], zone: ZoneInfo) -> PastCatch:
    return PastCatch(
        source=CatchSource.ESCAPE,
        id=escape.pk,
        title=escape.title,
        kind=FindingKind.OTHER,
        severity=escape.severity,
        state=escape.state,
        steps="",
        expected="",
        actual="",
        number=escape.pull.number,
        page_url=escape.pull.page_url,
        sha=escape.pull.head_sha,
        paths=paths[:MAX_PATHS_SHOWN],
        # Only the day is known, and it cannot have been before the merge.
        found_at=max(
            filter(None, (datetime.combine(escape.found_on, time(), zone), escape.pull.ended_at))
        ),
    )

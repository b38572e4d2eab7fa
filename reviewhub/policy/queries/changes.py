"""A stored pull as detection and scoring see it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields

from reviewhub.core.queries.changed_lines import files_with_lines
from reviewhub.models import FileRecord, Pull, Revision, Ticket
from reviewhub.policy.domain.change import Change, FileHistory, Files
from reviewhub.policy.domain.line_patterns import with_matching_lines_only
from reviewhub.policy.domain.placement import Origin, Subject

# Well within what either database takes in one query.
_PATHS_AT_ONCE = 10_000
# Revisions whose lines are in memory together.
_LINES_AT_ONCE = 20


def of_pull(pull: Pull) -> Change:
    return _change(pull, pull.current, pull.current.file_changes, _requests([pull])[pull.pk])


def subjects(
    revisions: Sequence[tuple[Pull, Revision]], patterns: Collection[str]
) -> list[Subject]:
    """Each pull as of that revision, in a few queries for them all.

    `patterns` are the `line_patterns` of the policies that will score them.
    """
    requests = _requests([pull for pull, _ in revisions])
    found = [
        (pull.repository_id, _change(pull, revision, files, requests[pull.pk]))
        for (pull, revision), files in zip(
            revisions, _files([each for _, each in revisions], patterns), strict=True
        )
    ]
    return [
        Subject(change, history, _origin(pull))
        for (pull, _), (_, change), history in zip(
            revisions, found, file_histories(found), strict=True
        )
    ]


def file_history(repository_id: int, change: Change) -> dict[str, FileHistory]:
    return file_histories([(repository_id, change)])[0]


def file_histories(changes: Sequence[tuple[int, Change]]) -> list[dict[str, FileHistory]]:
    """One for each (repository id, change)."""
    wanted = [(key, _paths(change)) for key, change in changes]
    paths = list({path for _, its_paths in wanted for path in its_paths})
    records = FileRecord.objects.filter(repository_id__in={key for key, _ in wanted})
    known = {}
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        some = records.filter(path__in=paths[start : start + _PATHS_AT_ONCE])
        rows = some.values_list("repository_id", "path", "changes", "fixes", "bugs")
        known.update({(key, path): FileHistory(*counts) for key, path, *counts in rows})
    return [
        {path: known[key, path] for path in its_paths if (key, path) in known}
        for key, its_paths in wanted
    ]


def set_origin(pull: Pull, origin: Origin) -> None:
    """In memory only."""
    for field in fields(Origin):
        setattr(pull, field.name, getattr(origin, field.name))


def _files(revisions: Sequence[Revision], patterns: Collection[str]) -> list[Files]:
    if not patterns:
        return [revision.file_changes for revision in revisions]
    return [
        with_matching_lines_only(files, patterns)
        for start in range(0, len(revisions), _LINES_AT_ONCE)
        for files in files_with_lines(revisions[start : start + _LINES_AT_ONCE])
    ]


def _paths(change: Change) -> set[str]:
    return {path for file in change.files for path in (file.path, file.previous_path) if path}


def _origin(pull: Pull) -> Origin:
    return Origin(**{field.name: getattr(pull, field.name) for field in fields(Origin)})


def _requests(pulls: Iterable[Pull]) -> defaultdict[int, list[str]]:
    # People's corrections are left out, so that none can lower a tier.
    tickets = Ticket.objects.filter(pull__in=pulls, is_closing=True, is_read=True).order_by("pk")
    texts = defaultdict(list)
    for key, title, body in tickets.values_list("pull_id", "title", "body"):
        texts[key].append(f"{title}\n\n{body}")
    return texts


def _change(pull: Pull, revision: Revision, files: Files, requests: list[str]) -> Change:
    return Change(
        title=pull.title,
        body=pull.body,
        branch=pull.branch,
        author_login=pull.author_login,
        labels=tuple(pull.labels),
        created_at=pull.opened_at,
        commits=revision.commit_infos,
        files=files,
        files_cut_short=revision.files_cut_short,
        ticket="\n\n".join(requests),
        repository=pull.repository.full_name,
        evidence=revision.evidence,
    )

"""Revisions' files with their changed lines, which `Revision.file_changes` leaves out."""

from collections.abc import Sequence
from dataclasses import replace

from reviewhub.core.domain.diffs import FileChange
from reviewhub.models import Revision, RevisionLines


def files_with_lines(revisions: Sequence[Revision]) -> list[tuple[FileChange, ...]]:
    """One query for them all. A file's `lines` stay None where they were pruned or never read."""
    rows = RevisionLines.objects.filter(revision__in=revisions)
    stored = {row.revision_id: row.by_path for row in rows}
    return [
        tuple(
            replace(file, lines=stored.get(revision.pk, {}).get(file.path))
            for file in revision.file_changes
        )
        for revision in revisions
    ]

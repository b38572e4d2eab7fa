"""Keeping each path's record of changes, fixes and bugs current."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace

from django.db import transaction
from django.db.models import F, Max, QuerySet

from reviewhub.core.actions import audit, enqueue, locks
from reviewhub.models import AuditEntry, FileRecord, Pull, Repository, Revision
from reviewhub.policy.domain.change import FileHistory, counted
from reviewhub.policy.domain.file_history import record_bug, record_merge
from reviewhub.policy.queries import changes
from reviewhub.policy.queries.bugs import had_a_bug
from reviewhub.rollout.domain.history import HistorySummary

# A pull's last entry of these two says whether it is in the record, and ends with the revision.
_BUG_COUNTED = "file_record.bug_counted"
_BUG_WITHDRAWN = "file_record.bug_withdrawn"


def count_merge(pull: Pull) -> None:
    change = changes.of_pull(pull)
    known = changes.file_history(pull.repository_id, change)
    # A renamed file takes its record along.
    history = {
        file.path: known.get(file.previous_path) or known.get(file.path) or FileHistory()
        for file in change.files
    }
    record_merge(history, list(history), title=pull.title)
    store(pull.repository_id, history)


def recount_bug(pull: Pull) -> None:
    """Makes the record hold one bug for the pull's files, or none, as the facts now stand.

    Call it, holding the lock, after anything that `_held_a_bug` reads has changed.
    """
    was = next(iter(_counted_revisions(pull.audit_entries.all())), None)
    now = pull.current if _held_a_bug(pull) else None
    if was and now and was.sha == now.sha:
        return
    if was:
        records = pull.repository.file_records.filter(path__in=_paths(was), bugs__gt=0)
        records.update(bugs=F("bugs") - 1)
        summary = f"No longer counts as a bug in the files of {was.sha[:12]}"
        audit.record(_BUG_WITHDRAWN, summary, pull=pull)
    if now:
        history = changes.file_history(pull.repository_id, changes.of_pull(pull))
        record_bug(history, _paths(now))
        store(pull.repository_id, history)
        audit.record(_BUG_COUNTED, f"Counts as a bug in the files of {now.sha[:12]}", pull=pull)


@transaction.atomic
def seed(*, repository: Repository, summary: HistorySummary) -> None:
    """Counts are only raised to the clone's, so seeding twice or from an old clone is harmless."""
    repository = locks.repository(repository.pk)
    rows = repository.file_records.values_list("path", "changes", "fixes", "bugs")
    known = {path: FileHistory(*counts) for path, *counts in rows}
    caught = Counter(
        summary.renames.latest(path)
        for revision in _counted_revisions(AuditEntry.objects.filter(repository=repository))
        for path in _paths(revision)
    )
    history = {
        path: _highest(replace(past, bugs=past.bugs + caught[path]), known.get(path, past))
        for path, past in summary.files.items()
    }
    store(repository.pk, history)
    files, commits = counted(len(history), "file"), counted(summary.commits, "commit")
    said = f"Seeded the record of {files} from {commits}"
    audit.record("file_record.seeded", said, repository=repository)
    enqueue.reevaluation(repository)


def store(repository_id: int, history: Mapping[str, FileHistory]) -> None:
    FileRecord.objects.bulk_create(
        (
            FileRecord(repository_id=repository_id, path=path, **asdict(record))
            for path, record in history.items()
        ),
        update_conflicts=True,
        unique_fields=["repository", "path"],
        update_fields=["changes", "fixes", "bugs"],
    )


def _held_a_bug(pull: Pull) -> bool:
    return not pull.is_open and Pull.objects.filter(had_a_bug(), pk=pull.pk).exists()


def _counted_revisions(entries: QuerySet[AuditEntry]) -> list[Revision]:
    ours = entries.filter(event__in=(_BUG_COUNTED, _BUG_WITHDRAWN))
    last = ours.values("pull").annotate(last=Max("pk")).values("last")
    standing = AuditEntry.objects.filter(pk__in=last, event=_BUG_COUNTED)
    found = (
        Revision.objects.filter(pull=pull_id, sha__startswith=summary.split()[-1]).last()
        for pull_id, summary in standing.values_list("pull", "summary")
    )
    return [revision for revision in found if revision]


def _paths(revision: Revision) -> set[str]:
    return {file.path for file in revision.file_changes}


def _highest(one: FileHistory, other: FileHistory) -> FileHistory:
    return FileHistory(
        max(one.changes, other.changes), max(one.fixes, other.fixes), max(one.bugs, other.bugs)
    )

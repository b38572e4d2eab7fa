"""The audit log, which is also each pull's timeline."""

from collections.abc import Iterable

from reviewhub.models import AuditEntry, Pull, Repository, User


def record(
    event: str,
    summary: str,
    *,
    actor: User | None = None,
    pull: Pull | None = None,
    repository: Repository | None = None,
) -> None:
    repository_id = pull.repository_id if pull else repository.pk if repository else None
    AuditEntry.objects.create(
        event=event, summary=summary, actor=actor, pull=pull, repository_id=repository_id
    )


def record_each(event: str, summaries: Iterable[tuple[Pull, str]], *, actor: User | None) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(
            event=event,
            summary=summary,
            actor=actor,
            pull_id=pull.pk,
            repository_id=pull.repository_id,
        )
        for pull, summary in summaries
    )

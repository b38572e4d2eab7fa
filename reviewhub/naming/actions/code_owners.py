"""Keeping a copy of each repository's CODEOWNERS."""

from datetime import timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import outbox
from reviewhub.core.queries import repositories
from reviewhub.models import CodeOwnersFile, Mode, Repository

FRESH_FOR = timedelta(hours=1)


def enqueue_read(repository: Repository) -> None:
    if repository.is_enforced:
        job = outbox.Job.READ_CODE_OWNERS
        outbox.enqueue_unless_pending(job, repository.pk, repository_id=repository.pk)


def enqueue_stale_reads() -> None:
    now = clock.now()
    enforced = repositories.connected().filter(mode=Mode.ENFORCE)
    for repository in enforced.exclude(code_owners_file__read_at__range=(now - FRESH_FOR, now)):
        enqueue_read(repository)


@transaction.atomic
def record(*, repository: Repository, sha: str, text: str) -> None:
    CodeOwnersFile.objects.update_or_create(
        repository=repository, defaults={"sha": sha, "text": text, "read_at": clock.now()}
    )

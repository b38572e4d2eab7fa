"""Storing the results of token and set-up checks."""

from dataclasses import replace

from django.db import transaction

from reviewhub.accounts.queries.setup import SETUP_CHECK, setup_check_of
from reviewhub.config import clock
from reviewhub.core.actions import audit, outbox
from reviewhub.forges import queries
from reviewhub.forges.domain import CheckResult, SetupCheck
from reviewhub.models import Connection, GitHubApp, PendingJob, Repository, StoredSetupCheck, User

# Each takes about ten requests, so many repositories are spread over the day.
MAX_CHECKS_AT_ONCE = 10


@transaction.atomic
def record_setup_check(
    *, repository: Repository, setup_check: SetupCheck, change: str = "", actor: User | None = None
) -> None:
    """`change` is what was just changed on the forge, if anything."""
    found = {
        "document": SETUP_CHECK.dump_python(setup_check, mode="json", by_alias=True),
        "checked_at": clock.now(),
    }
    StoredSetupCheck.objects.update_or_create(repository=repository, defaults=found)
    if change:
        summary = f"{change} at {repository.full_name}"
        audit.record("repository.forge_changed", summary, actor=actor, repository=repository)


def record_app_page(*, app: GitHubApp, page_url: str) -> None:
    """It moves when the App is renamed."""
    GitHubApp.objects.filter(pk=app.pk).exclude(page_url=page_url).update(page_url=page_url)


@transaction.atomic
def record_failed_check(*, repository: Repository) -> None:
    """Marks the permissions that worked at the last check as unknown."""
    setup_check = setup_check_of(repository)
    permission_checks = tuple(
        replace(check, answer=CheckResult.UNKNOWN) if check.answer is CheckResult.YES else check
        for check in setup_check.permission_checks
    )
    document = SETUP_CHECK.dump_python(
        replace(setup_check, permission_checks=permission_checks), mode="json", by_alias=True
    )
    StoredSetupCheck.objects.filter(repository=repository).update(document=document)
    outbox.enqueue_unless_pending(
        outbox.Job.CHECK_SETUP, repository.pk, repository_id=repository.pk
    )


def enqueue_checks() -> None:
    pending = PendingJob.objects.filter(kind=outbox.Job.CHECK_SETUP).values_list(
        "repository", flat=True
    )
    waiting = set(pending)
    due = [each for each in queries.due_for_a_check() if each.pk not in waiting]
    for repository in due[:MAX_CHECKS_AT_ONCE]:
        outbox.enqueue(outbox.Job.CHECK_SETUP, repository.pk, repository_id=repository.pk)


def record_token_answer(*, connection: Connection, is_rejected: bool) -> None:
    """Applies only to the token that `connection` was loaded with, which may have been replaced."""
    if is_rejected != connection.is_token_rejected:
        mark = connection.token_mark if is_rejected else ""
        same = Connection.objects.filter(
            pk=connection.pk, encrypted_token=connection.encrypted_token
        )
        same.update(rejected_token_mark=mark)
        connection.rejected_token_mark = mark

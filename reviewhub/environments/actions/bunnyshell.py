"""The Bunnyshell account, and the readings owed with it."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, work
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries.repositories import connected
from reviewhub.models import Pull, User, Work
from reviewhub.models.bunnyshell import BunnyshellAccount, BunnyshellEnvironment

JOBS = (work.Job.READ_BUNNYSHELL, work.Job.START_ENVIRONMENT)


@transaction.atomic
def save_account(*, api_url: str, token: str, actor: User) -> None:
    account = BunnyshellAccount(pk=1, api_url=api_url, saved_at=clock.now())
    account.token = token
    account.save()
    audit.record("bunnyshell.saved", f"saved a Bunnyshell token for {api_url}", actor=actor)
    enqueue.bunnyshell_reads(Pull.objects.filter(state=PullState.OPEN, repository__in=connected()))


@transaction.atomic
def remove_account(*, actor: User) -> None:
    """A reading with no account finds nothing, which withdraws what was found before."""
    if BunnyshellAccount.objects.all().delete()[0]:
        audit.record("bunnyshell.removed", "removed the Bunnyshell token", actor=actor)
        work.retry_now(Work.objects.filter(kind__in=JOBS))
        linked = BunnyshellEnvironment.objects.values("pull")
        enqueue.bunnyshell_reads(Pull.objects.filter(state=PullState.OPEN, pk__in=linked))

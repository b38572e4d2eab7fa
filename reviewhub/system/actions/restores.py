"""Taking up work again from a backup, which is older than what the forges show."""

from datetime import datetime

from django.contrib.auth.hashers import make_password
from django.db import transaction

from reviewhub.core.actions import audit, enqueue
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries.repositories import connected
from reviewhub.gate.actions import comments
from reviewhub.models import Pull, PullComment, User, Work


@transaction.atomic
def resume(*, made_at: datetime) -> None:
    # Whoever held these is not working on this database.
    Work.objects.exclude(lease="").update(lease="", leased_until=None)
    for repository in connected():
        # Reading a commit puts right a status that was posted after the backup.
        enqueue.everything(repository=repository)
        if repository.is_enforced:
            for pull in repository.pulls.filter(state=PullState.OPEN).iterator(100):
                _doubt_comment(pull, since=made_at)
    audit.record("backup.restored", f"Restored from a backup of {made_at:%Y-%m-%d %H:%M} UTC")


def void_passwords() -> None:
    """For the demo's accounts, whose password is public."""
    User.objects.update(password=make_password(None))


def _doubt_comment(pull: Pull, *, since: datetime) -> None:
    """Ours may have been written or edited after the backup, so it is looked for first."""
    known, _ = PullComment.objects.get_or_create(pull=pull)
    known.shown_digest = known.settled_digest = ""
    if known.external_id is None:
        known.creating_since = since
    known.save()
    comments.owe_comment(pull)

"""Starting a check with one press, before anything is answered or opened."""

from django.db import transaction

from reviewhub.core.actions import locks
from reviewhub.models import Pull, User
from reviewhub.reviews.actions import checks
from reviewhub.reviews.queries import checks as check_queries


@transaction.atomic
def start_check(*, pull: Pull, reviewer: User) -> None:
    """Going back to a finished check, or to a pull that has ended, starts nothing."""
    pull = locks.pull(pull)
    if pull.is_open and not check_queries.has_finished(
        reviewer, pull, revision_id=pull.revision_id
    ):
        checks.start(pull, reviewer)

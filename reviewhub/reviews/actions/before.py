"""Opening a pull's merge base, to tell a new bug from an old one. It is no visit."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import locks
from reviewhub.core.actions.errors import Refused
from reviewhub.models import EnvironmentJob, Pull, User
from reviewhub.recipes.actions import jobs
from reviewhub.reviews.actions import checks
from reviewhub.reviews.domain import pages
from reviewhub.reviews.queries import checks as check_queries


@transaction.atomic
def start(*, pull: Pull, reviewer: User, revision_id: int) -> str:
    """Returns the page to open: the last that the probe saw the reviewer on."""
    pull = locks.open_pull(pull, revision_id=revision_id)
    jobs.start_before(pull=pull, revision_id=revision_id)
    # Looking again after a sign-off begins no new check.
    if not check_queries.has_finished(reviewer, pull, revision_id=revision_id):
        checks.start(pull, reviewer)
    _note_opening(pull, reviewer)
    visits = check_queries.visits(reviewer, pull).filter(environment__isnull=False)
    seen = (pages.last_page(visit.url, visit.pages) for visit in reversed(visits))
    return next(seen, "/")


@transaction.atomic
def enter(*, job: EnvironmentJob, pull: Pull, reviewer: User, page: str) -> str:
    if not pages.is_page(page):
        raise Refused("That is not a page of the environment.")
    _note_opening(locks.open_pull(pull), reviewer)
    return jobs.enter(job, pages.within_site(pages.address(job.origin, page)))


def _note_opening(pull: Pull, reviewer: User) -> None:
    if check := check_queries.started(reviewer, pull):
        check.before_opened_at = clock.now()
        check.save(update_fields=["before_opened_at"])

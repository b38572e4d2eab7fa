"""One reviewer's checks of a pull. Without a `revision`, they are those of the current one."""

from django.db.models import QuerySet

from reviewhub.core.domain.tiers import Grade
from reviewhub.models import HumanCheck, Pull, Revision, User, Visit
from reviewhub.reviews.domain.visits import best_grade


def revision_of(pull: Pull, revision_id: int) -> Revision | None:
    if revision_id == pull.revision_id:
        return pull.current
    return pull.revisions.filter(pk=revision_id).first()


def started(reviewer: User, pull: Pull, revision: Revision | None = None) -> HumanCheck | None:
    return _on(reviewer, pull, revision).filter(submitted_at=None).first()


def last_submitted(
    reviewer: User, pull: Pull, revision: Revision | None = None
) -> HumanCheck | None:
    return _on(reviewer, pull, revision).exclude(submitted_at=None).order_by("pk").last()


def has_finished(reviewer: User, pull: Pull, *, revision_id: int | None) -> bool:
    """Whether the reviewer's last check of that revision was submitted."""
    last = pull.human_checks.filter(reviewer=reviewer, revision=revision_id).order_by("pk").last()
    return last is not None and last.submitted_at is not None


def visits(reviewer: User, pull: Pull, revision: Revision | None = None) -> QuerySet[Visit]:
    """Whichever of the reviewer's checks of the revision they were made in."""
    return Visit.objects.filter(
        human_check__revision=revision or pull.revision_id, human_check__reviewer=reviewer
    ).order_by("pk")


def grade(reviewer: User, pull: Pull, revision: Revision | None = None) -> Grade:
    earned = visits(reviewer, pull, revision).filter(counts=True).values_list("grade", flat=True)
    return best_grade(map(Grade, earned))


def _on(reviewer: User, pull: Pull, revision: Revision | None) -> QuerySet[HumanCheck]:
    return HumanCheck.objects.filter(revision=revision or pull.revision_id, reviewer=reviewer)

"""A pull's checks, and the checklist that a new one would start with."""

from operator import attrgetter

from django.db.models import Prefetch, QuerySet, prefetch_related_objects

from reviewhub.core.domain.tiers import Grade
from reviewhub.intent.domain.intent import Intent
from reviewhub.models import CheckItem, HumanCheck, Pull, Revision, User, Visit
from reviewhub.policy.queries import policies
from reviewhub.reviews.domain import checklist, intent_items
from reviewhub.reviews.domain.checklist import Item, combine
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


def of_pull(pull: Pull, viewer: User | None = None) -> list[HumanCheck]:
    """Oldest first, with their visits. Reviewers and the viewer are given their identities."""
    # Django takes longer to compile an ordering of this many columns than Python takes to sort.
    checks = sorted(pull.human_checks.select_related("reviewer"), key=attrgetter("pk"))
    for check in checks:
        if check.revision_id == pull.revision_id:
            check.revision = pull.current
    if checks:
        earlier = Revision.objects.defer("files", "commits", "evidence_summary", "things")
        visits = Visit.objects.order_by("pk")
        prefetch_related_objects(checks, Prefetch("revision", earlier), Prefetch("visits", visits))
    reviewers = {check.reviewer_id: check.reviewer for check in checks}
    if viewer:
        reviewers[viewer.pk] = viewer
    for check in checks:
        check.reviewer = reviewers[check.reviewer_id]
    prefetch_related_objects(list(reviewers.values()), "identities")
    return checks


def items(checks: list[HumanCheck]) -> dict[int, list[CheckItem]]:
    """By check."""
    if not checks:
        return {}
    by_check: dict[int, list[CheckItem]] = {check.pk: [] for check in checks}
    for item in CheckItem.objects.filter(human_check__in=list(by_check)).order_by("pk"):
        by_check[item.human_check_id].append(item)
    return by_check


def checklist_for(pull: Pull, intent: Intent) -> list[Item]:
    questions = policies.for_pull(pull).checklist
    return combine(
        policy=[Item(question.text, required=question.required) for question in questions],
        intent=[Item(each.text, each.source) for each in intent_items.criteria_of(intent)],
        rules=[Item(question["text"], question["source"]) for question in pull.rule_questions],
        mutants=from_evidence(pull),
    )


def from_evidence(pull: Pull) -> list[Item]:
    return checklist.drawn_from_mutants(pull.current.evidence.mutation)


def _on(reviewer: User, pull: Pull, revision: Revision | None) -> QuerySet[HumanCheck]:
    return HumanCheck.objects.filter(revision=revision or pull.revision_id, reviewer=reviewer)

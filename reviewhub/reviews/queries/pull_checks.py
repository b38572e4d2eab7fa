"""Every check of one pull, read once for all the parts of its page."""

from django.db.models import Prefetch, prefetch_related_objects

from reviewhub.models import CheckItem, HumanCheck, Pull, User, Visit


def of_pull(pull: Pull, viewer: User | None = None) -> list[HumanCheck]:
    """Oldest first, with their visits. Reviewers and the viewer are given their identities."""
    checks = list(
        pull.human_checks.select_related("reviewer", "revision")
        .defer("revision__files", "revision__commits", "revision__weighed")
        .prefetch_related(Prefetch("visits", Visit.objects.order_by("pk")))
        .order_by("pk")
    )
    reviewers = {check.reviewer_id: check.reviewer for check in checks}
    if viewer:
        reviewers[viewer.pk] = viewer
    for check in checks:
        check.reviewer = reviewers[check.reviewer_id]
    prefetch_related_objects(list(reviewers.values()), "identities")
    return checks


def items(checks: list[HumanCheck]) -> dict[int, list[CheckItem]]:
    """By check."""
    by_check: dict[int, list[CheckItem]] = {check.pk: [] for check in checks}
    for item in CheckItem.objects.filter(human_check__in=list(by_check)).order_by("pk"):
        by_check[item.human_check_id].append(item)
    return by_check

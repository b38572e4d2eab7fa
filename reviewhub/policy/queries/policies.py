"""The policy in force, its saved versions, and the one that a pull was decided by."""

from functools import lru_cache

from django.db.models import QuerySet
from pydantic import ValidationError

from reviewhub.core.domain.tiers import Tier
from reviewhub.models import PolicyVersion, Pull
from reviewhub.policy.domain.policy import Policy, default_policy

# The default is in force under this number until it is first stored.
FIRST = 1


def newest_version_id() -> int | None:
    return PolicyVersion.objects.order_by("-number").values_list("pk", flat=True).first()


def in_force() -> Policy:
    version_id = newest_version_id()
    return default_policy() if version_id is None else of_version(version_id)


@lru_cache(maxsize=32)
def of_version(version_id: int) -> Policy:
    """Safe to cache, since a version never changes."""
    return Policy.model_validate(PolicyVersion.objects.get(pk=version_id).document)


def for_pull(pull: Pull) -> Policy:
    """The default stands in for a policy that cannot be read, so that the page still opens."""
    if pull.policy_version_id is None:
        return default_policy()
    try:
        return of_version(pull.policy_version_id).for_repository(pull.repository.full_name)
    except ValidationError:
        return default_policy()


def terms_for(pull: Pull) -> Tier | None:
    """What the pull needs; None if it could not be scored."""
    if pull.scoring_failure or not pull.tier:
        return None
    return for_pull(pull).terms(pull.tier, is_drawn=pull.is_drawn)


def newest_first() -> QuerySet[PolicyVersion]:
    return PolicyVersion.objects.select_related("author").defer("document").order_by("-number")


def newest_number() -> int:
    return newest_first().values_list("number", flat=True).first() or FIRST


def numbered(number: int) -> Policy | None:
    """None if there is no such version, or it cannot be read."""
    version_id = PolicyVersion.objects.filter(number=number).values_list("pk", flat=True).first()
    if version_id is None:
        return default_policy() if number == FIRST else None
    try:
        return of_version(version_id)
    except ValidationError:
        return None

"""The policy in force, and the one that a pull was judged by."""

from functools import lru_cache

from pydantic import ValidationError

from reviewhub.core.domain.tiers import Tier
from reviewhub.models import PolicyVersion, Pull
from reviewhub.policy.domain.policy import Policy, default_policy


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

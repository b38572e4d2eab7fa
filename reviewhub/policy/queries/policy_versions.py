"""The policy's saved versions."""

from django.db.models import QuerySet
from pydantic import ValidationError

from reviewhub.models import PolicyVersion
from reviewhub.policy.domain.policy import Policy, default_policy
from reviewhub.policy.queries import policies

# The default is in force under this number until it is first stored.
FIRST = 1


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
        return policies.of_version(version_id)
    except ValidationError:
        return None

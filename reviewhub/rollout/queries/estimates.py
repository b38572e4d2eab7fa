"""The merged pulls that were read for estimates."""

from django.db.models import QuerySet
from pydantic import TypeAdapter

from reviewhub.models.estimates import PastPull
from reviewhub.policy.domain.change_shape import Change
from reviewhub.policy.queries import policies

CHANGE = TypeAdapter(Change)


def unread() -> QuerySet[PastPull]:
    return PastPull.objects.filter(change__isnull=True, failure="")


def outdated() -> QuerySet[PastPull]:
    """Placed by a policy that is no longer in force."""
    placed = PastPull.objects.filter(policy_version__isnull=False)
    return placed.exclude(policy_version=policies.newest_version_id())

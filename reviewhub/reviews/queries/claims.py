from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet

from reviewhub.config import clock
from reviewhub.gate.domain.stages import CLAIM_LASTS
from reviewhub.models import Involvement, Pull, User
from reviewhub.queue.queries import inbox
from reviewhub.queue.queries.rows import QueueRow


@dataclass(frozen=True)
class ViewedClaims:
    viewer: User
    pull: Pull
    is_mine: bool
    others: list[str]
    # The named reviewer's username, and why it is them.
    named: str
    named_reason: str
    lasts_minutes = CLAIM_LASTS.seconds // 60

    @cached_property
    def next_pull(self) -> QueueRow | None:
        return inbox.next_after(self.pull, self.viewer)


def live() -> QuerySet[Involvement]:
    return Involvement.objects.filter(active_at__gt=clock.now() - CLAIM_LASTS)


def for_page(viewer: User, pull: Pull) -> ViewedClaims:
    lapsed_at = clock.now() - CLAIM_LASTS
    found = Involvement.objects.filter(
        Q(active_at__gt=lapsed_at) | Q(named_at__isnull=False), pull=pull.pk
    )
    rows = list(found.values_list("reviewer__username", "active_at", "named_reason"))
    names = {name for name, active_at, _ in rows if active_at and active_at > lapsed_at}
    named, reason = next(((name, why) for name, _, why in rows if why), ("", ""))
    others = sorted(names - {viewer.username})
    return ViewedClaims(viewer, pull, viewer.username in names, others, named, reason)

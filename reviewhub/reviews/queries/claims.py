from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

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
    lasts_minutes = CLAIM_LASTS.seconds // 60

    @cached_property
    def next_pull(self) -> QueueRow | None:
        return inbox.next_after(self.pull, self.viewer)


def live() -> QuerySet[Involvement]:
    return Involvement.objects.filter(active_at__gt=clock.now() - CLAIM_LASTS)


def for_page(viewer: User, pull: Pull) -> ViewedClaims:
    names = set(live().filter(pull=pull.pk).values_list("reviewer__username", flat=True))
    return ViewedClaims(viewer, pull, viewer.username in names, sorted(names - {viewer.username}))

"""Turning a stored webhook into things to read."""

import json

from reviewhub.core.actions import enqueue
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.adapters.hints import says_private
from reviewhub.forges.adapters.registry import webhooks_for
from reviewhub.models import Delivery, Work
from reviewhub.sync.actions import reading


def read_delivery(job: Work) -> None:
    delivery = Delivery.objects.select_related("connection").filter(pk=int(job.key)).first()
    if delivery is None:
        return
    webhooks = webhooks_for(ForgeKind(delivery.connection.kind))
    payload = json.loads(delivery.payload)
    held_public = delivery.connection.repositories.filter(is_private=False, removed_at=None)
    for hint in webhooks.hints(delivery.event, payload):
        # Turning private has no event on most forges, and the next poll may be far off.
        if says_private(payload):
            for repository in held_public.filter(external_id=hint.repository_id):
                enqueue.poll(repository)
        reading.note_event(connection=delivery.connection, external_id=hint.repository_id)
        reading.follow_hint(connection=delivery.connection, hint=hint)

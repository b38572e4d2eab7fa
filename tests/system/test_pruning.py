from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import connection

from reviewhub.config import clock
from reviewhub.models import Delivery, Notice, PendingJob, RevisionLines, StoredReply
from reviewhub.system.actions import maintenance
from reviewhub.system.jobs import schedule
from reviewhub.system.queries import health

pytestmark = pytest.mark.postgres


def prune():
    (periodic,) = (each for each in schedule.periodic() if each.name == "prune")
    periodic.run()


def everything_else():
    pruned = {Delivery, Notice, RevisionLines, StoredReply}
    kept = set(apps.get_app_config("reviewhub").get_models()) - pruned
    return {model: list(model.objects.order_by("pk").values()) for model in kept}


def test_only_what_nobody_needs_is_pruned(hub, forge, reviewer, monkeypatch):
    monkeypatch.setattr(maintenance, "BATCH", 3)
    closed, still_open = hub.ready_pull(), hub.ready_pull()
    reviewer.report(closed)
    reviewer.request_changes(closed)
    forge.close(closed)
    hub.deliver()
    hub.work()
    hub.wait(minutes=1)
    hub.work()
    assert not PendingJob.objects.exists()
    read = set(Delivery.objects.values_list("pk", flat=True))
    assert len(read) > maintenance.BATCH
    for _ in range(2):
        forge.push(still_open)
        hub.deliver()
    unread = set(Delivery.objects.values_list("pk", flat=True)) - read
    Notice.objects.create(state="sent", pull=hub.pull(closed))
    needed = {
        Notice.objects.create(state="sent", pull=hub.pull(still_open)),
        Notice.objects.create(state="waiting"),
    }
    Notice.objects.create(state="dropped")
    hub.repository().connection.replies.create(key="sample", compressed_body=b"")
    cache.set("expires", 1, timedelta(days=30).total_seconds())
    cache.set("stays", 1, None)

    hub.wait(days=6)
    prune()
    assert Delivery.objects.count() == len(read | unread)
    assert (Notice.objects.count(), Session.objects.count()) == (4, 1)
    assert not StoredReply.objects.exists()

    hub.wait(days=3650)
    needed.add(Notice.objects.create(state="sent", created_at=clock.now() - timedelta(days=89)))
    before, last_event = everything_else(), health.connections()[0].last_event
    prune()

    assert everything_else() == before
    assert RevisionLines.objects.get().revision == hub.pull(still_open).current
    assert set(Delivery.objects.values_list("pk", flat=True)) == unread
    assert set(Notice.objects.all()) == needed
    assert not Session.objects.exists()
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM reviewhub_cache")
        assert cursor.fetchall() == [(cache.make_key("stays"),)]

    hub.work()
    prune()
    assert Delivery.objects.get().payload == "{}"
    assert health.connections()[0].last_event == last_event

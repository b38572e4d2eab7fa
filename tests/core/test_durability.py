import pytest
from django.db import connection
from django.db.models.signals import post_save

from reviewhub.models import HumanCheck

pytestmark = pytest.mark.django_db(transaction=True)

# https://www.sqlite.org/pragma.html#pragma_synchronous
FULL = 2


def waits_for_the_disk():
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            return cursor.execute("PRAGMA synchronous").fetchone() == (FULL,)
        return cursor.execute("SHOW synchronous_commit").fetchone() == ("on",)


def test_a_sign_off_waits_for_the_disk_even_after_a_view_that_did_not(hub, reviewer):
    number, waits = hub.ready_pull(), []
    reviewer.get(hub.pull(number).get_absolute_url())

    def note(**_):
        waits.append(waits_for_the_disk())

    post_save.connect(note, sender=HumanCheck)
    try:
        reviewer.check(number)
    finally:
        post_save.disconnect(note, sender=HumanCheck)

    assert hub.pull(number).viewed_at
    assert set(waits) == {True}
    assert waits_for_the_disk() is (connection.vendor != "sqlite")


def test_a_webhook_waits_for_the_disk_before_it_is_acknowledged(hub, forge):
    forge.open_pull()
    waits = []

    def note(execute, sql, *details):
        if "INSERT INTO" in sql and "reviewhub_delivery" in sql:
            waits.append(waits_for_the_disk())
        return execute(sql, *details)

    with connection.execute_wrapper(note):
        hub.deliver()

    assert set(waits) == {True}

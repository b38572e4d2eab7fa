"""Each prints its result, if it has one, as a last line of JSON."""

import json
import sys
import time
from functools import partial

from django.core.management import call_command

from reviewhub.core.actions import enqueue, outbox
from reviewhub.core.queries.repositories import connected
from reviewhub.demo import forge
from reviewhub.models import Connection, PendingJob, Pull
from reviewhub.server import database, static_files
from reviewhub.system.jobs import dispatch


def run(name, *numbers):
    forge.register()
    commands = {each.__name__: each for each in (seed, prepare, serve, worker, score_again)}
    try:
        print(json.dumps(commands[name](*numbers)))
    finally:
        database.disconnect()


def seed(pulls):
    from reviewhub.demo import seeding

    database.migrate()
    seeding.seed(pulls=pulls, say=partial(print, file=sys.stderr, flush=True))
    static_files.collect()


def prepare():
    """Brings kept data up to this version, and tells where its webhooks go."""
    database.migrate()
    connection = Connection.objects.get()
    return {"address": f"/hooks/{connection.pk}/", "secret": connection.webhook_secret}


def serve(port):
    database.migrate()
    call_command("serve", port=port)


def worker():
    call_command("worker")


def score_again():
    """The jobs that saving a policy enqueues, one after another, without their posts."""
    for repository in connected():
        enqueue.reevaluation(repository)
    pending = PendingJob.objects.filter(kind=outbox.Job.REEVALUATE_REPOSITORY)
    # A pull that is passed over keeps this mark.
    open_pulls = Pull.objects.filter(state="open")
    count = open_pulls.update(score=-1)
    began = time.perf_counter()
    while job := pending.first():
        assert not job.last_error, job.last_error
        dispatch.run(job.pk)
    seconds = time.perf_counter() - began
    assert not open_pulls.filter(score=-1).exists(), "Some open pulls were not scored"
    return {"pulls": count, "seconds": seconds}

"""ReviewHub and a fake forge, with every job's posts held against the model."""

from contextlib import suppress

from django.db import connection

from reviewhub.core.domain.forge_facts import GATE_CONTEXT
from reviewhub.models import PendingJob, Pull
from reviewhub.sync.jobs import enqueue_polls
from reviewhub.system.jobs import dispatch
from tests.fuzz.gate_model import Held, status_of

POLL_SECONDS = 30


class Killed(BaseException):
    """No handler in the product catches it, so the job's lease stays taken."""


class World:
    def __init__(self, hub):
        self.hub, self.forge = hub, hub.forge
        self.models = {}
        self.held = {}

    def work(self, most=200):
        for _ in range(most):
            if (job := dispatch.next_id()) is None:
                return
            self._run(job)
        assert most < 200, "The work never ends"

    def work_until_killed(self, statements):
        """To die inside a transaction is to die before it, so only those outside are counted."""
        depth, left = len(connection.savepoint_ids), iter(range(statements))

        def count(execute, sql, *details):
            is_outside = len(connection.savepoint_ids) == depth
            if is_outside and not sql.startswith(("RELEASE", "ROLLBACK")):
                is_last = next(left, None) is None
                if is_last:
                    raise Killed
            return execute(sql, *details)

        def run(job):
            with connection.execute_wrapper(count):
                dispatch.run(job)

        with suppress(Killed):
            while job := dispatch.next_id():
                self._run(job, run)

    def sweep(self):
        self.hub.wait(seconds=POLL_SECONDS)
        enqueue_polls()
        self.work()

    def heal(self):
        self.forge.down = False
        self.forge.fake.server.failures.clear()

    def open_numbers(self):
        return [n for n, pull in self.forge.repository.pulls.items() if pull.state == "open"]

    def note_head(self, number):
        pull = self.forge.repository.pulls[number]
        self.models[number].diffs[pull.head.sha] = pull.head.changes_since(pull.merge_base)

    def expected(self, sha):
        return status_of(sha, self.models, self.held)

    def _run(self, job, run=dispatch.run):
        before = self._posts()
        try:
            run(job)
        finally:
            for post, sha in self._posts().items() - before.items():
                earned = self.expected(sha)
                assert post.state != "success" or earned == "success", f"{post} on {earned}"
            self._note_held()
        assert not PendingJob.objects.filter(last_error__startswith="Unexpected").exists()

    def _posts(self):
        statuses = self.forge.repository.statuses
        return {
            each: sha for sha in statuses for each in statuses[sha] if each.context == GATE_CONTEXT
        }

    def _note_held(self):
        columns = ("number", "head_sha", "revision__is_read", "tier", "is_drawn")
        rows = Pull.objects.filter(state="open").values_list(*columns)
        self.held = {number: Held(*rest) for number, *rest in rows}
        for number, held in self.held.items():
            if held.is_read:
                self.models[number].read_shas.add(held.sha)

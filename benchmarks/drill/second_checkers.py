"""The people who make each second check that they are asked for, in either repository."""

from contextlib import suppress
from itertools import count

from benchmarks.drill import stored
from benchmarks.drill.ledger import Act
from benchmarks.drill.pace import Stopped

CHECKS_PER_BLOCKER = 3


class SecondCheckers:
    def __init__(self, servers, repositories, played):
        self._servers, self._played, self._serial = servers, played, count()
        self._repositories = {each.forge.path: each for each in repositories}

    def run(self, stopping):
        with suppress(Stopped):
            while not stopping.wait(1):
                with suppress(*stored.UNREACHABLE):
                    for path, *check in stored.second_checks(self._servers):
                        self._check(self._repositories[path], *check)

    def _check(self, repository, number, pull_id, revision_id, person):
        address, serial = f"/pulls/{pull_id}/second-check", next(self._serial)
        # Once the events are over, the statuses that are due must stay as they are.
        if serial % CHECKS_PER_BLOCKER == 0 and not self._played.is_set():
            title = f"Sample second finding {serial}."
            found = Act("finding", number, person, revision_id, title, is_blocker=True)
            repository.people.send(found, f"{address}/findings/", title=title, severity="blocker")
            if found.is_acknowledged:
                repository.ledger.count("Acknowledged", "second check's blocker")
        check = Act("second check", number, person, revision_id)
        repository.people.send(check, f"{address}/submit/", account="Tried it by hand")

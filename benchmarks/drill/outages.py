"""When and how the servers and the forge fail."""

import random
import time

from benchmarks.drill.forge_faults import LIMIT_SECONDS

EVENTS_PER_OUTAGE = 100
FORGE_DOWN_SECONDS = 4
LONGEST_WAIT_FOR_A_STATUS = 40
# From this share of the events on, the forge takes no status.
LAST_STRETCH = 0.95
_OF_THE_FORGE = ("forge down", "rate limit", "forge silent")


class Outages:
    def __init__(self, servers, forge, ledger, seed, *, events, kills):
        self._servers, self._forge, self._ledger = servers, forge, ledger
        self._events, self._kills = events, kills
        dice = random.Random(f"{seed} outages")
        kinds = [*_OF_THE_FORGE, *(servers.roles if kills else ())]
        if kills and servers.postgres:
            kinds += ["Redis emptied", "PostgreSQL restarted"]
        # Every kind has its turn before any comes again.
        planned = []
        while len(planned) < events // EVENTS_PER_OUTAGE:
            planned += dice.sample(kinds, len(kinds))
        moments = dice.sample(range(int(events * LAST_STRETCH)), events // EVENTS_PER_OUTAGE)
        self._planned = list(zip(sorted(moments), planned, strict=False))

    def strike_if_due(self):
        self._kill_senders()
        done = self._ledger.total("Events")
        if self._planned and self._planned[0][0] <= done:
            self._strike(self._planned.pop(0)[1])
            self._servers.start_missing()
        self._forge.refuses_statuses = done >= self._events * LAST_STRETCH

    def finish(self):
        """Ends at the worst moment: all is killed while a status is on its way."""
        while self._planned:
            self.strike_if_due()
        if self._kills:
            self._forge.holds_statuses = True
            self._forge.is_holding.wait(LONGEST_WAIT_FOR_A_STATUS)
            if self._servers.postgres:
                # First, so that what the workers take from Redis afterwards dies with them.
                self._strike("Redis emptied")
                time.sleep(3)
            for role in self._servers.roles:
                self._strike(role)
            if self._servers.postgres:
                self._strike("PostgreSQL restarted")
        self._forge.heal()
        self._servers.start_missing()

    def _kill_senders(self):
        """The forge has applied a write, and whoever sent it never hears so."""
        if self._forge.doomed.empty():
            return
        for role in [each for each in self._servers.roles if "worker" in each] or ["web"]:
            self._strike(role)
        while not self._forge.doomed.empty():
            self._forge.doomed.get().set()
        self._servers.start_missing()

    def _strike(self, kind):
        is_role = kind in self._servers.roles
        self._ledger.count("Outages", f"{kind.split()[0]} killed" if is_role else kind)
        if is_role:
            self._servers.kill(kind)
        elif kind == "Redis emptied":
            self._servers.empty_redis()
        elif kind == "PostgreSQL restarted":
            self._servers.postgres.crash()
            self._servers.postgres.start()
        elif kind == "forge down":
            self._forge.down_until = time.time() + FORGE_DOWN_SECONDS
        elif kind == "rate limit":
            self._forge.limited_until = time.time() + LIMIT_SECONDS
        else:
            self._forge.hangs_next_status = True

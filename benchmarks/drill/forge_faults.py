"""A forge that fails, and webhooks that are dropped, repeated and shuffled."""

import json
import random
import threading
import time
from collections import Counter
from contextlib import closing
from queue import SimpleQueue

import httpx

from benchmarks.drill.ledger import Write
from tests.forges.loopback import json_response

# Longer than ReviewHub waits for a reply.
SILENCE_SECONDS = 22
LIMIT_SECONDS = 2
FAILING_SHARE = 0.02
UNANSWERED_SHARE = 0.05
DROPPED_SHARE = 0.1
REPEATED_SHARE = 0.1
LATEST_SECONDS = 2

# A second copy of one of these would wake an agent twice, or file a bug twice.
_ONCE_ONLY = {
    "messages": ("/comments", b"reviewhub:request"),
    "replays' comments": ("/comments", b"reviewhub:still-wrong"),
    "issues": ("/issues", b""),
}
# Too rare to be left to the dice: the first read of each fails.
_RARE_READS = ("/archive/", "CODEOWNERS")
_CUT_OFF, _SILENT = "writes applied, then cut off", "writes applied, then silent"
_KILLED = "writes applied, then their sender killed"

_ERROR = json_response({"message": "Injected failure"}, 500)


class FaultyForge:
    """Stands before the fake's API, and writes down each status that it is sent."""

    def __init__(self, fake, ledgers, seed, *, kills):
        """`ledgers` is by repository. The first takes the counts."""
        self.is_faulty = False
        # An event for each sender that waits to be killed, to be set when it has been.
        self.doomed = SimpleQueue()
        self._kills, self._lock, self._written = kills, fake.state.lock, Counter()
        self._ledgers, self._unread = ledgers, set(_RARE_READS)
        self.down_until = self.limited_until = self.last_call_at = 0.0
        self.refuses_statuses = False
        self.hangs_next_status = False
        # While this is set, statuses get no reply and are not applied.
        self.holds_statuses = False
        self.is_holding = threading.Event()
        self._healed = threading.Event()
        self._ledger, self._dice = next(iter(ledgers.values())), random.Random(f"{seed} forge")
        self._apply, fake.server.answer = fake.server.answer, self._answer

    def heal(self):
        self.is_faulty = False
        self._healed.set()

    def _answer(self, request):
        self.last_call_at = arrived_at = time.time()
        self._ledger.count("Forge", "calls")
        is_status = request.method == "POST" and "/statuses/" in request.path
        with self._lock:
            fault = self._fault(request, is_status) if self.is_faulty else None
            fault = fault or self._aimed_fault(request)
            is_applied = fault in (None, _CUT_OFF, _SILENT, _KILLED)
            reply = self._apply(request) if is_applied else _ERROR
        if is_status:
            sha, state = request.path.rpartition("/")[2], json.loads(request.body)["state"]
            ledger = self._ledgers["/".join(request.path.split("/")[4:6])]
            ledger.writes.append(Write(arrived_at, sha, state, is_applied))
        if fault is None:
            return reply
        self._ledger.count("Forge", fault)
        if fault == "rate limits":
            return json_response({"message": "Slow down"}, 429, {"Retry-After": str(LIMIT_SECONDS)})
        if fault == "writes held":
            self.is_holding.set()
        if fault == _KILLED:
            self.doomed.put(killed := threading.Event())
            killed.wait(SILENCE_SECONDS)
        if fault in ("writes held", _SILENT):
            self._healed.wait(SILENCE_SECONDS)
        return None if is_applied else reply

    def _fault(self, request, is_status):
        now, roll = time.time(), self._dice.random()
        if is_status and self.holds_statuses:
            return "writes held"
        if now < self.limited_until:
            return "rate limits"
        if now < self.down_until or roll < FAILING_SHARE or (is_status and self.refuses_statuses):
            return "500s"
        if is_status and self.hangs_next_status:
            self.hangs_next_status = False
            return _SILENT
        if request.method != "GET" and roll > 1 - UNANSWERED_SHARE:
            return _CUT_OFF
        return None

    def _aimed_fault(self, request):
        if rare := {part for part in self._unread if part in request.path}:
            self._unread -= rare
            return "500s"
        if not (self.is_faulty and request.method == "POST"):
            return None
        for kind, (ending, marker) in _ONCE_ONLY.items():
            if request.path.endswith(ending) and marker in request.body:
                self._written[kind] += 1
                if self._written[kind] == 2 and self._kills:
                    return _KILLED
                return _CUT_OFF if self._written[kind] % 2 else None
        return None


class Courier:
    """Like a forge, it does not send again what found nobody listening."""

    def __init__(self, forge, ledger, seed, *, url, secret):
        self._forge, self._ledger, self._url, self._secret = forge, ledger, url, secret
        self._dice = random.Random(f"{seed} webhooks")

    def run(self, stopping):
        waiting = []
        with closing(httpx.Client(trust_env=False, timeout=30)) as client:
            while not stopping.wait(0.05):
                for webhook in self._forge.take_webhooks(self._secret):
                    waiting += [(at, webhook) for at in self._times_to_send()]
                waiting.sort(key=lambda each: each[0])
                while waiting and waiting[0][0] <= time.time() and not stopping.is_set():
                    self._send(client, *waiting.pop(0)[1])

    def _times_to_send(self):
        self._ledger.count("Webhooks", "made")
        roll = self._dice.random()
        copies = 0 if roll < DROPPED_SHARE else 2 if roll > 1 - REPEATED_SHARE else 1
        if copies != 1:
            self._ledger.count("Webhooks", "repeated" if copies else "dropped")
        return [time.time() + self._dice.uniform(0, LATEST_SECONDS) for _ in range(copies)]

    def _send(self, client, headers, body):
        try:
            is_taken = client.post(self._url, headers=headers, content=body).status_code == 202
        except httpx.TransportError:
            is_taken = False
        if is_taken:
            self._ledger.acknowledged_webhooks.add(headers["X-Gitea-Delivery"])
        else:
            self._ledger.count("Webhooks", "sent during an outage")

"""Rate limits, counted in this process's memory to avoid a query."""

import math
import threading
from collections import OrderedDict
from collections.abc import Hashable

from reviewhub.config import clock

MAX_CALLERS = 10_000


class RateLimit:
    """A token bucket for each caller: a minute's allowance may be spent at once."""

    def __init__(self, per_minute: int, what: str) -> None:
        self.per_minute, self.what = per_minute, what
        self._buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def spend(self, caller: Hashable) -> None:
        """Raises `RateLimitExceeded`, without taking a token, if the bucket is empty."""
        with self._lock:
            now = clock.now().timestamp()
            self._buckets[caller] = (self._left_or_refuse(caller, now) - 1, now)
            self._buckets.move_to_end(caller)
            if len(self._buckets) > MAX_CALLERS:
                self._buckets.popitem(last=False)

    def check(self, caller: Hashable) -> None:
        self._left_or_refuse(caller, clock.now().timestamp())

    def forget(self) -> None:
        self._buckets.clear()

    def _left_or_refuse(self, caller: Hashable, now: float) -> float:
        left, then = self._buckets.get(caller, (self.per_minute, now))
        left = min(left + max(now - then, 0) * self.per_minute / 60, self.per_minute)
        if left < 1:
            raise RateLimitExceeded(self, math.ceil((1 - left) * 60 / self.per_minute))
        return left


class RateLimitExceeded(Exception):
    def __init__(self, rate: RateLimit, wait_seconds: int) -> None:
        super().__init__(
            f"The limit is {rate.per_minute:,} {rate.what} a minute. Try again in {wait_seconds} s."
        )
        self.headers = {"Retry-After": str(wait_seconds)}


API_CALLS = RateLimit(3000, "calls with one token")
FORMS = RateLimit(1200, "forms")
UPLOADS = RateLimit(60, "uploads")
PROBE_KEYS = RateLimit(120, "visits from one address")
PROBE_REPORTS = RateLimit(120, "reports on one visit")
BAD_WEBHOOKS = RateLimit(60, "wrongly signed webhooks")
TRY_CALLS = RateLimit(600, "calls of `reviewhub try` from one address")
ALL = (API_CALLS, FORMS, UPLOADS, PROBE_KEYS, PROBE_REPORTS, BAD_WEBHOOKS, TRY_CALLS)

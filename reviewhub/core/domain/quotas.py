"""Sharing a forge's hourly allowance of requests."""

from dataclasses import dataclass
from datetime import datetime

# Below this share, nothing is read merely because its turn has come.
ROTATION_SHARE = 0.2
KEPT_FOR_POSTING = 20


@dataclass(frozen=True, slots=True)
class Quota:
    limit: int
    remaining: int
    resets_at: datetime

    def is_low(self, now: datetime) -> bool:
        return now < self.resets_at and self.remaining < self.limit * ROTATION_SHARE

    def is_half_spent(self, now: datetime) -> bool:
        return now < self.resets_at and self.remaining < self.limit / 2

    def wait_seconds(self, now: datetime, *, keep_reserve: bool) -> float:
        """Zero if a request may be sent now."""
        reserve = min(KEPT_FOR_POSTING, self.limit // 10) if keep_reserve else 0
        if self.remaining > reserve:
            return 0
        return max((self.resets_at - now).total_seconds(), 0)

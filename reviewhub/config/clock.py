"""The one source of the time, so that sample history can go through the real actions."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

# Two machines' clocks may differ by this much without either being wrong.
SKEW = timedelta(minutes=1)

_fixed: ContextVar[datetime | None] = ContextVar("fixed_time", default=None)


def now() -> datetime:
    return _fixed.get() or datetime.now(UTC)


def age(moment: datetime) -> timedelta:
    """Elapsed time, for rate limiting. Handles a clock that was set back since that moment."""
    return abs(now() - moment)


@contextmanager
def fixed_at(moment: datetime) -> Iterator[None]:
    token = _fixed.set(moment)
    try:
        yield
    finally:
        _fixed.reset(token)

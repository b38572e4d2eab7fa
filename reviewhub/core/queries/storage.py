"""Checking that storage is writable. A full disk still serves reads."""

import os
from tempfile import TemporaryFile

from django.conf import settings
from django.core.cache import cache
from django.db import connection

FULL = "Nothing can be stored: a disk is full or read-only."
# More than most transactions write.
PROBE_BYTES = 256 * 1024


class StorageFull(Exception):
    pass


def is_full() -> bool:
    return not (takes_a_file() and (connection.vendor == "sqlite" or _takes_a_row()))


def takes_a_file() -> bool:
    """Also used for SQLite, where a test write would wait for the write lock."""
    try:
        with TemporaryFile(dir=settings.DATA_DIR) as probe:
            probe.write(os.urandom(PROBE_BYTES))
    except OSError:
        return False
    return True


def _takes_a_row() -> bool:
    # A key for each call, since the cache also treats a lost race as a failed write.
    key = f"storage:{os.urandom(8).hex()}"
    cache.set(key, True)
    return bool(cache.get(key)) and cache.delete(key)

"""The cache that the sign-in throttle counts in."""

from typing import Any

from django.core.cache.backends.db import DatabaseCache

from reviewhub.core.queries import storage


class StrictDatabaseCache(DatabaseCache):
    def add(self, *args: Any, **options: Any) -> bool:
        """Django reports a failed write as an existing key, and allauth then throttles."""
        is_added = super().add(*args, **options)
        if not is_added and storage.is_full():
            raise storage.StorageFull(storage.FULL)
        return is_added

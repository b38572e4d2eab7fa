"""Ended environments whose images stay, since their pull is open and may be built again."""

import time
from collections.abc import Collection, Iterator

from reviewhub.recipes.domain.protocol import MAX_CACHED
from reviewhub.runner.environment import ContainedEnvironment

KEEP_SECONDS = 24 * 3600


class BuildCache:
    def __init__(self) -> None:
        self._ended_at: dict[ContainedEnvironment, float] = {}

    def __iter__(self) -> Iterator[ContainedEnvironment]:
        return iter(self._ended_at)

    @property
    def pull_ids(self) -> list[int]:
        return [each.job.pull_id for each in self if each.job.pull_id]

    def add(self, ended: ContainedEnvironment) -> None:
        if ended.job.pull_id and ended.images.tags:
            self._ended_at[ended] = time.monotonic()
        if len(self._ended_at) > MAX_CACHED:
            del self._ended_at[next(iter(self))]

    def keep_only(self, pull_ids: Collection[int]) -> None:
        self._ended_at = {
            each: ended_at
            for each, ended_at in self._ended_at.items()
            if each.job.pull_id in pull_ids and time.monotonic() - ended_at < KEEP_SECONDS
        }

    def supersede(self, ready: ContainedEnvironment) -> None:
        self.keep_only([each for each in self.pull_ids if each != ready.job.pull_id])

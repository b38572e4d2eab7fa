"""Merge queues that make commits of their own, as GitHub's does."""

import re
from typing import Protocol, runtime_checkable

from pydantic import BaseModel, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, ForgeUnavailable, RateLimited
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.forge_facts import RepositoryRef
from reviewhub.gate.domain.gate import QueueEntry

_PREFIX = "heads/gh-readonly-queue"
_ENTRY = re.compile(rf"refs/{_PREFIX}/.+/pr-(\d{{1,9}})-([0-9a-f]{{40,64}})")


@runtime_checkable
class HasMergeQueue(Protocol):
    def queue_entries(self, repository: RepositoryRef) -> list[QueueEntry]: ...


class _Target(BaseModel):
    sha: str


class _Reference(BaseModel):
    ref: str
    object: _Target


_REFERENCES = TypeAdapter(list[_Reference])


def github_queue_entries(client: ForgeClient, repository_route: str) -> list[QueueEntry]:
    """From the queue's branches, since its events list no pulls and reach Apps only."""
    try:
        pages = client.pages(f"{repository_route}/git/matching-refs/{_PREFIX}")
        references = [each for page in pages for each in page.read(_REFERENCES)]
    except (ForgeUnavailable, RateLimited):
        raise
    except ForgeError:
        # The repository is empty, or the token may not read its branches.
        return []
    return [
        QueueEntry(int(name[1]), each.object.sha, name[2])
        for each in references
        if (name := _ENTRY.fullmatch(each.ref))
    ]

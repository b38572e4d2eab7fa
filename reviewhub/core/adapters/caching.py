"""Replies kept between jobs, so that asking again can be answered with "not modified"."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class KeptReply:
    body: bytes
    etag: str = ""
    next_link: str = ""


class ReplyCache(Protocol):
    """Belongs to one set of credentials. It may forget anything at any time."""

    def get(self, key: str) -> KeptReply | None: ...

    def put(self, key: str, reply: KeptReply) -> None: ...


class NoCache:
    def get(self, key: str) -> KeptReply | None:
        return None

    def put(self, key: str, reply: KeptReply) -> None:
        pass


NO_CACHE = NoCache()

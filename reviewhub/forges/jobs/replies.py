"""The adapters' reply cache, in the database so that every process shares it."""

import hmac
import zlib

from reviewhub.core.adapters.caching import KeptReply
from reviewhub.forges.actions import replies
from reviewhub.models import Connection, StoredReply


class StoredReplies:
    def __init__(self, connection: Connection, *, identity: str) -> None:
        """Nothing kept under one `identity` is found under another."""
        self._connection = connection
        self._identity = identity.encode()
        self.has_grown = False

    def get(self, key: str) -> KeptReply | None:
        row = self._connection.replies.filter(key=self._hashed(key)).first()
        if row is None:
            return None
        replies.note_use(reply=row)
        return KeptReply(zlib.decompress(row.compressed_body), row.etag, row.next_link)

    def put(self, key: str, reply: KeptReply) -> None:
        row = StoredReply(
            connection=self._connection,
            key=self._hashed(key),
            etag=reply.etag,
            next_link=reply.next_link,
            compressed_body=zlib.compress(reply.body),
        )
        replies.keep_reply(reply=row)
        self.has_grown = True

    def _hashed(self, key: str) -> str:
        return hmac.new(self._identity, key.encode(), "sha256").hexdigest()

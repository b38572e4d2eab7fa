"""An admin asking for a connection to be read again."""

from django.db import transaction

from reviewhub.core.actions import audit, enqueue
from reviewhub.models import Connection, User


@transaction.atomic
def read_again(*, connection: Connection, actor: User) -> None:
    for repository in connection.repositories.filter(removed_at=None):
        enqueue.everything(repository=repository)
    audit.record("connection.read_again", f"had {connection.host} read again", actor=actor)

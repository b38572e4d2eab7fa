"""Carrying sealed credentials from one installation's secret key to another's."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.db.models import Model

from reviewhub.models.fields import sealing_key
from reviewhub.server.backups import rows

_SEALED = "sealed_"


def key_digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def are_stored(models: Iterable[type[Model]]) -> bool:
    return any(
        model._base_manager.exclude(**{column: ""}).exists()
        for model in models
        for column in rows.columns(model)
        if column.startswith(_SEALED)
    )


def resealed(table: Iterable[list[Any]], columns: list[str], *, key: str) -> Iterator[list[Any]]:
    """From `key` to this installation's."""
    ciphers = MultiFernet([Fernet(sealing_key()), Fernet(key)])
    places = [place for place, column in enumerate(columns) if column.startswith(_SEALED)]
    for row in table:
        for place in places:
            # An empty value, or one that its own installation could not read either.
            with suppress(InvalidToken):
                row[place] = ciphers.rotate(row[place]).decode()
        yield row

"""Re-encrypting stored credentials from one installation's secret key to another's."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.db.models import Model

from reviewhub.models.fields import encryption_key

# The columns of `Encrypted` values.
_ENCRYPTED_PREFIX = "sealed_"
# allauth keeps an authenticator's secret, and the seed of recovery codes, inside a JSON column.
_SECOND_FACTORS = "mfa_authenticator"
_SECOND_FACTOR_SECRETS = {"secret", "seed"}


def key_digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def are_stored(models: Mapping[str, type[Model]]) -> bool:
    if _SECOND_FACTORS in models and models[_SECOND_FACTORS]._base_manager.exists():
        return True
    return any(
        model._base_manager.exclude(**{field.name: ""}).exists()
        for model in models.values()
        for field in model._meta.local_concrete_fields
        if str(field.column).startswith(_ENCRYPTED_PREFIX)
    )


def reencrypted(
    name: str, table: Iterable[list[Any]], columns: list[str], *, key: str
) -> Iterator[list[Any]]:
    """From `key` to this installation's."""
    ciphers = MultiFernet([Fernet(encryption_key()), Fernet(key)])

    def rotated(text: str) -> str:
        try:
            return ciphers.rotate(text).decode()
        except InvalidToken:
            # An empty value, or one that its own installation could not read either.
            return text

    places = [place for place, column in enumerate(columns) if column.startswith(_ENCRYPTED_PREFIX)]
    for row in table:
        for place in places:
            row[place] = rotated(row[place])
        if name == _SECOND_FACTORS:
            data = json.loads(row[columns.index("data")])
            data |= {each: rotated(data[each]) for each in _SECOND_FACTOR_SECRETS & data.keys()}
            row[columns.index("data")] = json.dumps(data)
        yield row

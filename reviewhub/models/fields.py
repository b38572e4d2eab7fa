import base64
import hashlib
from enum import StrEnum
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from reviewhub.config import redaction


class UnreadableSecret(Exception):
    def __init__(self) -> None:
        super().__init__(
            "The stored credentials were encrypted under another secret key. "
            "Restore REVIEWHUB_SECRET_KEY, or connect the repository again."
        )


def choices(values: type[StrEnum]) -> list[tuple[str, str]]:
    return [(value.value, value.value.replace("_", " ").capitalize()) for value in values]


class Encrypted:
    """A descriptor that encrypts a value into a text field, and decrypts it on access.

    It is not a field itself, so a row still loads after the key has changed, and no query or dump
    ever holds the plain text.
    """

    def __init__(self, field_name: str) -> None:
        self.field_name = field_name

    def __get__(self, row: Any, owner: type | None = None) -> str:
        encrypted = getattr(row, self.field_name, "")
        try:
            return redaction.remember(_cipher().decrypt(encrypted).decode()) if encrypted else ""
        except InvalidToken:
            raise UnreadableSecret from None

    def __set__(self, row: Any, text: str) -> None:
        redaction.remember(text)
        setattr(row, self.field_name, _cipher().encrypt(text.encode()).decode() if text else "")


def encryption_key() -> str:
    key = hashlib.sha256(f"credentials:{settings.SECRET_KEY}".encode()).digest()
    return base64.urlsafe_b64encode(key).decode()


def _cipher() -> Fernet:
    return Fernet(encryption_key())

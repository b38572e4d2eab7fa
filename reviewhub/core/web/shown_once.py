"""Carrying a new secret across a redirect, so that reloading its page makes no second one."""

from cryptography.fernet import Fernet, InvalidToken
from django.http import HttpRequest

from reviewhub.models.fields import sealing_key

LIFETIME_SECONDS = 300


def keep(request: HttpRequest, name: str, secret: str) -> None:
    """Encrypted, since sessions are in the database."""
    request.session[f"shown_once:{name}"] = Fernet(sealing_key()).encrypt(secret.encode()).decode()


def take(request: HttpRequest, name: str) -> str:
    """Empty if there is none, or it has been shown."""
    kept = request.session.pop(f"shown_once:{name}", "") if request.method == "GET" else ""
    try:
        return Fernet(sealing_key()).decrypt(kept, ttl=LIFETIME_SECONDS).decode()
    except InvalidToken:
        return ""

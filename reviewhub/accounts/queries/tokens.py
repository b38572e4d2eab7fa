"""Finding an API token by its secret."""

import hashlib

from reviewhub.models import ApiToken


def digest_of(secret: str) -> str:
    # A fast hash will do, since the secret is 256 random bits.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def with_secret(secret: str) -> ApiToken | None:
    return ApiToken.objects.filter(digest=digest_of(secret), revoked_at=None).first()

"""Who is calling. A session cookie never counts here."""

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from reviewhub.accounts.queries import tokens
from reviewhub.config import rates
from reviewhub.core.queries import access
from reviewhub.models import ApiToken


class TokenRequest(HttpRequest):
    auth: ApiToken


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        found = tokens.with_secret(token.strip())
        if found:
            rates.API_CALLS.spend(found.digest)
        return found


class ApiBearerToken(BearerToken):
    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        found = super().authenticate(request, token)
        if found and not access.may_call_api(found):
            raise HttpError(403, "A `metrics` token reads /metrics, and nothing else.")
        return found

"""API authentication and pagination. Session cookies are never accepted."""

from typing import Annotated, Any, TypeVar

from django.conf import settings
from django.core.paginator import EmptyPage, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja import Schema
from ninja.errors import HttpError
from ninja.security import HttpBearer
from pydantic import Field, ValidationInfo, field_validator

from reviewhub.accounts.queries import sign_in
from reviewhub.config import rates
from reviewhub.core.queries import access, repositories
from reviewhub.models import ApiToken, Repository

Row = TypeVar("Row", bound=Model)
# What an integer column holds on PostgreSQL.
Number = Annotated[int, Field(ge=1, le=2**31 - 1)]


class TokenRequest(HttpRequest):
    auth: ApiToken


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        found = sign_in.with_secret(token.strip())
        if found:
            rates.API_CALLS.spend(found.digest)
        return found


class ApiBearerToken(BearerToken):
    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        found = super().authenticate(request, token)
        if found and access.may_run_jobs(found):
            raise HttpError(403, "A `runner` token reaches its own jobs, and nothing else.")
        if found and not access.may_call_api(found):
            raise HttpError(403, "A `metrics` token reads /metrics, and nothing else.")
        return found


class Listing(Schema):
    repository: str | None = Field(default=None, description="[HOST/]PATH")
    number: Number | None = Field(default=None, description="A pull's number on its forge")
    page: Number = 1
    per_page: int = Field(default=100, ge=1, le=500)

    @field_validator("*", mode="before")
    @classmethod
    def _empty_is_absent(cls, value: Any, info: ValidationInfo) -> Any:
        return cls.model_fields[info.field_name or ""].default if value == "" else value


def visible_repository(token: ApiToken, name: str) -> Repository:
    """One that is hidden from the token is reported just like one that does not exist."""
    return repositories.named(name, access.repositories(token))


def page_of(
    rows: QuerySet[Row], listing: Listing, request: TokenRequest
) -> tuple[list[Row], str | None]:
    """The page's rows, and the next page's URL."""
    try:
        page = Paginator(rows, listing.per_page).page(listing.page)
    except EmptyPage:
        return [], None
    if not page.has_next():
        return list(page), None
    query = request.GET.copy()
    query["page"] = str(listing.page + 1)
    return list(page), f"{settings.BASE_URL}{request.path}?{query.urlencode()}"

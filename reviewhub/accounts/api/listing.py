"""What the lists share: choosing a repository and a pull, and paging."""

from typing import Annotated, Any, TypeVar

from django.conf import settings
from django.core.paginator import EmptyPage, Paginator
from django.db.models import Model, QuerySet
from ninja import Schema
from pydantic import Field, ValidationInfo, field_validator

from reviewhub.accounts.api.auth import TokenRequest
from reviewhub.core.queries import access, repositories
from reviewhub.models import ApiToken, Repository

Row = TypeVar("Row", bound=Model)
# What an integer column holds on PostgreSQL.
Number = Annotated[int, Field(ge=1, le=2**31 - 1)]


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

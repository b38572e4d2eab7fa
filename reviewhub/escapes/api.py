"""Bugs found after the merge."""

from datetime import date
from typing import Annotated, Any, Self

from ninja import Query, Router, Schema, Status
from ninja.errors import AuthorizationError
from pydantic import BaseModel, ConfigDict, Field, field_validator

from reviewhub.accounts.api import Listing, TokenRequest, page_of, visible_repository
from reviewhub.core.api import FAILURES, Failure
from reviewhub.core.queries import access
from reviewhub.escapes.actions.escapes import record
from reviewhub.escapes.domain.escapes import EscapeSource, EscapeState
from reviewhub.escapes.queries import escapes
from reviewhub.models import Escape
from reviewhub.reviews.domain.findings import Severity

router = Router(tags=["escapes"])


class NewEscape(BaseModel):
    # A misspelt `found_on` would otherwise be taken for today.
    model_config = ConfigDict(extra="forbid")

    pull: Annotated[str, Field(description="Its URL, or [HOST/]PATH#N", examples=["acme/shop#12"])]
    title: str
    found_on: date | None = Field(default=None, description="Today, in the site's time zone")
    severity: Severity = Severity.BUG
    link: str | None = Field(default=None, description="The ticket or incident")

    @field_validator("found_on", mode="before")
    @classmethod
    def _is_a_day(cls, value: Any) -> Any:
        """Pydantic would read a number as seconds since 1970."""
        return None if value is None else date.fromisoformat(str(value))


class EscapeListing(Listing):
    state: EscapeState = EscapeState.CONFIRMED


class EscapeItem(Schema):
    id: int
    page_url: str
    repository: str
    number: int
    title: str
    found_on: date
    severity: Severity
    link: str | None
    state: EscapeState
    source: EscapeSource
    named_by: int | None = Field(description="The number of the revert or fix that suggested it")
    tier: str = Field(description="The pull's, when it merged")
    outcome: str = Field(description="How the pull was reviewed")

    @classmethod
    def of(cls, escape: Escape) -> Self:
        return cls(
            id=escape.pk,
            page_url=escape.page_url,
            repository=escape.pull.repository.path,
            number=escape.pull.number,
            title=escape.title,
            found_on=escape.found_on,
            severity=Severity(escape.severity),
            link=escape.link or None,
            state=EscapeState(escape.state),
            source=EscapeSource(escape.source),
            named_by=escape.named_by.number if escape.named_by else None,
            tier=escape.pull.tier,
            outcome=escape.pull.outcome,
        )


class EscapePage(Schema):
    items: list[EscapeItem]
    next: str | None


@router.get("/escapes", response={200: EscapePage, FAILURES: Failure})
def list_escapes(request: TokenRequest, listing: Query[EscapeListing]) -> EscapePage:
    """In the order recorded. Only confirmed ones count."""
    found = escapes.visible(request.auth).filter(state=listing.state)
    if listing.repository:
        found = found.filter(pull__repository=visible_repository(request.auth, listing.repository))
    if listing.number:
        found = found.filter(pull__number=listing.number)
    page, next_url = page_of(found.order_by("pk"), listing, request)
    return EscapePage(items=[*map(EscapeItem.of, page)], next=next_url)


@router.post("/escapes", response={200: EscapeItem, 201: EscapeItem, FAILURES: Failure})
def record_escape(request: TokenRequest, body: NewEscape) -> Status[EscapeItem]:
    """Answers 200, and adds nothing, if the pull already has an escape of this title."""
    if not access.may_write_as_ci(request.auth):
        raise AuthorizationError(message="Recording an escape needs a token of scope ci.")
    escape, is_new = record(
        pull=escapes.pull_named(request.auth, body.pull),
        title=body.title,
        found_on=body.found_on or escapes.today(),
        severity=body.severity,
        link=body.link or "",
        source=EscapeSource.API,
        actor=None,
        token_name=request.auth.name,
    )
    return Status(201 if is_new else 200, EscapeItem.of(escape))

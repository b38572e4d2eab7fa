"""The API with which CI announces a pull's environment."""

from typing import Annotated, Any

from ninja import Router, Schema
from ninja.errors import AuthorizationError
from pydantic import BaseModel, ConfigDict, Field, field_validator

from reviewhub.accounts.api import Number, TokenRequest, visible_repository
from reviewhub.core.actions.errors import Refused
from reviewhub.core.api import FAILURES, Failure
from reviewhub.core.queries import access
from reviewhub.environments.actions.environments import announce_environment
from reviewhub.environments.domain.environments import EnvironmentSource, EnvironmentState
from reviewhub.models import Environment

router = Router(tags=["environments"])


class Announcement(BaseModel):
    # A misspelt `sha` would otherwise pass any build off as the current one.
    model_config = ConfigDict(extra="forbid")

    repository: Annotated[str, Field(description="[HOST/]PATH", examples=["acme/shop"])]
    number: Number
    name: str = "preview"
    url: str | None = Field(default=None, description="Left out, the known address is kept")
    sha: str | None = Field(default=None, description="The commit that it runs")
    state: EnvironmentState = EnvironmentState.READY

    @field_validator("number", mode="before")
    @classmethod
    def _is_no_boolean(cls, value: Any) -> Any:
        return str(value) if isinstance(value, bool) else value


class EnvironmentItem(Schema):
    name: str
    url: str | None
    state: EnvironmentState
    sha: str | None

    @classmethod
    def of(cls, environment: Environment) -> "EnvironmentItem":
        return cls(
            name=environment.name,
            url=environment.url or None,
            state=EnvironmentState(environment.state),
            sha=environment.sha or None,
        )


@router.put("/environments", response={200: EnvironmentItem, FAILURES: Failure})
def set_environment(request: TokenRequest, body: Announcement) -> EnvironmentItem:
    """Adds or replaces a pull's environment of this name, even before the pull has been read."""
    if not access.may_write_as_ci(request.auth):
        raise AuthorizationError(message="Setting an environment needs a token of scope ci.")
    repository = visible_repository(request.auth, body.repository)
    if repository.removed_at:
        raise Refused(f"{repository.full_name} is no longer connected.")
    environment = announce_environment(
        repository=repository,
        number=body.number,
        name=body.name,
        url=body.url or "",
        state=body.state,
        source=EnvironmentSource.CI,
        sha=body.sha or "",
    )
    return EnvironmentItem.of(environment)

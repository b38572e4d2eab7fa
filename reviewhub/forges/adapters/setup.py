"""The interface for setting a repository up on a forge, and the parts that forges share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound, RateLimited
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.forge_facts import RepositoryFacts
from reviewhub.forges.domain import CheckResult, Permission, PermissionCheck

NO_COMMIT = "0" * 40


@dataclass(frozen=True, slots=True)
class Guide:
    """What to tell an admin. Pages are paths under the forge's address, or the repository's."""

    title: str
    permissions: tuple[Permission, ...]
    token_page: str
    token_advice: str
    admin_permission: str
    protection_page: str
    protection_steps: tuple[str, ...]
    protection_effect: str
    webhook_page: str
    webhook_steps: tuple[str, ...]
    # For a forge where the gate depends on a setting that is easy to miss.
    unrequired_warning: str = ""


class ForgeSetup(Protocol):
    """Every method raises only subclasses of ForgeError."""

    def close(self) -> None: ...

    def try_reading(self, repository: RepositoryFacts) -> list[PermissionCheck]: ...

    def try_posting(self, repository: RepositoryFacts) -> PermissionCheck:
        """Tests the permission without creating a status."""

    def try_commenting(self, repository: RepositoryFacts) -> PermissionCheck:
        """Tests the permission without creating a comment."""

    def is_gate_required(self, repository: RepositoryFacts) -> bool:
        """On the default branch."""

    def require_gate(self, repository: RepositoryFacts) -> None:
        """Adds to whatever protects the default branch, and takes nothing away."""

    def has_webhook(self, repository: RepositoryFacts, url: str) -> bool: ...

    def add_webhook(self, repository: RepositoryFacts, url: str, secret: str) -> None:
        """Takes the place of any with the same address."""


class _HookConfig(BaseModel):
    url: str = ""


class Webhook(BaseModel):
    id: int
    active: bool
    config: _HookConfig


class _Pull(BaseModel):
    number: int = Field(validation_alias=AliasChoices("number", "iid"))


_HOOKS = TypeAdapter(list[Webhook])
_PULLS = TypeAdapter(list[_Pull])


def hooks_to(client: ForgeClient, repository: RepositoryFacts, url: str) -> list[Webhook]:
    pages = client.pages(f"/repos/{repository.path}/hooks")
    return [hook for page in pages for hook in page.read(_HOOKS) if hook.config.url == url]


def attempt(
    permission: Permission, call: Callable[[], object], *, if_missing: str = ""
) -> PermissionCheck:
    """`if_missing` explains a 404 that need not be the token's fault."""
    try:
        call()
    except RateLimited:
        raise
    except (ForgeRefused, NotFound) as error:
        if if_missing and isinstance(error, NotFound):
            return PermissionCheck(permission, CheckResult.UNKNOWN, if_missing)
        return PermissionCheck(permission, CheckResult.NO, f"Give the token {permission.name}.")
    except ForgeError as error:
        return PermissionCheck(permission, CheckResult.UNKNOWN, str(error))
    return PermissionCheck(permission, CheckResult.YES)


def attempt_status(
    client: ForgeClient, repository: RepositoryFacts, needed: Permission
) -> PermissionCheck:
    """Forges check the permission before the body, so a malformed status tests the one alone."""
    if not repository.can_post:
        advice = "Give the token's account write access; the repository must not be archived."
        return PermissionCheck(needed, CheckResult.NO, advice)
    route = f"/repos/{repository.path}/statuses/{NO_COMMIT}"
    return attempt(needed, lambda: _post_malformed(client, route, {"state": 0}))


def some_pull(client: ForgeClient, route: str) -> int | None:
    """The number of any pull in the list at `route`."""
    listed = client.get(route, {"state": "all", "per_page": 1, "limit": 1}).read(_PULLS)
    return listed[0].number if listed else None


def attempt_comment(
    client: ForgeClient,
    repository: RepositoryFacts,
    needed: Permission,
    *,
    without_pull: int | None,
) -> PermissionCheck:
    """No forge takes a comment without a body. `without_pull` is tried if there is no pull."""
    route = f"/repos/{repository.path}"

    def comment() -> None:
        number = some_pull(client, f"{route}/pulls") or without_pull
        if number is None:
            raise NotFound("There is no pull.")
        _post_malformed(client, f"{route}/issues/{number}/comments", {})

    return attempt(needed, comment, if_missing="The repository has no pull to try it on.")


def _post_malformed(client: ForgeClient, route: str, document: dict[str, int]) -> None:
    try:
        client.post(route, document)
    except ForgeError as error:
        if "(HTTP 422)" not in str(error):
            raise

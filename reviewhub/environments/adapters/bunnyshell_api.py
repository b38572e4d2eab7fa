from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, Field, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound
from reviewhub.core.adapters.http import MAX_PAGES, ForgeClient
from reviewhub.core.domain.text import Text
from reviewhub.environments.domain.bunnyshell import (
    Component,
    RemoteEnvironment,
    is_same_repository,
)

Item = TypeVar("Item")
_Id = Annotated[Text, Field(min_length=1, max_length=100)]


class _Environment(BaseModel):
    id: _Id
    type: Text
    operation_status: Text = Field(alias="operationStatus")
    cluster_status: Text = Field("", alias="clusterStatus")


class _Endpoints(BaseModel):
    name: Text = ""
    endpoints: list[Text] | None = None


class _GitInfo(BaseModel):
    repository: Text = ""
    branch: Text = Field("", alias="refName")
    deployed_sha: Text = Field("", alias="deployedSha")


class _WorkflowEvent(BaseModel):
    id: _Id
    status: Text = ""


class _Page(BaseModel, Generic[Item]):
    # Required, or any JSON object would pass for a list that has become empty.
    total: int = Field(alias="totalItems")
    links: dict[str, Any] = Field({}, alias="_links")
    embedded: dict[str, list[Item]] | None = Field(None, alias="_embedded")


_ENVIRONMENTS = TypeAdapter(_Page[_Environment])
_ENDPOINTS = TypeAdapter(_Page[_Endpoints])
_GIT_INFO = TypeAdapter(_Page[_GitInfo])
_EVENT = TypeAdapter(_WorkflowEvent)


class Bunnyshell:
    def __init__(self, client: ForgeClient) -> None:
        self._client = client

    def check_token(self) -> None:
        self._client.get("/v1/environments", {"type": "ephemeral"}).read(_ENVIRONMENTS)

    def environments(self, *, repository_url: str, branch: str) -> list[RemoteEnvironment]:
        """The ephemeral ones with a component built from this branch of this repository."""
        # The repository is compared here: Bunnyshell's filter needs the spelling that it stored.
        filters = {"type": "ephemeral", "componentGitBranch": branch}
        listed = {each.id: each for each in self._all("/v1/environments", filters, _ENVIRONMENTS)}
        found = (self._describe(each, repository_url, branch) for each in listed.values())
        return [each for each in found if each]

    def start(self, environment_id: str) -> str:
        """Returns the id of the event that follows the start."""
        path = f"/v1/environments/{quote(environment_id, safe='')}/start"
        whole = {"isPartial": False, "components": [], "withDependencies": False}
        return self._client.post(path, whole).read(_EVENT).id

    def has_ended(self, event_id: str) -> bool:
        try:
            event = self._client.get(f"/v1/events/{quote(event_id, safe='')}").read(_EVENT)
        except NotFound:
            return True
        return event.status in ("success", "fail")

    def _describe(
        self, environment: _Environment, repository_url: str, branch: str
    ) -> RemoteEnvironment | None:
        if environment.type != "ephemeral":
            return None
        within = {"environment": environment.id}
        deployed_shas = tuple(
            each.deployed_sha
            for each in self._all("/v1/components/gitinfo", within, _GIT_INFO)
            if each.branch == branch and is_same_repository(each.repository, repository_url)
        )
        if not deployed_shas:
            return None
        components = self._all("/v1/components/endpoint", within, _ENDPOINTS)
        return RemoteEnvironment(
            id=environment.id,
            operation_status=environment.operation_status,
            cluster_status=environment.cluster_status,
            components=tuple(
                Component(each.name, (*(each.endpoints or ()),)) for each in components
            ),
            deployed_shas=deployed_shas,
        )

    def _all(
        self, path: str, filters: dict[str, str], shape: TypeAdapter[_Page[Item]]
    ) -> Iterator[Item]:
        for number in range(1, MAX_PAGES + 1):
            page = self._client.get(path, {**filters, "page": number}).read(shape)
            yield from (page.embedded or {}).get("item", ())
            if not page.links.get("next"):
                return
        raise ForgeError(f"The list at {path!r} has more than {MAX_PAGES} pages.")


@contextmanager
def open_bunnyshell(api_url: str, token: str) -> Iterator[Bunnyshell]:
    if not all("!" <= character <= "~" for character in token):
        raise ForgeRefused("The token holds spaces or unusual characters. Copy it again.")
    try:
        headers = {"X-Auth-Token": token, "Accept": "application/hal+json"}
        client = ForgeClient(api_url, headers=headers)
    except ForgeError:
        raise ForgeError(
            "The API's address must begin with https://, and have no password or query."
        ) from None
    try:
        yield Bunnyshell(client)
    except ForgeRefused:
        raise ForgeRefused(
            "Bunnyshell refused the token. Check it, and what its owner is allowed to do."
        ) from None
    except ForgeError as error:
        # The client words its advice for forges, and does not know that this header is secret.
        cause = str(error).replace(token, "[token]").replace(" and the kind of forge", "")
        error.args = (f"Bunnyshell: {cause.replace('forge', 'service')}",)
        raise
    finally:
        client.close()

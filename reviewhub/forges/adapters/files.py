"""One file at one commit, and a branch's head, in each forge's shape."""

import base64
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, Field, TypeAdapter
from pydantic.aliases import AliasChoices

from reviewhub.core.adapters.errors import NotFound
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.evidence.domain.contracts import MAX_FILE_BYTES, FileContent

_OBJECT_ID = r"^[0-9a-f]{40,64}$"


class _FileReply(BaseModel):
    blob: str = Field(validation_alias=AliasChoices("blob_id", "sha"), pattern=_OBJECT_ID)
    # GitLab names no type.
    type: str = "file"
    # GitHub and Gitea leave a large file's content out.
    content: str | None = None

    def text(self) -> str:
        try:
            content = base64.b64decode(self.content or "")
            return "" if len(content) > MAX_FILE_BYTES or b"\0" in content else content.decode()
        except ValueError:
            return ""


class _Head(BaseModel):
    sha: str = Field(validation_alias=AliasChoices("id", "sha"), pattern=_OBJECT_ID)


class _Branch(BaseModel):
    commit: _Head


# A folder comes as a list.
_FILE_OR_FOLDER: TypeAdapter[_FileReply | list[Any]] = TypeAdapter(_FileReply | list[Any])
_BRANCH = TypeAdapter(_Branch)


def read_file(client: ForgeClient, route: str, sha: str) -> FileContent | None:
    try:
        # Fetched through `pages`, to keep a one-off reply out of the cache.
        found = next(client.pages(route, {"ref": sha}, keep=False)).read(_FILE_OR_FOLDER)
    except NotFound:
        return None
    if isinstance(found, list) or found.type != "file":
        return None
    return FileContent(found.blob, found.text())


def read_branch_head(client: ForgeClient, route: str) -> str:
    return client.get(route).read(_BRANCH).commit.sha


def contents_route(repository_route: str, path: str) -> str:
    """The contents API's path on GitHub and Gitea."""
    return f"{repository_route}/contents/{quote(path)}"

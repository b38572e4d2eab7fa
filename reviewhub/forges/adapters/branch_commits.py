"""A branch's commits, in each forge's shape."""

from collections.abc import Iterator

from pydantic import AliasChoices, AliasPath, AwareDatetime, BaseModel, Field, TypeAdapter

from reviewhub.core.adapters.http import ForgeClient, Params
from reviewhub.core.domain.forge_facts import BranchCommit
from reviewhub.core.domain.text import Text


class _Commit(BaseModel):
    """GitLab's names come first, then those of GitHub and Gitea."""

    sha: str = Field(validation_alias=AliasChoices("id", "sha"), pattern=r"^[0-9a-f]{40,64}$")
    message: Text = Field(
        "", validation_alias=AliasChoices("message", AliasPath("commit", "message"))
    )
    at: AwareDatetime | None = Field(
        None,
        validation_alias=AliasChoices("committed_date", AliasPath("commit", "committer", "date")),
    )


_COMMITS = TypeAdapter(list[_Commit])


def read_commits(client: ForgeClient, route: str, params: Params) -> Iterator[BranchCommit]:
    for page in client.pages(route, params, keep=False):
        yield from (BranchCommit(each.sha, each.message, each.at) for each in page.read(_COMMITS))

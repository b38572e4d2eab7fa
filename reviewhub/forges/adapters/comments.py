"""Pull comments, for which Gitea and GitHub have the same API."""

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.forge_facts import Comment, RepositoryRef
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.base import repository_route
from reviewhub.forges.adapters.gitea.replies import Id

# The built-in account that Gitea's and Forgejo's workflows write as.
_ACTIONS_USER_ID = -2


class _Account(BaseModel):
    id: int = 0
    login: Text = ""
    type: Text = ""


class _Comment(BaseModel):
    id: Id
    user: _Account | None = None
    body: Text = ""
    updated_at: AwareDatetime

    def facts(self) -> Comment:
        # An app that acts for a person writes as that person, and counts as one.
        user = self.user or _Account()
        is_bot = user.type == "Bot" or user.id == _ACTIONS_USER_ID
        return Comment(self.id, user.login, is_bot, self.body, self.updated_at)


_ACCOUNT = TypeAdapter(_Account)
_COMMENT = TypeAdapter(_Comment)
_COMMENTS = TypeAdapter(list[_Comment])


class IssueComments:
    """A mixin for the Gitea and GitHub adapters."""

    _client: ForgeClient

    def comments(self, repository: RepositoryRef, number: int) -> list[Comment]:
        # Gitea ignores the page size, and sends them all.
        pages = self._client.pages(f"{_issues(repository)}/{number}/comments", {"per_page": 100})
        return [comment.facts() for page in pages for comment in page.read(_COMMENTS)]

    def create_comment(self, repository: RepositoryRef, number: int, body: str) -> Comment:
        reply = self._client.post(f"{_issues(repository)}/{number}/comments", {"body": body})
        return reply.read(_COMMENT).facts()

    def edit_comment(self, repository: RepositoryRef, comment_id: int, body: str) -> None:
        self._client.send("PATCH", f"{_issues(repository)}/comments/{comment_id}", {"body": body})

    def own_login(self, repository: RepositoryRef, sha: str) -> str:
        return self._client.get("/user").read(_ACCOUNT).login


def _issues(repository: RepositoryRef) -> str:
    return f"{repository_route(repository.path)}/issues"

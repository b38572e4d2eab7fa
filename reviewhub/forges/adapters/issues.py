"""Listing and filing issues, for which Gitea and GitHub have the same API."""

from datetime import UTC, datetime

from pydantic import TypeAdapter

from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.forge_facts import RepositoryRef, TicketFacts
from reviewhub.forges.adapters.base import repository_route
from reviewhub.forges.adapters.gitea.replies import Id, Issue


class _NumberedIssue(Issue):
    number: Id


_ISSUE = TypeAdapter(_NumberedIssue)
_ISSUES = TypeAdapter(list[_NumberedIssue])


class RepositoryIssues:
    """A mixin for the Gitea and GitHub adapters."""

    _client: ForgeClient

    def issues(self, repository: RepositoryRef, *, since: datetime) -> dict[int, TicketFacts]:
        after = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        # Each forge ignores the other's page size.
        query: dict[str, str | int] = {"state": "all", "since": after, "per_page": 100, "limit": 50}
        pages = self._client.pages(f"{repository_route(repository.path)}/issues", query, keep=False)
        listed = (each for page in pages for each in page.read(_ISSUES))
        return {
            each.number: TicketFacts(each.title, each.body)
            for each in listed
            if each.pull_request is None
        }

    def create_issue(self, repository: RepositoryRef, title: str, body: str) -> int:
        route = f"{repository_route(repository.path)}/issues"
        return self._client.post(route, {"title": title, "body": body}).read(_ISSUE).number

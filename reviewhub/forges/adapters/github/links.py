"""The issues that GitHub has linked to a pull, which only its GraphQL API tells."""

import json
from contextlib import closing

from pydantic import BaseModel, Field, TypeAdapter

from reviewhub.config import clock
from reviewhub.core.adapters.errors import (
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
    wait_seconds,
)
from reviewhub.core.adapters.http import CachedReply, ForgeClient, github_graphql_url
from reviewhub.core.domain.forge_facts import PullFacts, RepositoryRef, TicketRef
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.base import Access

_QUERY = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 20) { nodes { number repository { nameWithOwner } } }
    }
  }
}"""
_LIMITED_UNTIL = "graphql limited until"


class _Home(BaseModel):
    path: Text = Field(alias="nameWithOwner")


class _Issue(BaseModel):
    number: int
    repository: _Home


class _Issues(BaseModel):
    nodes: list[_Issue | None] | None = None


class _Pull(BaseModel):
    issues: _Issues | None = Field(None, alias="closingIssuesReferences")


class _Repository(BaseModel):
    pull: _Pull | None = Field(None, alias="pullRequest")


class _Data(BaseModel):
    repository: _Repository | None = None


class _Error(BaseModel):
    type: Text = ""


class _Answer(BaseModel):
    data: _Data | None = None
    errors: list[_Error] = []

    def tickets(self) -> list[TicketRef]:
        pull = self.data.repository.pull if self.data and self.data.repository else None
        nodes = pull.issues.nodes if pull and pull.issues else None
        return [TicketRef(each.repository.path, each.number) for each in nodes or () if each]


_ANSWER = TypeAdapter(_Answer)
_TICKETS = TypeAdapter(list[TicketRef])


def linked_issues(access: Access, repository: RepositoryRef, pull: PullFacts) -> list[TicketRef]:
    """GraphQL has no ETags, so an answer is kept until the pull is edited."""
    key = json.dumps(
        ["links", repository.path, pull.number, pull.title, pull.body, pull.base_branch]
    )
    if kept := access.cache.get(key):
        return _TICKETS.validate_json(kept.body)
    # GraphQL has a quota of its own. Running out of it must not hold back the other calls.
    limited = access.cache.get(_LIMITED_UNTIL)
    if limited and float(limited.body) > clock.now().timestamp():
        raise ForgeUnavailable("GitHub's GraphQL quota is spent.")
    try:
        tickets = _ask(access, repository, pull.number)
    except (ForgeRefused, NotFound):
        tickets = []
    access.cache.put(key, CachedReply(_TICKETS.dump_json(tickets)))
    return tickets


def _ask(access: Access, repository: RepositoryRef, number: int) -> list[TicketRef]:
    owner, _, name = repository.path.partition("/")
    variables = {"owner": owner, "name": name, "number": number}
    with closing(ForgeClient(github_graphql_url(access.web_url), token=access.token)) as client:
        reply = client.post("", {"query": _QUERY, "variables": variables})
    answer = reply.read(_ANSWER)
    causes = {error.type for error in answer.errors}
    if causes & {"RATE_LIMITED", "RATE_LIMIT"}:
        wait = wait_seconds(reply.headers)
        if reply.headers.get("x-ratelimit-remaining") != "0":
            raise RateLimited(f"GitHub is limiting requests for {wait:.0f} s.", wait_seconds=wait)
        access.cache.put(_LIMITED_UNTIL, CachedReply(b"%f" % (clock.now().timestamp() + wait)))
    if causes - {"FORBIDDEN", "NOT_FOUND", "INSUFFICIENT_SCOPES"}:
        raise ForgeUnavailable(f"GitHub did not say which issues pull {number} closes.")
    return answer.tickets()

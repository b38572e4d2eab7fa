"""What GitHub's REST routes share: their table, errors, paging and request bodies."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlencode

from tests.forges.github.state import GitHubRepository
from tests.forges.loopback import Request, json_response

DOCUMENTATION = "https://docs.github.com/rest"
MAX_PAGE_SIZE = 100


class Refusal(Exception):
    def __init__(self, status, message, headers=None, **details):
        document = {"message": message, **details, "documentation_url": DOCUMENTATION}
        self.response = json_response({**document, "status": str(status)}, status, headers)


def invalid(resource, field, message):
    error = {"resource": resource, "code": "custom", "field": field, "message": message}
    return Refusal(422, "Validation Failed", errors=[error])


@dataclass(frozen=True)
class Route:
    method: str
    # As the OpenAPI description spells it, after /repos/{owner}/{repo}.
    template: str
    # A token needs any one of these.
    permissions: tuple[str, ...]
    handle: Callable

    def match(self, method, path):
        pattern = re.sub(r"\{\w+_(id|number)\}", r"(\\d+)", self.template)
        return method == self.method and re.fullmatch(re.sub(r"\{\w+\}", "(.+)", pattern), path)


class Routes(list):
    def add(self, method, template, *permissions):
        def register(handle):
            self.append(Route(method, template, permissions, handle))
            return handle

        return register


@dataclass(frozen=True)
class Call:
    request: Request
    repo: GitHubRepository
    # What follows the repository in the path.
    path: str
    # None for an anonymous call.
    login: str | None
    permissions: dict[str, str] = field(default_factory=dict)

    @property
    def query(self):
        return self.request.query

    @property
    def sent(self):
        return parse_body(self.request)

    @property
    def page_number(self):
        return self._positive("page", 1)

    def since(self, items):
        if "since" not in self.query:
            return list(items)
        try:
            moment = datetime.fromisoformat(self.query["since"])
            return [item for item in items if item.updated_at >= moment]
        except (ValueError, TypeError):
            raise Refusal(422, "The since parameter needs to be in ISO 8601 format") from None

    def page(self, items):
        """One page and its headers. Links name the repository by id, whatever was asked."""
        size, number = min(self._positive("per_page", 30), MAX_PAGE_SIZE), self.page_number
        last = math.ceil(len(items) / size)
        pages = {"prev": number - 1} if number > 1 else {}
        pages |= {"next": number + 1, "last": last} if number < last else {}
        pages |= {"first": 1} if number > 1 else {}
        url = f"{self.repo.site}/api/v3/repositories/{self.repo.id}{self.path}"
        links = ", ".join(
            f'<{url}?{urlencode({**self.query, "page": page})}>; rel="{relation}"'
            for relation, page in pages.items()
        )
        return items[(number - 1) * size : number * size], {"Link": links} if links else {}

    def listing(self, items, shape):
        page, headers = self.page(list(items))
        return json_response([shape(self.repo, item) for item in page], headers=headers)

    def _positive(self, name, default):
        given = self.query.get(name, "")
        return (given.isdecimal() and int(given)) or default


def parse_body(request):
    try:
        return json.loads(request.body)
    except ValueError:
        raise Refusal(400, "Problems parsing JSON") from None

"""GitLab's API and webhooks over the fake's state."""

import base64
import hmac
import json
import math
import re
import uuid
from dataclasses import replace
from urllib.parse import unquote, urlencode

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import ForgeKind
from tests.forges.gitlab import (
    account,
    environments,
    graphql,
    issues,
    merge_requests,
    pipelines,
    repository,
    settings,
    webhooks,
)
from tests.forges.gitlab.rest import Call, Refusal
from tests.forges.gitlab.state import Project, Role
from tests.forges.loopback import Response

AREAS = (environments, issues, merge_requests, pipelines, repository, settings)
ROUTES = [route for area in AREAS for route in area.routes]


class GitLabLayer:
    kind = ForgeKind.GITLAB

    def __init__(self, state):
        self.state = state
        state.repository_class = Project
        self.public_url = ""
        # Tokens of one account, with their scopes.
        self.tokens = {state.token: ("api",)}
        self.limited_until = None

    def answer(self, request):
        if (request.method, request.path) == ("POST", "/api/graphql"):
            with self.state.lock:
                return self._throttled() or graphql.answer(request, self.state, self.tokens)
        if not request.path.startswith("/api/v4/"):
            return Response(404, b"<html>Not found</html>", {"Content-Type": "text/html"})
        with self.state.lock:
            try:
                return self._throttled() or self._route(request, self._scopes(request))
            except Refusal as refusal:
                return refusal.response
            except KeyError:
                return Refusal(404, "404 Not found").response

    def webhook(self, project, event):
        if not (described := webhooks.describe(project, event)):
            return None
        name, payload = described
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitLab/19.1.0",
            "X-Gitlab-Event": name,
            "X-Gitlab-Instance": self.public_url,
            "X-Gitlab-Event-UUID": str(uuid.uuid4()),
            "X-Gitlab-Webhook-UUID": str(uuid.uuid4()),
            **dict.fromkeys(("Idempotency-Key", "webhook-id"), str(uuid.uuid4())),
        }
        return headers, json.dumps(payload).encode()

    def signed(self, headers, body, secret):
        """A secret that starts with whsec_ is a signing token; any other is sent as it is."""
        stamp = str(int(clock.now().timestamp()))
        headers = {**headers, "webhook-timestamp": stamp}
        if not secret.startswith("whsec_"):
            return headers | ({"X-Gitlab-Token": secret} if secret else {}), body
        key = base64.b64decode(secret.removeprefix("whsec_"))
        digest = hmac.digest(key, f"{headers['webhook-id']}.{stamp}.".encode() + body, "sha256")
        return headers | {"webhook-signature": f"v1,{base64.b64encode(digest).decode()}"}, body

    def _throttled(self):
        """The refusal is plain text."""
        if not self.limited_until or self.limited_until <= clock.now():
            return None
        headers = {
            "Content-Type": "text/plain",
            "Retry-After": math.ceil((self.limited_until - clock.now()).total_seconds()),
            "RateLimit-Limit": 2000,
            "RateLimit-Remaining": 0,
            "RateLimit-Reset": int(self.limited_until.timestamp()),
        }
        return Response(429, b"Retry later\n", headers)

    def _scopes(self, request):
        """None for a caller with no token."""
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        token = request.headers.get("PRIVATE-TOKEN") or (bearer if scheme == "Bearer" else "")
        if not token and request.method in ("GET", "HEAD"):
            return None
        if token not in self.tokens:
            raise Refusal(401, "401 Unauthorized")
        enough = {"api", "read_api"} if request.method in ("GET", "HEAD") else {"api"}
        if not enough & set(self.tokens[token]) and not request.path.endswith("_tokens/self"):
            why = "The request requires higher privileges than provided by the access token."
            raise Refusal(403, "insufficient_scope", "error", error_description=why, scope="api")
        return self.tokens[token]

    def _route(self, request, scopes):
        call = Call(request, self.public_url, scopes and self.state.token_login)
        path = request.raw_path.removeprefix("/api/v4")
        if match := re.fullmatch("/projects/([^/]+)(.*)", path):
            route, parts = _find(ROUTES, request.method, match[2])
            project = self._project(call, unquote(match[1]), match[2])
            _authorise(route, project, call.login)
            return route.handle(replace(call, project=project), *parts)
        route, parts = _find(account.routes, request.method, path)
        if not call.login:
            raise Refusal(401, "401 Unauthorized")
        return route.handle(call, self.state, scopes, *parts)

    def _project(self, call, name, rest):
        state, request = self.state, call.request
        current = state.repositories.get(int(name)) if name.isdigit() else state.named(name)
        project = current or state.former_paths.get(name)
        if not project or (project.visibility == "private" and not (call.login and project.role)):
            raise Refusal(404, "404 Project Not Found")
        if current:
            return project
        if request.method != "GET":
            raise Refusal(405, "Non GET methods are not allowed for moved projects")
        url = f"{self.public_url}/api/v4/projects/{project.id}{rest}?{urlencode(request.query)}"
        raise Refusal(301, "Moved permanently", headers={"Location": url.removesuffix("?")})


def _find(routes, method, path):
    for route in routes:
        if (parts := route.match(method, path)) is not None:
            return route, parts
    raise Refusal(404, "404 Not Found", "error")


def _authorise(route, project, login):
    if not login and re.search("statuses|notes|hooks|jobs|environments|deployments", route.pattern):
        raise Refusal(401, "401 Unauthorized")
    anyone = Role.REPORTER if project.visibility == "public" else 0
    if max(anyone, (login and project.role) or 0) < route.role:
        raise Refusal(403, "403 Forbidden")

"""GitHub's API and webhooks, at the paths of GitHub Enterprise Server, over the fake's state."""

import hashlib
import hmac
import json
import re
import uuid
from urllib.parse import quote, urlencode

from reviewhub.core.domain.forge_facts import ForgeKind
from tests.forges.archives import archive_response
from tests.forges.github import closing_issues, issues, pulls, reports, settings, shapes, webhooks
from tests.forges.github.limits import Limits
from tests.forges.github.rest import Call, Refusal
from tests.forges.github.state import PERMISSIONS, GitHubRepository
from tests.forges.loopback import Response, json_response

# Reports come before pulls, whose /commits/{ref} would match their paths too.
ROUTES = [*reports.routes, *pulls.routes, *issues.routes, *settings.routes]
FOR_ADMINS = {"administration", "repository_hooks"}
UPGRADE = "Upgrade to GitHub Pro or make this repository public to enable this feature."


class GitHubLayer:
    kind = ForgeKind.GITHUB

    def __init__(self, state):
        self.state = state
        state.repository_class = GitHubRepository
        self.public_url = ""
        self.limits = Limits()
        # Fine-grained tokens of one account: each permission is "read", "write" or absent.
        self.tokens = {state.token: dict.fromkeys(PERMISSIONS, "write")}

    def answer(self, request):
        if packed := re.fullmatch(r"/codeload/(.+)/legacy\.tar\.gz/(\w+)", request.path):
            path, sha = packed.groups()
            top = f"{path.replace('/', '-')}-{sha[:7]}"
            return archive_response(self.state.named(path).commits[sha], top)
        is_graphql = request.path == "/api/graphql"
        if not (is_graphql or request.path.startswith("/api/v3/")):
            return Response(404, b"<html>Not found</html>", {"Content-Type": "text/html"})
        if not request.headers.get("User-Agent"):
            return Refusal(403, "Please make sure your request has a User-Agent header").response
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme and (scheme.lower() not in ("bearer", "token") or token not in self.tokens):
            return Refusal(401, "Bad credentials").response
        login = self.login_of(token)
        with self.state.lock:
            if request.path == "/api/v3/rate_limit":
                return self._rate_limit(login)
            resource = "graphql" if is_graphql else "core"
            return self.limits.meter(
                request, login, resource, lambda: self._serve(request, login, token)
            )

    def webhook(self, repository, event):
        name, payload = webhooks.describe(repository, event)
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/0000000",
            "X-GitHub-Event": name,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-GitHub-Hook-ID": "1",
            "X-GitHub-Hook-Installation-Target-ID": str(repository.id),
            "X-GitHub-Hook-Installation-Target-Type": "repository",
        }
        return headers, json.dumps(payload).encode()

    def signed(self, headers, body, secret):
        if not secret:
            return headers, body
        digest = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        return {**headers, "X-Hub-Signature-256": f"sha256={digest}"}, body

    def login_of(self, token):
        return self.state.token_login if token else None

    def _rate_limit(self, login):
        names = ("core", "graphql", "search")
        resources = {name: self.limits.window(login, name).numbers for name in names}
        return json_response({"resources": resources, "rate": resources["core"]})

    def _serve(self, request, login, token):
        try:
            return self._route(request, login, self.tokens.get(token, {}))
        except Refusal as refusal:
            return refusal.response
        except KeyError:
            return Refusal(404, "Not Found").response

    def _route(self, request, login, permissions):
        if not login and (request.method != "GET" or request.path == "/api/v3/user"):
            raise Refusal(401, "Requires authentication")
        if request.path == "/api/graphql":
            return closing_issues.answer(self.state, request, permissions)
        if request.path == "/api/v3/user":
            return json_response(shapes.profile(self.public_url, login))
        match = re.fullmatch(
            r"/api/v3/(?:repositories/(\d+)|repos/([^/]+/[^/]+))(.*)", request.path
        )
        if not match:
            raise Refusal(404, "Not Found")
        number, path, rest = match.groups()
        current = self.state.repositories[int(number)] if number else self.state.named(path)
        repo = current or self.state.former_paths[path]
        if repo.is_private and not permissions.get("metadata"):
            raise Refusal(404, "Not Found")
        if current is None:
            return self._moved(request, repo, rest)
        for route in ROUTES:
            if match := route.match(request.method, rest):
                _authorise(route, repo, login, permissions)
                is_paid = "/protection" in route.template or route.template.startswith("/rules/")
                if is_paid and repo.is_private and repo.is_on_free_plan:
                    raise Refusal(403, UPGRADE)
                return route.handle(Call(request, repo, rest, login, permissions), *match.groups())
        raise Refusal(404, "Not Found")

    def _moved(self, request, repo, rest):
        url = f"{self.public_url}/api/v3/repositories/{repo.id}{quote(rest)}"
        url += f"?{urlencode(request.query)}" if request.query else ""
        status = 301 if request.method == "GET" else 307
        return Refusal(status, "Moved Permanently", {"Location": url}, url=url).response


def _authorise(route, repo, login, permissions):
    is_read, is_for_admins = route.method == "GET", FOR_ADMINS & set(route.permissions)
    if is_read and not is_for_admins and not repo.is_private:
        return
    if not login:
        raise Refusal(401, "Requires authentication")
    level = "read" if is_read else "write"
    if not any(permissions.get(name) in (level, "write") for name in route.permissions):
        accepted = "; ".join(f"{name}={level}" for name in route.permissions)
        headers = {"X-Accepted-GitHub-Permissions": accepted}
        raise Refusal(403, "Resource not accessible by personal access token", headers)
    posts_status = not is_read and "statuses" in route.permissions
    if (is_for_admins and repo.role != "admin") or (posts_status and repo.role == "read"):
        raise Refusal(404, "Not Found")

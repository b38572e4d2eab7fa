"""GitHub with one App: its registration, its installations and their tokens."""

import json
import re
import secrets
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.forges.github import shapes
from tests.forges.github.layer import GitHubLayer
from tests.forges.github.rest import Call, Refusal
from tests.forges.loopback import json_response
from tests.forges.state import next_id, now

APP_ROUTES = {
    ("POST", "/app-manifests/{code}/conversions"),
    ("GET", "/app"),
    ("GET", "/app/installations"),
    ("POST", "/app/installations/{installation_id}/access_tokens"),
    ("GET", "/installation/repositories"),
}
# The permission without which GitHub refuses a subscription to each event.
EVENT_PERMISSIONS = {
    "pull_request": "pull_requests",
    "issues": "issues",
    "issue_comment": "issues",
    "status": "statuses",
    "check_run": "checks",
    "deployment": "deployments",
    "deployment_status": "deployments",
    "repository": "metadata",
    "merge_group": "merge_queues",
}
NOT_FOR_APPS = "Resource not accessible by integration"


@cache
def private_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass
class Installation:
    account: str
    repository_ids: set[int] = field(default_factory=set)
    suspended_at: datetime | None = None
    id: int = field(default_factory=next_id)


@dataclass
class Grant:
    installation: Installation
    expires_at: datetime


class GitHubAppLayer(GitHubLayer):
    """Personal tokens work beside the App's."""

    app_id = 4711
    slug = "sample-reviewhub"

    def __init__(self, state):
        super().__init__(state)
        self.permissions = dict.fromkeys(("contents", *EVENT_PERMISSIONS.values()), "read")
        self.permissions |= dict.fromkeys(("pull_requests", "statuses", "issues"), "write")
        self.webhook_secret = secrets.token_hex(20)
        self.token_lifetime = timedelta(hours=1)
        self.page_path = f"/github-apps/{self.slug}"
        self.page_host = ""
        self.manifest = {"name": "Sample", "url": "https://reviewhub.example"}
        self.manifests = {}
        self.installations = {}
        self.grants = {}

    def mint(self, installation):
        token = f"ghs_{self.app_id}_{secrets.token_urlsafe(200)}.{secrets.token_urlsafe(200)}"
        self.grants[token] = Grant(installation, now() + self.token_lifetime)
        self.tokens[token] = dict(self.permissions)
        return token

    def holder_of(self, repo):
        holders = (each for each in self.installations.values() if repo.id in each.repository_ids)
        return next(holders, None)

    def answer(self, request):
        if not request.path.startswith("/api/v3/app"):
            return super().answer(request)
        with self.state.lock:
            try:
                return self._answer_the_app(request)
            except Refusal as refusal:
                return refusal.response

    def webhook(self, repository, event):
        headers, body = super().webhook(repository, event)
        if installation := self.holder_of(repository):
            body = json.dumps(json.loads(body) | {"installation": {"id": installation.id}}).encode()
            headers["X-GitHub-Hook-Installation-Target-ID"] = str(self.app_id)
            headers["X-GitHub-Hook-Installation-Target-Type"] = "integration"
        return headers, body

    def installation_shape(self, installation):
        url = f"{self.public_url}/api/v3/app/installations/{installation.id}"
        return {
            **shapes.links(url, "access_tokens repositories html"),
            **dict.fromkeys(("created_at", "updated_at"), shapes.LONG_AGO),
            **dict.fromkeys(("single_file_name", "suspended_by")),
            "id": installation.id,
            "app_id": self.app_id,
            "app_slug": self.slug,
            # The description wants the fields of a user and of an enterprise at once.
            "account": {
                **shapes.user(self.public_url, installation.account),
                **dict.fromkeys(("name", "slug"), installation.account),
                **dict.fromkeys(("created_at", "updated_at"), shapes.LONG_AGO),
            },
            "target_id": shapes.id_of(installation.account),
            "target_type": "User",
            "repository_selection": "selected",
            "permissions": self.permissions,
            "events": list(EVENT_PERMISSIONS),
            "suspended_at": shapes.time(installation.suspended_at),
        }

    def login_of(self, token):
        return f"{self.slug}[bot]" if token in self.grants else super().login_of(token)

    def _serve(self, request, login, token):
        grant = self.grants.get(token)
        if grant is None:
            return super()._serve(request, login, token)
        installation = grant.installation
        if grant.expires_at <= now() or installation.id not in self.installations:
            return Refusal(401, "Bad credentials").response
        if installation.suspended_at:
            return Refusal(403, "This installation has been suspended").response
        if request.path == "/api/v3/user":
            return Refusal(403, NOT_FOR_APPS).response
        if request.path == "/api/v3/installation/repositories":
            repos = [self.state.repositories[each] for each in sorted(installation.repository_ids)]
            page, headers = self._page(request, repos)
            document = {"total_count": len(repos), "repositories": [*map(shapes.repository, page)]}
            return json_response(document, headers=headers)
        repo = self._asked_about(request.path)
        if repo and repo.id not in installation.repository_ids:
            if repo.is_private:
                return Refusal(404, "Not Found").response
            if request.method != "GET":
                return Refusal(403, NOT_FOR_APPS).response
        return super()._serve(request, login, token)

    def _asked_about(self, path):
        if match := re.match(r"/api/v3/repositories/(\d+)", path):
            return self.state.repositories.get(int(match[1]))
        match = re.match(r"/api/v3/repos/([^/]+/[^/]+)", path)
        return match and (self.state.named(match[1]) or self.state.former_paths.get(match[1]))

    def _answer_the_app(self, request):
        asked = f"{request.method} {request.path.removeprefix('/api/v3')}"
        if match := re.fullmatch(r"POST /app-manifests/([^/]+)/conversions", asked):
            return self._convert(match[1])
        self._check_jwt(request.headers.get("Authorization", ""))
        if asked == "GET /app":
            return json_response(self._app_shape())
        if asked == "GET /app/installations":
            page, headers = self._page(request, list(self.installations.values()))
            return json_response([*map(self.installation_shape, page)], headers=headers)
        match = re.fullmatch(r"POST /app/installations/(\d+)/access_tokens", asked)
        installation = match and self.installations.get(int(match[1]))
        if not installation:
            raise Refusal(404, "Not Found")
        if installation.suspended_at:
            raise Refusal(403, "This installation has been suspended")
        token = self.mint(installation)
        expires_at = shapes.time(self.grants[token].expires_at)
        return json_response({"token": token, "expires_at": expires_at}, 201)

    def _check_jwt(self, authorization):
        options = {"require": ["iat", "exp", "iss"], "verify_iat": False, "verify_exp": False}
        token, key = authorization.removeprefix("Bearer "), private_key().public_key()
        try:
            claims = jwt.decode(token, key, algorithms=["RS256"], options=options)
        except jwt.InvalidTokenError:
            raise Refusal(401, "A JSON web token could not be decoded") from None
        if str(claims["iss"]) != str(self.app_id):
            raise Refusal(404, "Integration not found")
        moment = now().timestamp()
        if not claims["iat"] <= moment < claims["exp"] <= moment + 600:
            raise Refusal(401, "The 'iat' or 'exp' claim is out of range")

    def _convert(self, code):
        if code not in self.manifests:
            raise Refusal(404, "Not Found")
        manifest = self.manifest = self.manifests.pop(code)
        self.permissions = manifest["default_permissions"]
        pem = private_key().private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        document = {
            **self._app_shape(),
            "client_id": "Iv1.sample",
            "client_secret": "sample-client-secret",
            "webhook_secret": self.webhook_secret if "hook_attributes" in manifest else None,
            "pem": pem.decode(),
        }
        return json_response(document, 201)

    def _app_shape(self):
        return {
            **shapes.identity(self.app_id, self.public_url),
            **dict.fromkeys(("created_at", "updated_at"), shapes.LONG_AGO),
            "slug": self.slug,
            "name": self.manifest["name"],
            "description": self.manifest.get("description"),
            "owner": shapes.user(self.public_url, "sample-author"),
            "external_url": self.manifest["url"],
            "html_url": (self.page_host or self.public_url) + self.page_path,
            "permissions": self.permissions,
            "events": self.manifest.get("default_events", []),
        }

    def _page(self, request, items):
        repo = replace(self.state.repositories[1], site="", id="")
        page, headers = Call(request, repo, "", None).page(items)
        here = f"{self.public_url}{request.path}"
        return page, {k: v.replace("/api/v3/repositories/", here) for k, v in headers.items()}

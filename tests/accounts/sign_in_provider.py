"""GitHub Enterprise, GitLab or an OpenID provider on loopback, as far as signing in goes."""

import base64
import hashlib
import html
import re
import secrets
import time
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import jwt

from tests.forges.loopback import LoopbackServer, json_response

CLIENT_ID, SECRET = "sample-client", "sample-client-secret"
TOKEN_PATHS = {"github": "/login/oauth/access_token", "gitlab": "/oauth/token", "oidc": "/token"}
GROUP_SCOPES = {"github": "read:org", "gitlab": "openid", "oidc": "openid"}


@dataclass
class Account:
    id: int
    login: str
    groups: tuple = ()
    pending_groups: tuple = ()
    email: str = ""


class FakeProvider:
    def __init__(self, kind):
        self.kind = kind
        self.server = LoopbackServer(self._answer)
        self.url = self.server.url
        self.host = urlsplit(self.url).netloc
        self.id_token_changes = {}
        self.tokens = {}
        self._codes = {}

    def consent(self, forwarding_page, account):
        """Returns the callback's path and query, as if the account had approved."""
        address = html.unescape(re.search(r'url=([^"]+)"', forwarding_page.text)[1])
        asked = dict(parse_qsl(urlsplit(address).query))
        assert address.startswith(self.url)
        assert (asked["client_id"], asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        code = secrets.token_hex()
        self._codes[code] = (account, asked)
        return urlsplit(asked["redirect_uri"]).path, {"code": code, "state": asked["state"]}

    def _answer(self, request):
        if request.path == "/.well-known/openid-configuration":
            paths = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
            endpoints = {f"{name}_endpoint": f"{self.url}/{to}" for name, to in paths.items()}
            return json_response({"issuer": self.url, **endpoints})
        if request.path == TOKEN_PATHS[self.kind]:
            return self._exchange(request)
        account, scopes = self.tokens[request.headers["Authorization"].removeprefix("Bearer ")]
        if request.path == "/api/v3/user":
            return json_response({"id": account.id, "login": account.login})
        if request.path == "/api/v4/user":
            return json_response({"id": account.id, "username": account.login})
        if GROUP_SCOPES[self.kind] not in scopes:
            return json_response({"message": "Insufficient scope"}, 403)
        if request.path in ("/userinfo", "/oauth/userinfo"):
            names = {"sub": str(account.id), "preferred_username": account.login}
            email = {"email": account.email, "email_verified": True}
            return json_response({**names, **email, "groups": account.groups})
        group = request.path.removeprefix("/api/v3/user/memberships/orgs/")
        if team := re.fullmatch(f"/api/v3/orgs/(.+)/teams/(.+)/memberships/{account.login}", group):
            group = "/".join(team.groups())
        if group in account.groups + account.pending_groups:
            return json_response({"state": "active" if group in account.groups else "pending"})
        return json_response({"message": "Not Found"}, 404)

    def _exchange(self, request):
        sent = dict(parse_qsl(request.body.decode()))
        account, asked = self._codes.pop(sent["code"])
        digest = hashlib.sha256(sent["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
        assert sent["redirect_uri"] == asked["redirect_uri"]
        credentials = f"{sent.get('client_id')}:{sent.get('client_secret')}"
        if self.kind == "oidc":
            credentials = base64.b64decode(request.headers["Authorization"].split()[1]).decode()
        if credentials != f"{CLIENT_ID}:{SECRET}":
            return json_response({"error": "invalid_client"}, 200 if self.kind == "github" else 401)
        token = secrets.token_hex()
        self.tokens[token] = (account, asked["scope"].split())
        claims = {
            "iss": self.url,
            "aud": CLIENT_ID,
            "sub": str(account.id),
            "exp": time.time() + 60,
        }
        id_token = jwt.encode(claims | self.id_token_changes, secrets.token_hex())
        return json_response({"access_token": token, "id_token": id_token})

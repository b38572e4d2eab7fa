"""OAuth for a fake forge: a second account, whose tokens expire and refresh only once."""

import html
import re
import secrets
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from tests.forges.loopback import json_response

TOKEN_PATHS = ("/login/oauth/access_token", "/oauth/token")


class PostingForge:
    def __init__(self, driver, login="sample-reviewer"):
        self.driver, self.login = driver, login
        self.host = urlsplit(driver.web_url).netloc
        self.access_token = self.refresh_token = self.scope = None
        self._answer = driver.fake.server.answer
        driver.fake.server.answer = self.answer

    def set_up(self, admin):
        credentials = {"client_id": "sample-client", "secret": "sample-secret"}
        admin.client.post(f"/settings/posting/{self.host}/", credentials)

    def allow(self, person):
        forward = person.client.post(f"/accounts/posting/{self.host}/allow/")
        address = html.unescape(re.search(r'url=([^"]+)"', forward.text)[1])
        asked = dict(parse_qsl(urlsplit(address).query))
        self.scope = asked.get("scope", "")
        reply = {"code": "sample-code", "state": asked["state"]}
        return person.client.get(urlsplit(asked["redirect_uri"]).path, reply, follow=True)

    def posted(self, number):
        return [text for author, text in self.driver.comments(number) if author == self.login]

    def answer(self, request):
        if request.path in TOKEN_PATHS:
            return self._issue(dict(parse_qsl(request.body.decode())))
        if request.headers.get("Authorization") != f"Bearer {self.access_token}":
            return self._answer(request)
        if request.path.endswith("/user"):
            return json_response({"id": 7, "login": self.login, "username": self.login})
        state = self.driver.fake.state
        headers = {**request.headers, "Authorization": f"Bearer {state.token}"}
        own, state.token_login = state.token_login, self.login
        try:
            return self._answer(replace(request, headers=headers))
        finally:
            state.token_login = own

    def _issue(self, sent):
        is_stale = "refresh_token" in sent and sent["refresh_token"] != self.refresh_token
        if is_stale or sent["client_secret"] != "sample-secret":
            status = 200 if self.driver.kind == "github" else 400
            return json_response({"error": "invalid_grant"}, status)
        self.access_token, self.refresh_token = secrets.token_hex(), secrets.token_hex()
        tokens = {"access_token": self.access_token, "refresh_token": self.refresh_token}
        return json_response({**tokens, "token_type": "bearer", "expires_in": 3600})

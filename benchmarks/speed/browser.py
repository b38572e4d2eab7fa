"""A signed-in client on one connection. A heavier one would add to /ping and flatter each ratio."""

import gzip
import time
from dataclasses import dataclass
from http.client import HTTPConnection

import httpx

# The demo's lead has checks of their own, and may see every page.
ACCOUNT = {"login": "lead", "password": "demo"}


@dataclass(frozen=True)
class Answer:
    status: int
    text: str
    bytes_sent: int
    seconds: float


class Browser:
    def __init__(self, hub):
        with httpx.Client(base_url=hub.url, trust_env=False, timeout=60) as client:
            client.get("/accounts/login/")
            token = {"csrfmiddlewaretoken": client.cookies["reviewhub_csrf"]}
            reply = client.post("/accounts/login/", data=ACCOUNT | token)
            assert reply.status_code == 302, f"Could not sign in\n{hub.logs()}"
            self.cookies = dict(client.cookies)
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        self._headers = {"Cookie": cookie, "Accept-Encoding": "gzip"}
        self._connection = HTTPConnection("127.0.0.1", hub.port, timeout=120)

    def get(self, address, status=200):
        return self._ask("GET", address, self._headers, None, status)

    def submit(self, address, fields, status=302):
        form = httpx.QueryParams(fields | {"csrfmiddlewaretoken": self.cookies["reviewhub_csrf"]})
        headers = self._headers | {"Content-Type": "application/x-www-form-urlencoded"}
        return self._ask("POST", address, headers, str(form).encode(), status)

    def deliver(self, address, headers, body):
        """As a forge does, with no session."""
        return self._ask("POST", address, headers, body, 202)

    def close(self):
        """The next request connects again."""
        self._connection.close()

    def _ask(self, method, address, headers, body, status):
        began = time.perf_counter()
        self._connection.request(method, address, body, headers)
        reply = self._connection.getresponse()
        sent = reply.read()
        seconds = time.perf_counter() - began
        content = gzip.decompress(sent) if reply.getheader("Content-Encoding") == "gzip" else sent
        text = content.decode(errors="replace")
        assert reply.status == status, f"{method} {address} gave {reply.status}: {text[-300:]}"
        return Answer(reply.status, text, len(sent), seconds)

"""Signed-in people, CI and a runner, over HTTP. They try again until they get a clear answer."""

import re
import threading
import time
from copy import copy
from html import unescape

import httpx

from benchmarks.drill.pace import TIMEOUT_SECONDS, Stopped
from benchmarks.drill.plan import PEOPLE

_REFUSALS = (403, 409, 422)


def digest_in(html):
    """Of the text that a page offers to send. Empty if it offers none."""
    found = re.search(r'name="digest" value="(\w+)"', html)
    return found[1] if found else ""


def forwarded_to(html):
    return unescape(re.search(r'url=([^"]+)"', html)[1])


class Page:
    def __init__(self, html):
        self._html = html
        self.revision_id = int(re.search(r'name="revision" value="(\d+)"', html)[1])
        self.answers = dict.fromkeys(re.findall(r'name="(answer-[^"]+)"', html), "ok")
        environment = re.search(r'name="environment" value="(\d+)"', html)
        self.environment_id = environment and environment[1]
        self.digest = digest_in(html)

    def finding_id(self, title):
        articles = re.findall(r'<article id="finding-(\d+)"(.*?)</article>', self._html, re.DOTALL)
        return next((key for key, text in articles if title in text), None)


class People:
    def __init__(self, servers, ledger, stopping, *, tokens):
        self._servers, self._ledger, self._stopping = servers, ledger, stopping
        self._clients = {
            name: httpx.Client(base_url=servers.url, trust_env=False, timeout=60)
            for name in (*PEOPLE, *tokens)
        }
        for scope, token in tokens.items():
            self._clients[scope].headers["Authorization"] = f"Bearer {token}"
        # More at once would only queue, and keep the webhooks waiting.
        self._turns = threading.Semaphore(3)

    def writing_in(self, ledger):
        """The same sessions, for another repository."""
        others = copy(self)
        others._ledger = ledger
        return others

    def sign_in(self, name):
        self._ask(name, "GET", "/accounts/login/")
        reply, _ = self._post(
            name, "/accounts/login/", {"login": name, "password": self._servers.password}
        )
        assert reply.status_code == 302, f"{name} could not sign in"

    def close(self):
        for client in self._clients.values():
            client.close()

    def announce(self, environment):
        self._ask("ci", "PUT", "/api/v1/environments", json=environment)[0].raise_for_status()

    def ask(self, name, method, address, **details):
        return self._ask(name, method, address, **details)[0]

    def page(self, name, pull_id):
        return Page(self.ask(name, "GET", f"/pulls/{pull_id}/").raise_for_status().text)

    def press(self, name, address, *, status=302, **fields):
        """Sends a form that cannot be refused, and that plays no part in the gate."""
        reply, _ = self._post(name, address, fields)
        assert reply.status_code == status, (address, reply)
        return reply

    def send(self, act, address, **fields):
        # A second check that has been called off has no page.
        refusals = (*_REFUSALS, 404) if "/second-check/" in address else _REFUSALS
        with self._ledger.lock_of(act.number):
            act.sent_at = time.time()
            reply, act.is_in_doubt = self._post(
                act.person, address, {"revision": act.revision_id, **fields}
            )
            act.answered_at = time.time()
            leads_back = reply.headers.get("Location", "").startswith(("/pulls/", address))
            act.is_acknowledged = reply.status_code == 200 if act.kind == "visit" else leads_back
            assert act.is_acknowledged or reply.status_code in refusals, (address, reply)
            self._ledger.acts.append(act)
        if act.is_in_doubt:
            self._ledger.count("Forms", "sent again after no clear answer")
        self._ledger.count("Forms", "acknowledged" if act.is_acknowledged else "refused")

    def _post(self, name, address, fields):
        token = self._clients[name].cookies["reviewhub_csrf"]
        return self._ask(name, "POST", address, data={**fields, "csrfmiddlewaretoken": token})

    def _ask(self, name, method, address, **details):
        """The first clear reply, and whether an earlier attempt went without one."""
        deadline, is_in_doubt = time.monotonic() + TIMEOUT_SECONDS, False
        while not self._stopping.is_set():
            try:
                with self._turns:
                    reply = self._clients[name].request(method, address, **details)
                if reply.status_code < 500:
                    return reply, is_in_doubt
                self._ledger.count("Forms", "requests answered with a 5xx")
                is_in_doubt = True
            except httpx.TransportError as error:
                is_in_doubt |= not isinstance(error, httpx.ConnectError)
            assert time.monotonic() < deadline, f"{method} {address} never got an answer"
            self._stopping.wait(0.5)
        raise Stopped

"""Plays a replay in Chromium. It needs only Python and Playwright, so it can be copied anywhere.

As a script it reads `play`'s arguments as a JSON object on standard input, and prints the outcome
as another, with the picture in base64.
"""

import base64
import json
import os
import re
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import (
    BrowserContext,
    Error,
    Locator,
    Page,
    Request,
    Response,
    Route,
    expect,
    sync_playwright,
)

Document = Mapping[str, Any]

STEP_SECONDS = 10.0
# How long the page must have asked for nothing before it is believed.
QUIET_SECONDS = 1.0
_PORTS = {"http": 80, "https": 443}


class NoBrowser(Exception):
    pass


class _Stopped(Exception):
    """The replay cannot go on, so nothing is known about the bug."""


@dataclass(frozen=True)
class PlayOutcome:
    # still_wrong, now_right or could_not_replay.
    result: str
    # Where it ended, from 1: the sign-in, then the steps, then the expectation.
    step: int
    step_words: str
    # Untrusted: it may quote the page.
    detail: str
    # A PNG, or nothing if the browser could take none.
    picture: bytes


def play(
    replay: Document,
    address: str,
    *,
    secrets: Mapping[str, str] = os.environ,
    also_allow: Sequence[str] = (),
    executable: str | None = None,
    browser_arguments: Sequence[str] = (),
    step_seconds: float = STEP_SECONDS,
) -> PlayOutcome:
    """`also_allow` are other origins that pages may load from. They are never opened as pages."""
    hosts = [host_of(each) for each in (address, *also_allow)]
    with sync_playwright() as playwright, _dead_end() as proxy:
        # Routes miss redirects, sockets and workers. A proxy that answers nothing misses none.
        bypass = ",".join(["<-loopback>", *hosts])
        try:
            browser = playwright.chromium.launch(
                executable_path=executable,
                proxy={"server": proxy, "bypass": bypass},
                args=[
                    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
                    *browser_arguments,
                ],
            )
        except Error as error:
            raise NoBrowser(error.message.splitlines()[0]) from None
        context = browser.new_context(
            viewport=replay["window"], accept_downloads=False, service_workers="block"
        )
        return _Playback(context, address, secrets, step_seconds).run(replay)


def host_of(address: str) -> str:
    """With its port. Raises ValueError for anything but a plain web address."""
    parts = urlsplit(address)
    host = parts.hostname or ""
    if parts.scheme not in _PORTS or not re.fullmatch(r"[a-z0-9_:][a-z0-9_.:-]*", host):
        raise ValueError("Write an address like http://localhost:3000/.")
    return f"{f'[{host}]' if ':' in host else host}:{parts.port or _PORTS[parts.scheme]}"


def find(page: Page, parts: Sequence[Document]) -> Locator:
    found: Any = page
    for part in parts:
        by, value = part["by"], part["value"]
        if by == "role":
            found = found.get_by_role(value, name=part.get("name") or None, exact=True)
        elif by == "test_id":
            found = found.get_by_test_id(value)
        elif by in ("label", "placeholder", "text"):
            found = getattr(found, f"get_by_{by}")(value, exact=True)
        else:
            found = found.locator({"tag": "", "id": "#", "next": ":scope + "}[by] + value)
        if part.get("has_text"):
            found = found.filter(has_text=part["has_text"])
        if part.get("nth") is not None:
            found = found.nth(part["nth"])
    located: Locator = found
    return located


@contextmanager
def _dead_end() -> Iterator[str]:
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class _Playback:
    def __init__(
        self, context: BrowserContext, address: str, secrets: Mapping[str, str], seconds: float
    ) -> None:
        self._folder = urlsplit(address).path.rstrip("/") + "/"
        self._address = urljoin(address, self._folder)
        self._secrets, self._timeout = secrets, seconds * 1000
        self._typed_secrets: list[tuple[str, Locator]] = []
        self._judged: Locator | None = None
        self._pending: set[Request] = set()
        self._active_at = time.monotonic()
        # Why the page did not load, and why some part of it may be missing.
        self._failure = self._fault = ""
        context.set_default_timeout(self._timeout)
        context.route("**/*", self._guard)
        self._page = page = context.new_page()
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_end)
        page.on("requestfailed", self._on_failure)
        page.on("pageerror", self._on_script_error)
        # The finder went on from here, so they agreed to any question.
        page.on("dialog", lambda dialog: dialog.accept())

    def run(self, replay: Document) -> PlayOutcome:
        sign_in, wanted = replay.get("sign_in", []), replay["expectation"]
        tasks: list[tuple[str, Callable[[], str | None]]] = [
            (f"Sign in: {step['words']}", partial(self._sign_in, step, step is sign_in[-1]))
            for step in sign_in
        ]
        tasks += [(step["words"], partial(self._take, step)) for step in replay["steps"]]
        tasks.append((wanted["words"], partial(self._judge, wanted)))
        for number, (words, task) in enumerate(tasks, start=1):
            try:
                wrong = task()
                if self._failure:
                    raise _Stopped
            except (_Stopped, Error, AssertionError) as stop:
                # Playwright's own message is not used, since it repeats what was typed.
                cause = str(stop) if isinstance(stop, _Stopped) else "The page did not allow it."
                return self._outcome("could_not_replay", number, words, self._failure or cause)
        return self._outcome("still_wrong" if wrong else "now_right", number, words, wrong or "")

    def _sign_in(self, step: Document, is_last: bool) -> None:
        self._take(step)
        if is_last:
            self._settle()
            for _, field in self._typed_secrets:
                if not self._holds(expect(field).to_be_hidden):
                    raise _Stopped("The sign-in was not accepted.")

    def _take(self, step: Document) -> None:
        action, value, page = step["action"], step.get("value", ""), self._page
        if action == "open":
            self._settle(0.2)
            page.goto(urljoin(self._address, value))
        elif action == "arrive":
            self._arrive(value)
        elif action == "reload":
            self._settle(0.2)
            page.reload()
        elif not step.get("locator"):
            page.keyboard.press(value)
        else:
            self._act(self._one(step["locator"]), action, value)

    def _act(self, target: Locator, action: str, value: str) -> None:
        if action == "fill_secret":
            if not (secret := self._secrets.get(value)):
                raise _Stopped(f"{value} is not set. Passwords are never recorded.")
            self._typed_secrets.append((secret, target))
            target.fill(secret)
        elif action == "select":
            target.select_option(label=value.split("\n") if value else [])
        elif action in ("check", "uncheck"):
            target.set_checked(action == "check")
        elif action == "fill":
            target.fill(value)
        elif action == "press":
            target.press(value)
        else:
            target.click()

    def _arrive(self, pattern: str) -> None:
        if pattern and not self._holds(expect(self._page).to_have_url, re.compile(pattern)):
            raise _Stopped(f"The browser is at {urlsplit(self._page.url).path} instead.")
        self._page.wait_for_load_state()

    def _judge(self, wanted: Document) -> str:
        """What is wrong, or nothing."""
        self._settle()
        self._arrive(wanted.get("page", ""))
        if wanted["kind"] == "absent":
            return self._judge_absence(wanted)
        text, is_value = wanted.get("text", ""), wanted["kind"] == "value"
        self._judged = element = self._one(wanted["locator"], is_visible=bool(text))
        shown = expect(element)
        check = (
            shown.to_have_value if is_value else partial(shown.to_have_text, use_inner_text=True)
        )
        if self._holds(check, text):
            return ""
        # It may have gone while its text was awaited.
        element = self._one(wanted["locator"], is_visible=bool(text))
        actual = self._masked(element.input_value() if is_value else element.inner_text())
        return f"It shows “{' '.join(actual.split())[:300]}”."

    def _judge_absence(self, wanted: Document) -> str:
        """A broken page lacks the element too, so the rest must be seen to be there."""
        neighbour = "The element that stood near it"
        self._judged = self._one(wanted["locator"], name=neighbour)
        for parts in wanted["absent"]:
            visible = find(self._page, parts).filter(visible=True)
            if not self._holds(expect(visible).to_have_count, 0):
                self._one(parts)
                return "It is still there."
        self._one(wanted["locator"], name=neighbour)
        if self._fault or self._pending:
            fault = self._fault or "the page is still loading"
            raise _Stopped(f"It is not there, but {fault}, which may be why.")
        return ""

    def _one(
        self, parts: Sequence[Document], *, is_visible: bool = True, name: str = "The element"
    ) -> Locator:
        found = find(self._page, parts)
        if self._failure:
            raise _Stopped
        if not self._holds(expect(found).to_have_count, 1):
            count = found.count()
            raise _Stopped(
                f"{name} is ambiguous: {count} match." if count else f"{name} was not found."
            )
        if is_visible and not self._holds(expect(found).to_be_visible):
            raise _Stopped(f"{name} is hidden.")
        if among := parts[-1].get("among"):
            alike = find(self._page, [*parts[:-1], {**parts[-1], "nth": None}])
            if not self._holds(expect(alike).to_have_count, among):
                raise _Stopped(
                    f"{name} is known by its place among {among}, and there are {alike.count()}."
                )
        return found

    def _holds(self, assertion: Callable[..., None], *arguments: object) -> bool:
        try:
            assertion(*arguments, timeout=self._timeout)
        except AssertionError:
            return False
        return True

    def _settle(self, quiet: float = QUIET_SECONDS) -> None:
        """What a page shows before its answer arrives says nothing about the bug."""
        self._active_at = start = time.monotonic()
        while time.monotonic() - start < self._timeout / 1000:
            self._page.wait_for_timeout(50)
            if not self._pending and time.monotonic() - self._active_at >= quiet:
                return

    def _is_inside(self, url: str) -> bool:
        with suppress(ValueError):
            is_below = f"{urlsplit(url).path}/".startswith(self._folder)
            return is_below and host_of(url) == host_of(self._address)
        return False

    def _is_page(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _guard(self, route: Route) -> None:
        if route.request.is_navigation_request() and not self._is_inside(route.request.url):
            route.abort()
        else:
            route.continue_()

    def _on_request(self, request: Request) -> None:
        if self._is_page(request):
            self._pending.clear()
            self._fault = ""
            if not self._is_inside(request.url):
                place = urlsplit(request.url)
                self._failure = f"It would leave the address, for {place.hostname}{place.path}."
        if request.resource_type in ("document", "script", "fetch", "xhr"):
            self._pending.add(request)
            self._active_at = time.monotonic()

    def _on_response(self, response: Response) -> None:
        request, status = response.request, response.status
        answer = f"{urlsplit(request.url).path} answered {status}"
        # A form that refuses its input with a 400 or a 422 has loaded.
        is_refusal = request.method != "GET" and status in (400, 402, 409, 422)
        if status < 400 or is_refusal:
            return
        if self._is_page(request):
            self._failure = self._failure or f"The page did not load: {answer}."
        elif request in self._pending:
            self._fault = answer

    def _on_failure(self, request: Request) -> None:
        place = urlsplit(request.url)
        # Such as analytics, an embedded video or the probe. A page that needs one shows an error.
        is_foreign = place.netloc != urlsplit(self._address).netloc
        is_extra = is_foreign and request.resource_type in ("script", "document")
        # A page cancels requests as it moves on.
        if request.failure != "net::ERR_ABORTED":
            if self._is_page(request):
                self._failure = self._failure or f"The page did not load: {request.failure}."
            elif request in self._pending and not is_extra:
                self._fault = f"{place.netloc}{place.path} could not be reached"
        self._on_end(request)

    def _on_end(self, request: Request) -> None:
        if request in self._pending:
            self._pending.remove(request)
            self._active_at = time.monotonic()

    def _on_script_error(self, error: Error) -> None:
        self._fault = "a script failed"

    def _masked(self, text: str) -> str:
        for secret, _ in self._typed_secrets:
            text = text.replace(secret, "***")
        return text

    def _outcome(self, result: str, step: int, words: str, detail: str) -> PlayOutcome:
        hidden = [field for _, field in self._typed_secrets]
        hidden += [self._page.get_by_text(secret) for secret, _ in self._typed_secrets]
        picture = b""
        with suppress(Error):
            if self._judged and self._judged.is_visible():
                self._judged.scroll_into_view_if_needed()
        with suppress(Error):
            picture = self._page.screenshot(mask=hidden)
        printable = "".join(each if each.isprintable() else " " for each in self._masked(detail))
        return PlayOutcome(result, step, words, printable[:500], picture)


if __name__ == "__main__":
    outcome = play(**json.load(sys.stdin))
    print(json.dumps(asdict(outcome) | {"picture": base64.b64encode(outcome.picture).decode()}))

"""The calls that `reviewhub try` makes, to the server that its link names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from reviewhub.cli.server_client import TIMEOUT_SECONDS, ServerError
from reviewhub.config.version import VERSION
from reviewhub.core.domain.text import is_web_link
from reviewhub.recipes.domain import try_links, validation
from reviewhub.recipes.domain.try_links import LocalJob, printable

SOURCE_BYTES = 128 * 1024 * 1024


class NeedsEngine(ServerError):
    """The link is still good."""


class LinkClient:
    def __init__(self, link: str) -> None:
        self._base_url, _, self._token = link.strip().partition(f"{try_links.ROUTE}#")
        if not is_web_link(self._base_url) or not re.fullmatch(r"[\w-]+", self._token, re.ASCII):
            raise ServerError("That is not a whole link. Copy the command from the pull's page.")
        self._key = ""

    def start(self, *, has_engine: bool, has_terminal: bool) -> LocalJob:
        """Spends the link, unless the recipe needs what this machine lacks."""
        machine = {"has_engine": "yes" * has_engine, "has_terminal": "yes" * has_terminal}
        with self._post("start", token=self._token, **machine) as reply:
            try:
                local = LocalJob.model_validate_json(reply.read())
            except ValueError:
                raise ServerError(
                    f"{self._base_url} gave a reply that reviewhub {VERSION} cannot read. "
                    "Install the server's version."
                ) from None
        # Anyone can make a link to a server of their own, so its recipe is not taken on trust.
        for field, fault in validation.faults(local.job.recipe, local.job.secrets).items():
            raise ServerError(printable(f"The recipe's {field} is refused: {fault}"))
        self._key = local.key
        return local

    def download(self, archive: Path) -> bool:
        """False while the server is still fetching the commit from the forge."""
        with self._post("source", key=self._key) as reply, archive.open("wb") as file:
            for chunk in reply.iter_raw():
                file.write(chunk)
                if file.tell() > SOURCE_BYTES:
                    raise ServerError("The commit's files are too large.")
            return reply.status_code != httpx.codes.ACCEPTED

    def open_visit(self, origin: str) -> str:
        """Returns the page to open, with the probe's token."""
        with self._post("visit", key=self._key, origin=origin) as reply:
            reply.read()
            return reply.text

    def attach(self, transcript: str) -> None:
        with self._post("transcript", key=self._key, text=transcript):
            pass

    @contextmanager
    def _post(self, name: str, **form: str) -> Iterator[httpx.Response]:
        url = f"{self._base_url}{try_links.ROUTE}{name}"
        headers = {"User-Agent": f"ReviewHub/{VERSION}", "Accept-Encoding": "identity"}
        try:
            with httpx.stream(
                "POST", url, data=form, headers=headers, timeout=TIMEOUT_SECONDS
            ) as reply:
                if not reply.is_success:
                    raise self._refusal(reply)
                yield reply
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServerError(printable(f"Could not reach {self._base_url}: {error}")) from None

    def _refusal(self, reply: httpx.Response) -> ServerError:
        if not reply.headers.get("content-type", "").startswith("text/plain"):
            status = reply.status_code
            return ServerError(f"{self._base_url} did not answer like ReviewHub (HTTP {status}).")
        reply.read()
        cause = printable(" ".join(reply.text[:600].split()))
        return (NeedsEngine if reply.status_code == try_links.NEEDS_ENGINE else ServerError)(cause)

"""The calls that a runner makes."""

from pathlib import Path

import httpx
from pydantic import ValidationError

from reviewhub.config.errors import CannotStart
from reviewhub.config.version import VERSION
from reviewhub.recipes.domain.protocol import RunnerAssignments, RunnerHeartbeat
from reviewhub.replays.domain.protocol import (
    RunnerReplay,
    RunnerReplayReport,
    RunnerReplayRequest,
    RunnerReplays,
    RunOutcome,
)
from reviewhub.runner.checkout import MAX_BYTES
from reviewhub.runner.errors import JobFailed

_TIMEOUT_SECONDS = 20


class ServerUnavailable(Exception):
    """Worth another try."""


class ServerApi:
    def __init__(self, base_url: str, token: str) -> None:
        self.base_url = base_url
        self.client = httpx.AsyncClient(
            base_url=f"{base_url}/api/v1/runner/",
            headers={"Authorization": f"Bearer {token}", "User-Agent": f"ReviewHub/{VERSION}"},
            timeout=_TIMEOUT_SECONDS,
        )

    async def heartbeat(self, heartbeat: RunnerHeartbeat) -> RunnerAssignments:
        """Raises CannotStart if the server refuses this runner."""
        try:
            reply = await self.client.post("heartbeat", json=heartbeat.model_dump(mode="json"))
        except httpx.HTTPError as error:
            raise ServerUnavailable(
                f"Could not reach {self.base_url}: {error or 'timed out'}."
            ) from None
        if reply.status_code in (401, 403, 422) and (detail := _detail(reply)):
            cause = "Check REVIEWHUB_TOKEN." if reply.status_code == 401 else detail
            raise CannotStart(f"{self.base_url} refused this runner. {cause}")
        if not reply.is_success:
            raise ServerUnavailable(f"{self.base_url} answered with HTTP {reply.status_code}.")
        try:
            return RunnerAssignments.model_validate_json(reply.content)
        except ValidationError:
            # The error would quote the reply, with its secrets.
            raise ServerUnavailable(
                f"{self.base_url} did not answer like ReviewHub {VERSION}. Check "
                "REVIEWHUB_BASE_URL, and run the same version on both."
            ) from None

    async def replays(self, request: RunnerReplayRequest) -> list[RunnerReplay]:
        try:
            reply = await self.client.post("replays", json=request.model_dump())
            return RunnerReplays.model_validate_json(reply.raise_for_status().content).replays
        except (httpx.HTTPError, ValidationError):
            raise ServerUnavailable(
                f"{self.base_url} did not list this runner's replays."
            ) from None

    async def report_replay(self, run_id: int, runner_id: str, outcome: RunOutcome) -> None:
        """Raises JobFailed if the server refuses it. One that is no longer wanted is dropped."""
        body = RunnerReplayReport(runner_id=runner_id, outcome=outcome).model_dump(mode="json")
        try:
            reply = await self.client.post(f"replays/{run_id}/result", json=body)
        except httpx.HTTPError:
            raise ServerUnavailable from None
        if reply.is_server_error or reply.status_code == 429:
            raise ServerUnavailable
        if not reply.is_success and reply.status_code != 404:
            raise JobFailed(f"Its result was refused (HTTP {reply.status_code}). {_detail(reply)}")

    async def download(self, route: str, archive: Path) -> None:
        try:
            async with self.client.stream("GET", route) as reply:
                if reply.is_server_error or reply.status_code == 429:
                    raise ServerUnavailable
                if not reply.is_success:
                    raise JobFailed(f"The files could not be fetched (HTTP {reply.status_code}).")
                with archive.open("wb") as file:
                    async for chunk in reply.aiter_bytes():
                        file.write(chunk)
                        if file.tell() > MAX_BYTES:
                            raise JobFailed("The files are over the limit of 1 GB.")
        except httpx.HTTPError:
            raise ServerUnavailable from None


def _detail(reply: httpx.Response) -> str:
    try:
        return str(reply.json()["detail"])[:600]
    except (ValueError, KeyError, TypeError):
        return ""

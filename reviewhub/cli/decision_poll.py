"""Asking the server for a decision until there is one, for `reviewhub wait` and its MCP tool."""

import time
from collections.abc import Iterator
from typing import Any

from reviewhub.cli.server_client import ServerClient, ServerUnavailable
from reviewhub.reviews.domain.waiting import WaitOutcome

FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 15.0
# Short, so that a server that hangs cannot take a tool call past its client's time-out.
REPLY_SECONDS = 10.0
LONGEST_AWAY_SECONDS = 600.0


class DecisionPoll:
    def __init__(self, client: ServerClient, repository: str, sha: str, number: int | None) -> None:
        self._client = client
        self._query: dict[str, str | int] = {"repository": repository, "sha": sha}
        if number:
            self._query["number"] = number
        self._sha = sha.lower()
        self._was_head = False
        self._away: ServerUnavailable | None = None
        self.answer: dict[str, Any] = {}

    @property
    def news(self) -> str:
        return str(self._away or self.answer["reason"])

    def pauses(self, seconds: float) -> Iterator[float]:
        """Asks, and yields how long to sleep, until `answer` is final or the time is up."""
        answered_at = time.monotonic()
        deadline, pause = answered_at + seconds, FIRST_PAUSE_SECONDS
        while True:
            self._ask()
            now = time.monotonic()
            if self._away is None:
                answered_at = now
                if self.answer["outcome"] != WaitOutcome.WAITING or now >= deadline:
                    return
            elif now >= min(deadline, answered_at + LONGEST_AWAY_SECONDS):
                raise self._away
            yield min(max(pause, self._away.retry_seconds if self._away else 0), deadline - now)
            pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)

    def _ask(self) -> None:
        try:
            answer = self._client.call("GET", "/decision", REPLY_SECONDS, params=self._query)
        except ServerUnavailable as away:
            self._away = away
            return
        is_head = (answer["head_sha"] or "").startswith(self._sha)
        if self._was_head and not is_head and answer["outcome"] == WaitOutcome.WAITING:
            reason = f"{answer['head_sha'][:8]} has been pushed since."
            answer |= {"outcome": WaitOutcome.SUPERSEDED.value, "reason": reason}
        if answer["number"]:
            self._query["number"] = answer["number"]
        self.answer, self._was_head, self._away = answer, is_head, None

"""The contained browser, against a static site and a preview that the test serves."""

import asyncio
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.replays.domain.protocol import RunnerReplay
from reviewhub.runner import containment
from reviewhub.runner.browser import Browser
from reviewhub.runner.engine import Engine
from reviewhub.runner.replay import ReplayJob
from tests.replays.shop import FIXED, replay, served_shop
from tests.runner.podman import HOST
from tests.runner.sources import archive_of

TOTAL = {"page": "/", "element": {"locator": [{"by": "id", "value": "total"}], "text": "$95.00"}}


@pytest.fixture
def play(podman_with_browser, monkeypatch, tmp_path):
    for name, value in podman_with_browser.env.items():
        monkeypatch.setenv(name, value)

    async def played(given, files):
        engine, _ = await containment.check(await Engine.find("podman", owner=secrets.token_hex(8)))
        archive = tmp_path / "source.tar.gz"
        archive.write_bytes(archive_of(files or {}))
        job = ReplayJob(engine, given, tmp_path)
        try:
            return await job.play(Browser(engine), lambda it: it.start(archive))
        finally:
            await job.stop()
            await engine.remove_all()

    def in_a_thread(files=None, **given):
        # Another test's browser may have left an event loop on this one.
        with ThreadPoolExecutor() as pool:
            return pool.submit(asyncio.run, played(RunnerReplay(id=1, **given), files)).result()

    yield in_a_thread
    assert podman_with_browser.leftovers() == []


def test_a_static_site_is_served_to_the_browser(play):
    job = RunnerJob(
        id=1, sha="a" * 40, label="r", cache_scope="", recipe={"kind": "static"}, admission_key=""
    )
    files = {"index.html": "<p id=total>$105.00</p>"}

    outcome = play(files, replay=replay(TOTAL), environment=job)

    assert outcome.result == "now_right", outcome.detail
    assert outcome.picture.startswith(b"\x89PNG")


def test_a_private_preview_is_reached_only_where_any_address_is_allowed(play):
    with served_shop() as shop:
        url = shop.url.replace("127.0.0.1", HOST) + FIXED
        allowed = play(replay=replay(), preview_url=url, preview_reach="anything")
        refused = play(replay=replay(), preview_url=url, preview_reach="public")

    assert allowed.result == "now_right", allowed.detail
    assert (refused.result, refused.step) == ("could_not_replay", 1)
    assert "403" in refused.detail

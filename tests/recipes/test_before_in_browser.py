from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.db.models import F
from playwright.sync_api import expect

from reviewhub.models import Visit
from tests.browsing import signed_in
from tests.forges.loopback import LoopbackServer, Response
from tests.recipes.scripted_runner import SERVICE, ScriptedRunner, give_recipe


@pytest.fixture
def runner(hub):
    shop = LoopbackServer(lambda _: Response(200, b"<h1>Shop</h1>", {"Content-Type": "text/html"}))
    yield ScriptedRunner(hub, address=f"http://*.localhost:{urlsplit(shop.url).port}")
    shop.stop()


def test_time_in_before_does_not_count_and_time_after_open_does(
    live_server, hub, reviewer, runner, page
):
    give_recipe(hub, **SERVICE)
    number = hub.forge.open_agent_pull()
    hub.sync()
    runner.finish()

    def spend(seconds, after):
        with page.context.expect_page() as opened:
            page.get_by_role("button", name=after).click()
        expect(opened.value.get_by_role("heading")).to_be_visible()
        opened.value.close()
        # The server believes no more time than its own clock has seen.
        first = Visit.objects.earliest("pk")
        Visit.objects.filter(pk=first.pk).update(opened_at=F("opened_at") - timedelta(hours=1))
        page.evaluate("dispatchEvent(new Event('blur'))")
        page.clock.fast_forward(seconds * 1000)
        with page.expect_response(lambda reply: "away=" in (reply.request.post_data or "")):
            page.evaluate("dispatchEvent(new Event('focus'))")
        return sum(Visit.objects.values_list("away_seconds", flat=True))

    with signed_in(page, live_server, reviewer):
        page.clock.install(time=0)
        page.goto(live_server.url + hub.pull(number).get_absolute_url())

        assert spend(20, after="Open this change") == pytest.approx(20, abs=5)
        assert spend(100, after="Before") == pytest.approx(20, abs=5)
        assert spend(15, after="Open this change") == pytest.approx(35, abs=8)

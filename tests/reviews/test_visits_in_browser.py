import pytest
from django.conf import settings
from playwright.sync_api import expect

from reviewhub.models import HumanCheck, Repository, Visit
from reviewhub.reviews.domain.visits import loader_hash, loader_tag, script_tag
from tests.forges.loopback import LoopbackServer, Response
from tests.stories.hub import NEW_FLOW

# A single-page app with a hash router, which shows the route that it last saw.
APP = """<!doctype html><head>{tag}<meta name="commit" content="{sha}"></head>
<h1></h1><input aria-label="Card"><a href="/next?card=4242">Next</a>
<button onclick="history.pushState(null, '', '/pay?card=4242');
  throw Error('No reply from /charge?card=4242')">Pay</button>
<script>(onhashchange = () => document.querySelector("h1").textContent = "At " + location.hash)()
</script>"""
BLOCK_STORAGE = "Object.defineProperty(window, 'sessionStorage', {get() { throw Error('No') }})"


@pytest.fixture
def show(live_server, hub, reviewer, page):
    session = reviewer.client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies(
        [{"name": session.key, "value": session.value, "url": live_server.url}]
    )
    yield lambda number: page.goto(live_server.url + hub.pull(number).get_absolute_url())
    # Reports sent on leaving would race the emptying of the database.
    page.context.set_offline(True)
    page.context.close()


@pytest.fixture(params=[script_tag, loader_tag])
def tag(request, live_server):
    return request.param(live_server.url)


@pytest.fixture
def headers():
    return {"Content-Type": "text/html"}


@pytest.fixture
def preview(live_server, hub, tag, headers):
    """A pull and its preview's address: on our host, where cookies would go, at another port."""
    Repository.objects.update(uses_probe=True)
    number = hub.ready_pull(files=NEW_FLOW)
    body = APP.format(tag=tag, sha=hub.forge.head(number)).encode()
    server = LoopbackServer(lambda request: Response(200, body, headers))
    yield number, f"{live_server.url.rpartition(':')[0]}:{server.url.rpartition(':')[2]}"
    server.stop()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_preview(page):
    with page.context.expect_page() as opened:
        button(page, "Open preview").click()
    return opened.value


def sign_off(page, name="Sign off"):
    for radio in page.get_by_role("radio", name="OK").all():
        radio.check()
    button(page, name).click()
    expect(page.get_by_text("You signed off")).to_be_visible()
    return HumanCheck.objects.get().grade


def test_using_a_preview_on_another_origin_earns_interacted_without_cookies(
    show, hub, page, preview
):
    number, address = preview
    hub.deploy(number, url=f"{address}/#/cart")
    calls = []
    page.context.on("request", lambda call: "/probe" in call.url and calls.append(call))
    show(number)

    app = open_preview(page)
    app.wait_for_url(f"{address}/#/cart")
    expect(app.get_by_role("heading")).to_have_text("At #/cart")
    expect(page.get_by_text("The probe saw 1 page")).to_be_visible()
    button(app, "Pay").dispatch_event("click")
    expect(page.get_by_text("1 script error")).to_be_visible()
    assert Visit.objects.get().grade == "opened"

    app.get_by_label("Card").press_sequentially("4242")
    app.get_by_role("link", name="Next").click()
    expect(page.get_by_text("The probe saw 3 pages, 1 click")).to_be_visible()

    visit = Visit.objects.get()
    assert visit.pages == ["/#/cart", "/pay", "/next"]
    assert visit.errors == ["Uncaught Error: No reply from /charge"]
    assert visit.probe_sha == hub.forge.head(number)
    assert visit.active_seconds > 0
    assert not any("4242" in (call.post_data or "") for call in calls)
    sent = {call.url.rpartition("/")[2]: call for call in reversed(calls)}
    assert {name for name in sent if not name.endswith(".js")} == {"key", "report"}
    for call in sent.values():
        assert call.all_headers()["origin"] == address
        assert "cookie" not in call.all_headers()
    assert "reviewhub_session" in [cookie["name"] for cookie in page.context.cookies(address)]
    assert sign_off(page) == "interacted"
    assert hub.status(number) == "success"


def test_the_probe_is_idle_without_a_token_and_harmless_when_things_fail(show, hub, page, preview):
    number, address = preview
    hub.deploy(number, url=f"{address}/")
    calls, errors = [], []
    page.context.add_init_script(f"if (location.origin === '{address}') {BLOCK_STORAGE}")
    page.context.on("request", lambda call: "/probe/" in call.url and calls.append(call))
    page.context.on("weberror", errors.append)
    page.goto(address)
    page.get_by_role("link", name="Next").click()
    show(number)
    assert calls == []

    app = open_preview(page)
    app.wait_for_url(f"{address}/")
    expect(app.get_by_role("heading")).to_have_text("At")
    app.get_by_label("Card").click()
    expect(page.locator("#visits")).to_contain_text("Interacted")

    page.context.route("**/probe/*", lambda route: route.abort())
    with app.expect_event("requestfailed"):
        app.get_by_label("Card").press_sequentially("42")
    expect(app.get_by_label("Card")).to_have_value("42")
    assert errors == []


@pytest.mark.parametrize("tag", [loader_tag], indirect=True)
def test_the_loader_reaches_reviewhub_only_during_a_visit(
    show, hub, page, preview, headers, live_server
):
    number, address = preview
    allowed = f"script-src {loader_hash(live_server.url)} {live_server.url}"
    headers["Content-Security-Policy"] = allowed
    hub.deploy(number, url=f"{address}/")
    calls = []
    page.context.on("request", lambda call: "/probe" in call.url and calls.append(call.url))
    page.goto(address)
    page.get_by_role("link", name="Next").click()
    page.wait_for_load_state("networkidle")
    assert calls == []

    show(number)
    app = open_preview(page)
    expect(page.get_by_text("The probe saw 1 page")).to_be_visible()
    app.get_by_role("link", name="Next").click()
    expect(page.get_by_text("The probe saw 2 pages")).to_be_visible()
    assert sign_off(page) == "interacted"

    with app.expect_response(lambda reply: reply.status == 410):
        app.get_by_label("Card").click()
    app.reload(wait_until="networkidle")
    calls.clear()
    app.reload(wait_until="networkidle")
    assert calls == []


def test_pressing_the_button_earns_opened(show, hub, page, live_server):
    number = hub.ready_pull()
    hub.deploy(number, url=f"{live_server.url}/healthz")
    show(number)

    open_preview(page).wait_for_url("**/healthz")

    assert sign_off(page) == "opened"


def test_a_local_run_earns_ran(show, hub, page):
    number = hub.ready_pull(files=NEW_FLOW)
    hub.deploy(number, state="failed")
    show(number)

    page.get_by_label("What you ran and saw").fill("Ran the checkout; the card was taken.")
    button(page, "I ran it").click()

    assert sign_off(page) == "ran"
    assert hub.status(number) == "success"


def test_a_sign_off_without_opening_is_warned_of_and_recorded_as_that(show, hub, page):
    number = hub.ready_pull(files=NEW_FLOW)
    show(number)
    expect(page.get_by_text("You have not opened or run this revision")).to_be_visible()

    assert sign_off(page, "Sign off without opening") == "none"
    assert hub.status(number) == "pending"

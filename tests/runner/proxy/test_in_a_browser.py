"""What only a browser can show: cookies across sites, content security policies, TLS."""

import re
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest
from aiohttp import web
from playwright.sync_api import expect

from reviewhub.runner.proxy.server import Proxy
from tests.forges.loopback import LoopbackServer, Response
from tests.installation import ROOT, free_port, is_listening, wait_until
from tests.services import CHROMIUM_FLAGS

DOMAIN = "previews.example.net"


@pytest.fixture
def hub():
    """ReviewHub as an environment's page sees it: the real probe, and an ear for its calls."""
    calls = []

    def answer(request):
        headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript"}
        if request.path.endswith(".js"):
            return Response(200, (ROOT / f"static/reviews{request.path}").read_bytes(), headers)
        calls.append(request.body.decode())
        return Response(200, b'{"key": "sample"}', headers | {"Content-Type": "text/plain"})

    server = LoopbackServer(answer)
    server.calls = calls
    yield server
    server.stop()


def arrive(page, hub, link):
    """From another site, as ReviewHub's Open does."""
    page.goto(hub.url)
    with page.expect_navigation(url=lambda url: hub.url not in url and ".reviewhub" not in url):
        page.evaluate("link => { location = link }", link)


def html(text, **headers):
    async def handler(request):
        return web.Response(text=text, content_type="text/html", headers=headers)

    return handler


@pytest.mark.parametrize("place", ["header", "meta"])
@pytest.mark.parametrize(
    ("policy", "own_script_runs"),
    [
        ("default-src 'none'", False),
        ("default-src 'self'; script-src 'unsafe-inline'", True),
        ("script-src-elem 'nonce-abc' 'strict-dynamic'; connect-src 'none'", False),
    ],
)
def test_the_probe_runs_under_a_strict_policy(page, serve, hub, place, policy, own_script_runs):
    meta = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    text = f"<!doctype html>{meta * (place == 'meta')}<h1>Shop</h1><script>ran = true</script>"
    headers = {"Content-Security-Policy": policy} if place == "header" else {}
    site = serve(html(text, **headers), probe_url=f"{hub.url}/probe.js")

    arrive(page, hub, site.link("/cart?size=2#/items") + "#reviewhub=sample-token")

    expect(page.get_by_role("button", name="Report this")).to_be_visible()
    assert page.url == f"{site.origin}/cart?size=2#/items"
    assert "token=sample-token" in hub.calls
    wait_until(lambda: any(f"commit={site.job.sha}" in call for call in hub.calls), "it", 20)
    assert page.evaluate("!!window.ran") is own_script_runs
    assert page.evaluate("document.cookie") == ""


def test_a_before_page_is_marked(page, serve, hub):
    policy = {"Content-Security-Policy": "default-src 'none'"}
    site = serve(html("<h1>Shop</h1>", **policy), is_before=True)

    arrive(page, hub, site.link())

    mark = page.evaluate("getComputedStyle(document.documentElement, '::after').content")
    assert mark == '"Before this change"'


def test_a_service_worker_does_not_swallow_the_next_open(page, serve, hub, tmp_path):
    (tmp_path / "index.html").write_text("<h1>Shop</h1>")
    (tmp_path / "worker.js").write_text(
        'addEventListener("fetch", event => event.respondWith(new Response("Cached")))'
    )
    site = serve(tmp_path)
    arrive(page, hub, site.link())
    page.evaluate("navigator.serviceWorker.register('/worker.js')")
    page.evaluate("navigator.serviceWorker.ready")

    arrive(page, hub, site.link("/cart"))

    expect(page.get_by_text("Cached")).to_be_visible()
    assert page.url == f"{site.origin}/cart"


@pytest.fixture
def caddy(tmp_path):
    """The manual's configuration in front of a proxy. Gives that proxy, and the public port."""
    if not shutil.which("caddy"):
        pytest.skip("needs caddy on PATH")
    manual = (ROOT / "docs/set-up/recipes.md").read_text()
    site = re.search(r"```caddyfile\n(.*?)```", manual, re.DOTALL)[1]
    certificate = ["-subj", "/CN=sample", "-addext", f"subjectAltName=DNS:*.{DOMAIN}"]
    files = ["-keyout", tmp_path / "previews.key", "-out", tmp_path / "previews.crt"]
    new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    subprocess.run([*new, *certificate, *files], check=True, capture_output=True)
    port = free_port()
    with Proxy(host="127.0.0.1", port=0, scheme="https") as proxy:
        options = f"admin off\nauto_https disable_redirects\nhttps_port {port}\n"
        site = site.replace("/etc/caddy", str(tmp_path)).replace(":8100", f":{proxy.port}")
        (tmp_path / "Caddyfile").write_text(f"{{\n{options}default_bind 127.0.0.1\n}}\n{site}")
        env = {"HOME": str(tmp_path)}
        with subprocess.Popen([shutil.which("caddy"), "run"], cwd=tmp_path, env=env) as process:
            try:
                wait_until(lambda: is_listening(port), "Caddy", 30)
                yield proxy, port
            finally:
                process.kill()


@pytest.fixture
def page_on_a_domain(browser, chromium):
    flags = [
        *CHROMIUM_FLAGS,
        f"--host-resolver-rules=MAP *.{DOMAIN} 127.0.0.1",
        "--no-proxy-server",
    ]
    with browser.browser_type.launch(executable_path=chromium, args=flags) as launched:
        yield launched.new_page(ignore_https_errors=True)


_TALK = """origin => new Promise(done => {
    const socket = new WebSocket(origin.replace("http", "ws") + "/socket");
    socket.onmessage = event => done(event.data);
    socket.onerror = () => done("refused");
})"""
_MEDDLE = """async origin => {
    const tries = ["cors", "no-cors"].flatMap(mode => ["GET", "POST"].map(method =>
        fetch(origin + "/meddled", {mode, method, credentials: "include"})));
    for (const tag of ["img", "script", "iframe"]) {
        const element = Object.assign(document.createElement(tag), {src: origin + "/meddled"});
        tries.push(new Promise(done => element.onload = element.onerror = done));
        document.body.append(element);
    }
    await Promise.allSettled(tries);
}"""


def test_behind_the_manuals_tls_proxy_one_pull_cannot_reach_another(
    caddy, page_on_a_domain, serve, hub
):
    (proxy, port), page, seen = caddy, page_on_a_domain, []

    async def shop(request):
        seen.append(request.path)
        if request.path != "/socket":
            return web.Response(text="<h1>Shop</h1>", content_type="text/html")
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_str(request.headers["X-Forwarded-Proto"])
        return socket

    one, other = (serve(handler, through=proxy) for handler in (shop, html("<h1>Other</h1>")))
    for site in (one, other):
        site.origin = f"https://{site.job.label}.{DOMAIN}:{port}"
    arrive(page, hub, one.link())
    assert page.evaluate(_TALK, one.origin) == "https"

    arrive(page, hub, other.link())
    page.evaluate(_MEDDLE, one.origin)
    assert page.evaluate(_TALK, one.origin) == "refused"
    page.evaluate("link => { location = link }", f"{one.origin}/meddled")
    expect(page.get_by_role("heading", name="Another site sent you here")).to_be_visible()
    assert "/meddled" not in seen

    page.get_by_role("link").click()
    expect(page.get_by_role("heading", name="Shop")).to_be_visible()
    assert urlsplit(page.url).path == "/meddled"

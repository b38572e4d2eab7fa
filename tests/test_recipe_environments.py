"""From a repository to an opened environment, with real Gitea, Podman, server and browser."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.installation import REVIEWHUB, free_port, wait_until

PASSWORD = "sample-password"
PAGE = (
    "<!doctype html><meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">"
    "<title>Shop</title><h1>{}</h1><a href=/stock>Stock</a>"
)
SHOP = """
import http.server, sqlite3

class Shop(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/stock":
            return super().do_GET()
        count, item = sqlite3.connect("shop.db").execute("SELECT count, item FROM stock").fetchone()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<h1>{}: %d %s</h1>" % (count, item.encode()))

http.server.ThreadingHTTPServer(("", 8000), Shop).serve_forever()
"""
SEED = """
import sqlite3
sqlite3.connect("shop.db").executescript(
    "CREATE TABLE stock (count, item); INSERT INTO stock VALUES (3, 'teapots')"
)
"""
DOCKERFILE = """FROM {0.relay_image}
COPY --from={0.image} /bin/busybox /bin/sh
WORKDIR /shop
COPY . .
CMD ["python3", "shop.py"]
"""
LAST_USE = """
from datetime import timedelta
from reviewhub.config import clock
from reviewhub.models import EnvironmentJob
head = EnvironmentJob.objects.filter(purpose="head")
"""
SAVE_RECIPE = """
from reviewhub.models import Repository
from reviewhub.recipes.actions.recipes import save_recipe
from reviewhub.recipes.domain.recipe import Recipe
save_recipe(repository=Repository.objects.get(), recipe=Recipe(**{!r}), actor=None)
"""


def shell(hub, *args, stdin=""):
    result = hub.run(*args, stdin=stdin)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def connect_and_sign_in(hub, gitea, page):
    shell(hub, "user", "add", "admin", "--role", "admin", "--password-stdin", stdin=PASSWORD)
    where = (gitea.path, "--url", gitea.web_url, "--visible-to", "everyone")
    shell(hub, "connect", "gitea", *where, "--token-stdin", stdin=gitea.token)
    page.goto(f"{hub.url}/accounts/login/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def await_button(page, name, beside=""):
    def is_there():
        page.reload()
        page.wait_for_timeout(500)
        button = page.get_by_role("button", name=name, disabled=False)
        return button.count() and beside in page.content()

    wait_until(is_there, name)


def open_pull_page(page, hub):
    page.goto(hub.url)
    link = page.get_by_role("link", name="Shorten sessions")
    wait_until(lambda: page.reload() and link.count(), "the pull")
    link.click()


def press(page, name, shows):
    with page.expect_popup() as opened:
        page.get_by_role("button", name=name).click()
    expect(opened.value.get_by_role("heading", name=shows)).to_be_visible(timeout=120_000)
    return opened.value


def visits(hub):
    code = "from reviewhub.models import Visit\nfor v in Visit.objects.order_by('pk'):\n"
    return hub.python(f"{code} print(v.grade, v.counts, *v.pages)").splitlines()


def await_visits(hub, expected):
    """The probe reports every three seconds."""
    deadline = time.monotonic() + 20
    while (found := visits(hub)) != expected and time.monotonic() < deadline:
        time.sleep(1)
    assert found == expected


def is_refused(tab):
    return "Open this from ReviewHub" in tab.reload().text()


def assert_a_stranger_is_refused(browser, address):
    with browser.new_context() as stranger:
        assert stranger.new_page().goto(address).status == 403
        expect(stranger.pages[0].get_by_text("Open this from ReviewHub")).to_be_visible()


@pytest.mark.parametrize("postgres", [False, True], ids=["one process", "postgresql and celery"])
def test_plain_html_is_opened_and_probed_with_no_runner(install, gitea, browser, page, postgres):
    gitea.add_branch("main", {"index.html": PAGE.format("Old shop"), ".env": "KEY=sample"})
    number = gitea.open_agent_pull(
        files={"index.html": PAGE.format("New shop"), "src/auth/limit.js": "LIMIT = 1\n"}
    )
    hub = install(postgres=postgres)
    server = hub.serve()
    if postgres:
        hub.worker()
        hub.beat()
    connect_and_sign_in(hub, gitea, page)

    page.goto(f"{hub.url}/settings/repositories/1/recipe/")
    page.get_by_role("button", name="Use this recipe").click()
    open_pull_page(page, hub)
    await_button(page, "Open this change")
    shop = press(page, "Open this change", shows="New shop")

    expect(shop.get_by_role("button", name="Report this")).to_be_visible()
    shop.get_by_role("heading").click()
    await_visits(hub, ["interacted True /"])
    assert re.fullmatch(r"http://[\w-]+\.localhost:\d+/", shop.url)
    assert_a_stranger_is_refused(browser, shop.url)
    assert shop.goto(f"{shop.url}.env").status == 404
    press(page, "Before", shows="Old shop")

    # Reading it is use, or it would stop in five minutes.
    hub.python(f"{LAST_USE}head.update(used_at=clock.now() - timedelta(minutes=25))")
    shop.reload()
    is_in_use = f"{LAST_USE}print(clock.age(head.get().used_at) < timedelta(minutes=5))"
    wait_until(lambda: hub.python(is_in_use) == "True", "the request to count as use", 60)

    server.terminate()
    server.wait()
    hub.serve()
    shop.go_back()
    assert "New shop" in shop.reload().text()

    gitea.close(number)
    wait_until(lambda: is_refused(shop), "the environment to go")
    wait_until(lambda: not any((hub.data_dir / "static-sites").iterdir()), "its files to go")


def test_a_service_is_built_compared_rebuilt_and_removed(install, gitea, podman, browser, page):
    files = {"index.html": PAGE.format("Shop"), "shop.py": SHOP.format("In stock"), "seed.py": SEED}
    gitea.add_branch("main", files | {"Dockerfile": DOCKERFILE.format(podman)})
    number = gitea.open_agent_pull(
        files={"shop.py": SHOP.format("Left"), "src/auth/limit.js": "LIMIT = 1\n"}
    )
    hub = install()
    hub.serve()
    connect_and_sign_in(hub, gitea, page)
    recipe = {"kind": "service", "dockerfile": "Dockerfile", "seed": "python3 seed.py"}
    hub.python(SAVE_RECIPE.format(recipe))
    token = shell(hub, "token", "add", "builder", "--scope", "runner")
    hub.env |= podman.env | {"REVIEWHUB_TOKEN": token}
    place = ["--port", str(free_port()), "--work-dir", str(hub.directory / "runner")]
    runner = hub.start("runner", [*REVIEWHUB, "runner", "--engine", "podman", *place])

    open_pull_page(page, hub)
    await_button(page, "Open this change")
    shop = press(page, "Open this change", shows="Shop")
    expect(shop.get_by_role("button", name="Report this")).to_be_visible()
    shop.get_by_role("link", name="Stock").click()
    expect(shop.get_by_role("heading", name="Left: 3 teapots")).to_be_visible()
    probed = ["interacted True / /stock"]
    await_visits(hub, probed)
    assert_a_stranger_is_refused(browser, shop.url)

    before = press(page, "Before", shows="In stock: 3 teapots")
    assert before.url.endswith("/stock")
    mark = before.evaluate("getComputedStyle(document.documentElement, '::after').content")
    assert mark == '"Before this change"'
    assert before.locator("script").count() == 0
    assert visits(hub) == probed

    pushed = gitea.push(number, {"index.html": PAGE.format("Better shop")})
    await_button(page, "Open this change", beside=pushed[:7])
    rebuilt = press(page, "Open this change", shows="Better shop")
    assert is_refused(shop)

    assert gitea.merge(number)
    wait_until(lambda: is_refused(rebuilt), "the environment to go")
    wait_until(lambda: not podman.run("ps", "--all", "--quiet").strip(), "its containers to go")
    runner.terminate()
    runner.wait()
    assert podman.leftovers() == []

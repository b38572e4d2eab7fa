import os

import pytest

from reviewhub.runner.proxy.static import StaticFiles


@pytest.fixture
def checkout(tmp_path):
    files = {
        "private.txt": "secret",
        "site/.env": "secret",
        "site/.git/config": "secret",
        "site/index.html": "home",
        "site/about.html": "about",
        "site/docs/index.html": "docs",
        "site/é b.txt": "é",
        "site/app.mjs": "0123456789",
        "site/style.css": "",
        "site/logo.svg": "",
        "site/code.wasm": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "site/link.txt").symlink_to("../private.txt")
    (tmp_path / "site/app.mjs.gz").symlink_to("../private.txt")
    (tmp_path / "site/up").symlink_to("..")
    os.mkfifo(tmp_path / "site/pipe")
    return tmp_path


@pytest.fixture
def site(serve, checkout):
    return serve(StaticFiles(checkout, "site"))


def test_pages_are_found_as_on_a_static_host(site):
    paths = ["/", "/about", "/docs/", "/%C3%A9%20b.txt"]

    assert [site.get(path).text for path in paths] == ["home", "about", "docs", "é"]
    assert site.get("/docs?a=1").headers["Location"] == "/docs/?a=1"
    assert site.get("//docs").headers["Location"] == "/docs/"
    assert site.get("/app.mjs", {"Range": "bytes=2-4", "Accept-Encoding": "gzip"}).text == "234"
    assert site.get("/", method="POST").status_code == 405


def test_files_have_the_types_that_browsers_insist_on(site):
    paths = ["/app.mjs", "/style.css", "/logo.svg", "/code.wasm"]

    kinds = [site.get(path).headers["Content-Type"].partition(";")[0] for path in paths]

    assert kinds == ["text/javascript", "text/css", "image/svg+xml", "application/wasm"]


def test_nothing_but_the_folders_regular_files_is_served(site):
    paths = ["/.env", "/%2eenv", "/.git/config", "/link.txt", "/up/private.txt", "/pipe"]
    paths += [
        "/../private.txt",
        "/%2e%2e%2fprivate.txt",
        "/..\\private.txt",
        "/%00",
        "/" + "a" * 999,
    ]

    assert {path: site.get(path).status_code for path in paths} == dict.fromkeys(paths, 404)


def test_the_folder_itself_may_not_be_a_link(serve, checkout):
    assert serve(StaticFiles(checkout, "site/up")).get("/private.txt").status_code == 404


def test_a_missing_page_goes_to_the_app_or_the_sites_own_error_page(serve, checkout):
    app = serve(StaticFiles(checkout, "site", is_app=True))

    assert app.get("/cart/3").text == "home"
    assert app.get("/missing.js").status_code == 404

    (checkout / "site/404.html").write_text("lost")

    reply = app.get("/cart/3")
    assert (reply.status_code, reply.text) == (404, "lost")

import gzip
import re
import zlib

import pytest
from aiohttp import web

PROBE = "https://hub.example/probe.js"
TAG = re.compile(r'<script [^>]*src="https://hub.example/probe.js"[^>]*></script>')


def page(body, kind="text/html", **headers):
    async def handler(request):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return web.Response(body=body, headers={"Content-Type": kind, **named})

    return handler


@pytest.mark.parametrize(
    "marked",
    [
        '<!DOCTYPE html>\r\n<html lang="en"><HEAD><meta charset="utf-8">@<title>é</title></HEAD>',
        "\ufeff<!doctype html><!-- <head> -->@<h1>No head</h1>",
        '<html data-x="a>b">@<header>Not a head</header>',
        "@Only text",
        "<!doctype html>@<p>" + "long " * 100_000,
    ],
    ids=range(5),
)
def test_the_probe_comes_after_the_doctype_and_nothing_else_changes(serve, marked):
    reply = serve(page(marked.replace("@", "").encode()), probe_url=PROBE).get()

    assert TAG.sub("@", reply.content.decode()) == marked
    assert 'data-commit="c0ffee1' in reply.text


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16", "utf-16-be"])
def test_a_page_keeps_its_encoding(serve, encoding):
    kind = f"text/html; charset={encoding.replace('-be', 'be')}"
    reply = serve(page("<html><p>日本語".encode(encoding), kind), probe_url=PROBE).get()

    assert TAG.sub("@", reply.content.decode(encoding)) == "<html>@<p>日本語"


@pytest.mark.parametrize(("name", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_page_gets_the_probe(serve, name, pack):
    text = "<p>" + "a" * 500_000
    reply = serve(page(pack(text.encode()), Content_Encoding=name), probe_url=PROBE).get()

    assert TAG.sub("@", reply.text) == "@" + text


def test_only_whole_pages_of_a_probed_job_are_changed(serve):
    fetched = {"Sec-Fetch-Dest": "empty"}

    assert serve(page(b"<html>")).get().text == "<html>"
    assert serve(page(b"<html>", "text/plain"), probe_url=PROBE).get().text == "<html>"
    assert serve(page(b"<li>row"), probe_url=PROBE).get(headers=fetched).text == "<li>row"


def test_a_policy_is_widened_for_the_probe_alone(serve):
    site = serve(page(b"<p>", Content_Security_Policy="default-src 'none'"), probe_url=PROBE)

    assert site.get().headers.get_list("Content-Security-Policy")[0] == (
        "default-src 'none'; script-src https://hub.example/probe.js https://hub.example/probe/; "
        "connect-src https://hub.example/probe/"
    )

import io
import socket
import threading
from contextlib import ExitStack, closing

import pytest
from pydantic import TypeAdapter

from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
    TokenRejected,
)
from reviewhub.core.adapters.http import ForgeClient
from tests.forges.loopback import LoopbackServer, Response, json_response

TOKEN = "very-secret-token"
NUMBERS = TypeAdapter(list[int])
HTML = {"Content-Type": "text/html"}


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(response, **options):
            server = LoopbackServer(lambda request: response)
            stack.callback(server.stop)
            client = ForgeClient(server.url, token=TOKEN, **options)
            return server, stack.enter_context(closing(client))

        yield start


@pytest.mark.parametrize(
    ("response", "error", "cause"),
    [
        (json_response({"message": TOKEN}, 401), TokenRejected, "refused the token"),
        (json_response({"message": f"{TOKEN}\nneeds scope"}, 403), ForgeRefused, "needs scope"),
        (json_response({}, 404), NotFound, "not found"),
        (json_response([], 422), ForgeError, "HTTP 422"),
        (Response(502, b"<html>", HTML), ForgeUnavailable, "HTTP 502"),
        (Response(404, b"<html>", HTML), ForgeError, "Check the URL"),
        (Response(200, b"<html>", HTML), ForgeError, "Check the URL"),
        (Response(200, b"[" * 100_000), ForgeError, "Check the URL"),
        (json_response({"other": TOKEN}), ForgeError, "Unexpected reply"),
        (Response(200, b"[1", {"Content-Length": "9"}), ForgeUnavailable, "broke"),
        (Response(302, headers={"Location": "/again"}), ForgeError, "keeps redirecting"),
    ],
)
def test_a_failure_is_one_line_without_the_token(serve, response, error, cause):
    _, client = serve(response)

    with pytest.raises(error, match=cause) as caught:
        client.get("/numbers").read(NUMBERS)

    assert caught.type is error
    assert TOKEN not in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("status", "retry_after", "wait"),
    [(429, "7", 7), (403, "7", 7), (429, "soon", 60), (429, "Wed, 21 Oct 2015 07:28:00 GMT", 1)],
)
def test_a_rate_limit_says_how_long_to_wait(serve, status, retry_after, wait):
    _, client = serve(Response(status, headers={"Retry-After": retry_after}))
    with pytest.raises(RateLimited) as caught:
        client.get("/")
    assert caught.value.wait_seconds == wait


def test_a_refused_connection_and_a_silent_server_are_told_apart():
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{port.getsockname()[1]}"
        with closing(ForgeClient(url, timeout_seconds=0.2)) as client:
            with pytest.raises(ForgeUnavailable, match="refused the connection"):
                client.get("/")
            port.listen()
            with pytest.raises(ForgeUnavailable, match="in time"):
                client.get("/")


def test_https_to_a_plain_server_is_a_tls_failure():
    def greet(port):
        with port.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as port:
        threading.Thread(target=greet, args=[port], daemon=True).start()
        client = ForgeClient(f"https://127.0.0.1:{port.getsockname()[1]}")
        with closing(client), pytest.raises(ForgeUnavailable, match="TLS failed"):
            client.get("/")


def test_the_token_never_follows_a_redirect_or_a_link_to_another_host(serve):
    elsewhere, _ = serve(json_response([]))
    _, redirected = serve(Response(302, headers={"Location": elsewhere.url}))
    link = {"Link": f'<{elsewhere.url}/numbers?page=2>; rel="next"'}
    server, linked = serve(json_response([1], headers=link))

    with pytest.raises(ForgeError, match="redirects to"):
        redirected.get("/")
    with pytest.raises(ForgeError, match="more than 3 pages"):
        list(linked.pages("/numbers", max_pages=3))

    assert (len(server.requests), elsewhere.requests) == (3, [])


def test_an_oversized_reply_is_cut_and_never_parsed(serve):
    _, client = serve(json_response([1] * 100), max_reply_bytes=10)

    reply = client.get("/")

    assert (reply.cut_short, len(reply.body)) == (True, 10)
    with pytest.raises(ForgeError, match="too large"):
        reply.read(NUMBERS)


@pytest.mark.parametrize(
    "url", ["git.example", "ftp://git.example", "http://", "http://a:b@git.example", "http://a:x"]
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(ForgeError, match="must look like"):
        ForgeClient(url)


def test_a_token_that_cannot_be_a_header_is_refused():
    with pytest.raises(ForgeRefused, match="Copy it again"):
        ForgeClient("https://git.example", token="one\ntwo")


def test_a_download_follows_a_redirect_to_another_host_without_the_token(serve):
    storage = LoopbackServer(lambda request: Response(200, str(request.headers).encode()))
    _, client = serve(
        Response(302, headers={"Location": storage.url}), token_header="PRIVATE-TOKEN"
    )
    echoed = io.BytesIO()

    client.download("/archive", echoed, most_bytes=1000)
    storage.stop()

    assert b"User-Agent: ReviewHub" in echoed.getvalue()
    assert TOKEN.encode() not in echoed.getvalue()

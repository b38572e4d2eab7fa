"""Pages while 50 uploads crawl or stall, against the same pages with none."""

import select
import socket
import threading
from contextlib import ExitStack, contextmanager
from statistics import median

CLIENTS = 50
UPLOAD_BYTES = 40 * 1024 * 1024
# 100 KB a second.
CHUNK_BYTES, CHUNK_SECONDS = 10_000, 0.1
# A stalled upload is dropped after 30 seconds, so each is begun afresh for a few rounds.
ROUNDS_A_TURN = 10
PAGES = ("ping", "queue", "pull")


def worst_ratio(hub, browser, pages, rounds):
    """The largest ratio of a page's median times, with that page's name."""
    idle, loaded = {name: [] for name in PAGES}, {name: [] for name in PAGES}
    for _ in range(-(-rounds // ROUNDS_A_TURN)):
        _time(pages, idle)
        with _uploading(hub, browser):
            _time(pages, loaded)
    return max((median(loaded[name]) / median(idle[name]), name) for name in PAGES)


def _time(pages, times):
    for name in PAGES * ROUNDS_A_TURN:
        times[name].append(getattr(pages, name)().seconds)


@contextmanager
def _uploading(hub, browser):
    """Signed in, to the route for screenshots. Half crawl, and half stall."""
    [(pull_id,)] = hub.rows("SELECT min(id) FROM reviewhub_pull WHERE state = 'open'")
    cookie = "; ".join(f"{name}={value}" for name, value in browser.cookies.items())
    head = (
        f"POST /pulls/{pull_id}/findings/ HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: {cookie}\r\n"
        f"Content-Type: multipart/form-data; boundary=cut\r\nContent-Length: {UPLOAD_BYTES}\r\n\r\n"
        '--cut\r\nContent-Disposition: form-data; name="screenshots"; filename="a.png"\r\n\r\n'
    )
    ending = threading.Event()
    with ExitStack() as stack:
        address = ("127.0.0.1", hub.port)
        uploads = [stack.enter_context(socket.create_connection(address)) for _ in range(CLIENTS)]
        for upload in uploads:
            upload.sendall(head.encode())

        def crawl():
            while not ending.wait(CHUNK_SECONDS):
                for upload in uploads[::2]:
                    upload.sendall(bytes(CHUNK_BYTES))

        crawler = threading.Thread(target=crawl)
        crawler.start()
        try:
            ending.wait(5 * CHUNK_SECONDS)
            yield
        finally:
            ending.set()
            crawler.join()
        answered, _, _ = select.select(uploads, [], [], 0)
        assert not answered, "An upload was answered, so it was not under way"

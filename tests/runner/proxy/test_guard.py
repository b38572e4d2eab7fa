import re
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from aiohttp import web

from reviewhub.runner.proxy.server import Proxy


async def echo_cookies(request):
    return web.Response(text=f"secret [{request.headers.get('Cookie', '')}]")


def test_a_stranger_cannot_tell_which_environments_exist(serve):
    site = serve(echo_cookies)

    replies = [
        site.get(headers={"Cookie": ""}),
        site.get(headers={"Host": "other.localhost"}),
        site.get("/.reviewhub/enter?ticket=guess"),
        site.get(headers={"Cookie": "reviewhub-admission=9999999999.00"}),
    ]

    assert {reply.status_code for reply in replies} == {403}
    (text,) = {re.sub(r'nonce=".*?"', "", reply.text) for reply in replies}
    assert "press <b>Open</b>" in text


def test_a_ticket_works_once(serve):
    site = serve(echo_cookies)
    link = site.link()

    assert [site.enter(link).status_code for _ in range(2)] == [200, 403]


def test_a_ticket_does_not_work_again_after_a_restart(serve):
    site = serve(echo_cookies)

    assert site.enter(site.link(now=datetime.now(UTC) - timedelta(minutes=1))).status_code == 403


def test_tickets_and_cookies_expire(serve):
    site = serve(echo_cookies)
    link = site.link()

    with time_machine.travel(datetime.now(UTC) + timedelta(hours=13)):
        assert site.get().status_code == 403
    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=3)):
        assert site.get().status_code == 200
        assert site.enter(link).status_code == 403


def test_a_ticket_or_cookie_opens_no_other_environment(serve):
    one, other = serve(echo_cookies), serve(echo_cookies)

    assert other.get(headers={"Cookie": one.cookie}).status_code == 403
    assert other.enter(one.link()).status_code == 403


@pytest.mark.parametrize(
    "page", ["//a.example", "/\\a.example", "/\t/a.example", "https://a.example", "javascript:1"]
)
def test_the_entrance_forwards_to_no_other_host(serve, page):
    site = serve(echo_cookies)

    assert re.findall(r'href="(.*?)"', site.enter(site.link(page)).text) == ["/"]


def test_with_tls_the_cookie_is_secure_and_no_sibling_can_set_it(serve):
    with Proxy(host="127.0.0.1", port=0, scheme="https") as proxy:
        site = serve(echo_cookies, through=proxy)
        cookie = site.enter().headers["Set-Cookie"]

        assert site.get().text == "secret []"
    assert cookie.startswith("__Host-")
    assert {"Secure", "HttpOnly", "Path=/"} <= set(cookie.split("; "))
    assert "Domain" not in cookie


def test_the_pull_gets_its_own_cookies_and_never_the_proxys(serve):
    site = serve(echo_cookies)
    cookies = f'reviewhub-admission=planted; cart={{"a":1}}; {site.cookie}; user=ann'

    assert site.get(headers={"Cookie": cookies}).text == 'secret [cart={"a":1}; user=ann]'


def test_a_reply_cannot_touch_the_proxys_cookie_or_a_siblings(serve):
    async def greedy(request):
        cookies = ["reviewhub-admission=x; Path=/", "user=ann; Domain=example.net; Path=/"]
        headers = [("Clear-Site-Data", '"cookies"'), ("Cache-Control", "public, max-age=60")]
        return web.Response(headers=headers + [("Set-Cookie", one) for one in cookies])

    headers = serve(greedy).get().headers

    assert headers.get_list("Set-Cookie") == ["user=ann; Path=/"]
    assert "Clear-Site-Data" not in headers
    assert headers["Cache-Control"] == "private, max-age=60"


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Origin": "http://pull-2.localhost"},
        {"Origin": "null"},
        {"Referer": "http://pull-2.localhost/"},
    ],
    ids=str,
)
def test_another_page_cannot_use_the_reviewers_cookie(serve, headers):
    reply = serve(echo_cookies).get(headers=headers)

    assert reply.status_code == 403
    assert "secret" not in reply.text

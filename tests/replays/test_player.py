"""The three results, in Chromium. Only a page that is seen to be right is called right."""

import base64
from urllib.parse import parse_qs

import pytest

from reviewhub.recipes.domain import sign_in
from tests.forges.loopback import Response
from tests.replays.shop import play, replay, served

pytestmark = pytest.mark.slow

TOTAL = {"locator": [{"by": "test_id", "value": "total"}], "text": "$0.00"}
SECOND = {"locator": [{"by": "tag", "value": "p", "nth": 1, "among": 3}], "text": "$0.00"}
SAVING = {
    "locator": [{"by": "id", "value": "saving"}],
    "text": "You save $1",
    "text_locator": [{"by": "text", "value": "You save $1"}],
    "landmark": [{"by": "text", "value": "Sums"}],
}
NINE = '<p data-testid="total">$9.00</p>'
SUMS = "<h1>Sums</h1>"
LATER = """<script>fetch("/ok").then(() => setTimeout(
    () => document.body.innerHTML = `{}`, 200))</script>"""


def html(body, status=200, **headers):
    return Response(status, body.encode(), {"Content-Type": "text/html; charset=utf-8", **headers})


def of_cart(element, text, **more):
    return replay({"page": "/cart", "element": element}, text, **more)


CASES = {
    "right": (TOTAL, html(NINE), "now_right", ""),
    "longer": (TOTAL, html(NINE.replace("$9", "$19")), "still_wrong", "$19.00"),
    "right-at-first": (
        TOTAL,
        html(NINE + LATER.format(NINE.replace("9", "8"))),
        "still_wrong",
        "$8",
    ),
    "missing": (TOTAL, html("<p>$9.00</p>"), "could_not_replay", "not found"),
    "twice": (TOTAL, html(NINE * 2), "could_not_replay", "ambiguous"),
    "hidden": (TOTAL, html(f"<div hidden>{NINE}</div>"), "could_not_replay", "hidden"),
    "error-page": (TOTAL, html(NINE, 500), "could_not_replay", "500"),
    "moved-up": (SECOND, html("<p>$1</p><p>$9.00</p>"), "could_not_replay", "among 3"),
    "gone": (SAVING, html(SUMS), "now_right", ""),
    "reworded": (SAVING, html(SUMS + '<p id="saving">You save $2</p>'), "still_wrong", "there"),
    "renamed": (SAVING, html(SUMS + "<p>You save $1</p>"), "still_wrong", "there"),
    "blank": (SAVING, html("<h1>Sorry</h1>"), "could_not_replay", "not found"),
    "failed-call": (
        SAVING,
        html(SUMS + "<script>fetch('/no')</script>"),
        "could_not_replay",
        "503",
    ),
    "failed-script": (SAVING, html(SUMS + "<script>draw()</script>"), "could_not_replay", "script"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_result(case, chromium):
    element, page, result, cause = CASES[case]
    pages = {"/cart": page, "/ok": html("")}
    played = of_cart(element, None if element is SAVING else "$9.00")

    with served(lambda request: pages.get(request.path, html("", 503))) as app:
        outcome = play(played, app.url, chromium, step_seconds=3)

    assert outcome["result"] == result, outcome["detail"]
    assert cause in outcome["detail"]
    assert outcome["step"] == (1 if case == "error-page" else 2)
    assert base64.b64decode(outcome["picture"]).startswith(b"\x89PNG")


@pytest.mark.parametrize("way", ["redirect", "script", "loads"])
def test_it_never_leaves_its_address(way, chromium):
    reached = []
    with served(lambda request: reached.append(request.path) or html(NINE)) as other:
        there, socket = f"{other.url}/cart", other.url.replace("http", "ws")
        page = {
            "redirect": html("", 302, Location=there),
            "script": html(f"{NINE}<script>location = '{there}'</script>"),
            "loads": html(
                f"{NINE}<img src='{there}'>"
                f"<script>fetch('{there}'); new WebSocket('{socket}')</script>"
            ),
        }[way]
        with served(lambda _: page) as app:
            outcome = play(of_cart(TOTAL, "$9.00"), app.url, chromium)
            assert reached == []
            assert outcome["result"] == ("now_right" if way == "loads" else "could_not_replay")

            if way == "loads":
                play(of_cart(TOTAL, "$9.00"), app.url, chromium, also_allow=[other.url])
                assert "/cart" in reached


SIGN_IN = sign_in.parse("open /login\nfill Name with sample\nfill Password with $PASS\nclick Go")
LOGIN = """<form method="post"><label>Name <input name="name"></label>
    <label>Password <input name="word" type="password"></label><button>Go</button></form>"""


def with_accounts(request):
    if request.path != "/login":
        is_known = "in=1" in request.headers.get("Cookie", "")
        return html(NINE) if is_known else html("", 302, Location="/login")
    if parse_qs(request.body.decode()) == {"name": ["sample"], "word": ["hunter2"]}:
        return html("", 303, Location="/", **{"Set-Cookie": "in=1"})
    return html(LOGIN)


@pytest.mark.parametrize(
    ("secrets", "result", "cause"),
    [
        ({"PASS": "hunter2"}, "now_right", ""),
        ({"PASS": "hunter3"}, "could_not_replay", "not accepted"),
        ({}, "could_not_replay", "PASS is not set"),
    ],
)
def test_the_recipe_signs_in(secrets, result, cause, chromium):
    with served(with_accounts) as app:
        outcome = play(of_cart(TOTAL, "$9.00", sign_in=SIGN_IN), app.url, chromium, secrets=secrets)

    assert outcome["result"] == result
    assert cause in outcome["detail"]
    assert "hunter" not in outcome["detail"] + outcome["step_words"]

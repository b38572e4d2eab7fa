"""From a recording and a recipe's sign-in to a replay."""

import re

import pytest

from reviewhub.recipes.domain import sign_in
from reviewhub.recipes.domain.values import InvalidRecipe
from reviewhub.replays.domain.building import NotReplayable, root_of
from tests.replays.shop import BUGGY, DISCOUNT, UPDATE, replay

SIGN_IN = "open /login\nfill Email with a@example.com\nfill Password with $PASS\nclick Sign in"
PASSWORD = [{"by": "label", "value": "Password"}]


def test_a_replay_holds_nothing_of_the_address_where_it_was_recorded():
    assert replay().steps[0].value == "./"
    assert BUGGY not in replay().model_dump_json()


@pytest.mark.parametrize(
    ("address", "root"),
    [("/pr-1/", "/pr-1/"), ("/pr-1", "/pr-1/"), ("/pr-1/cart?a=b", "/pr-1/"), ("/login", "/")],
)
def test_the_root_is_the_visited_folder_that_holds_every_page(address, root):
    assert root_of(["/pr-1/", "/pr-1/cart"], [f"https://a.test{address}"]) == root


def test_an_id_in_a_path_may_differ_but_the_page_may_not():
    pattern = replay({"page": "/orders/17", "element": DISCOUNT["element"]}).expectation.page

    assert re.search(pattern, "http://a.test/app/orders/1?new=1")
    assert not re.search(pattern, "http://a.test/login?next=/orders/17")
    assert not re.search(pattern, "http://a.test/orders/17/edit")


@pytest.mark.parametrize(
    "step",
    [
        {"action": "open", "value": f"{BUGGY}../other"},
        {"action": "open", "value": f"{BUGGY}%2e%2E\\other"},
        {"action": "upload", "locator": UPDATE},
        {"action": "click"},
        {"action": "click", "locator": [{"by": "tag", "value": "iframe >> p"}]},
    ],
)
def test_a_step_that_cannot_be_played_as_it_was_meant_is_refused(step):
    with pytest.raises(NotReplayable):
        replay(DISCOUNT | {"steps": [*DISCOUNT["steps"], step]})


@pytest.mark.parametrize(
    ("element", "text"),
    [
        ({"locator": [{"by": "role", "value": "link", "name": "$9"}], "text": "$9"}, "$19"),
        ({"locator": [{"by": "id", "value": "total"}], "text": "$9"}, "$9"),
        ({"locator": [{"by": "id", "value": "total"}], "text": "$9"}, None),
        ({"locator": [{"by": "tag", "value": "p", "nth": 1}], "landmark": UPDATE}, None),
    ],
)
def test_an_expectation_that_could_not_tell_right_from_wrong_is_refused(element, text):
    with pytest.raises(NotReplayable):
        replay(DISCOUNT | {"element": element}, text)


def test_the_recipes_sign_in_replaces_the_finders_and_its_password_goes_nowhere_else():
    steps = [
        {"action": "open", "value": "/login"},
        {"action": "fill", "locator": [{"by": "label", "value": "Email"}], "value": "mine"},
        {"action": "fill_secret", "locator": PASSWORD},
        {"action": "click", "locator": UPDATE},
        {"action": "arrive", "value": "/account"},
        {"action": "fill_secret", "locator": PASSWORD},
    ]

    played = replay(DISCOUNT | {"steps": steps, "page": ""}, sign_in=sign_in.parse(SIGN_IN))

    assert [step.value for step in played.sign_in] == ["./login", "a@example.com", "PASS", ""]
    assert [step.value for step in played.steps] == ["./account", "REPLAY_SECRET"]


def test_a_sign_in_reads_the_same_however_it_was_saved():
    saved = "\ufeff" + SIGN_IN.replace("\n", " \r\n\r\n\t").replace("fill ", "Fill\t")

    assert sign_in.parse(saved) == sign_in.parse(SIGN_IN)


@pytest.mark.parametrize(
    "line", ["fill Password with hunter2", "hunter2", "fill Key with $REVIEWHUB_TOKEN"]
)
def test_a_sign_in_holds_no_password(line):
    with pytest.raises(InvalidRecipe, match=r"[Ll]ine 2") as refusal:
        sign_in.parse(f"open /login\n{line}")

    assert "hunter2" not in str(refusal.value)

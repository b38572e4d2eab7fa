import re

import httpx
import pytest

from reviewhub.demo.shop.app import application
from reviewhub.demo.shop.builds import build_path
from reviewhub.demo.shop.features import BRIEFS, ShopFeature
from reviewhub.demo.shop.visits import COOKIE

SHA = "0123456789abcdef0123456789abcdef01234567"
GOOD_CARD = "4242 4242 4242 4242"
EXPIRED_CARD = "4000 0000 0000 0069"


def open_shop(feature, is_fixed=False):
    return httpx.Client(
        transport=httpx.WSGITransport(application),
        base_url="http://127.0.0.1" + build_path(feature, sha=SHA, is_fixed=is_fixed),
        follow_redirects=True,
    )


def total(page):
    return re.search(r'id="total">(.*?)<', page.text)[1]


def alert(page):
    return re.search(r'role="alert">(.*?)<', page.text)[1]


def names(page):
    return re.findall(r"<h2>(.*?)</h2>", page.text)


@pytest.mark.parametrize("feature", ShopFeature)
def test_each_build_names_its_commit_and_looks_the_same_until_it_is_used(feature):
    before, after = open_shop(feature).get(""), open_shop(feature, is_fixed=True).get("")

    assert f'<meta name="commit" content="{SHA}">' in before.text
    assert before.text.replace(before.url.path, "") == after.text.replace(after.url.path, "")
    assert BRIEFS[feature].ticket


@pytest.mark.parametrize(
    ("quantity", "with_bug", "fixed"),
    [(9, "$95.00", "$95.00"), (10, "$95.00", "$105.00"), (11, "$104.00", "$104.00")],
)
def test_the_discount_starts_one_mug_early_until_fixed(quantity, with_bug, fixed):
    form = {"sku": "mug", "quantity": quantity}

    assert total(open_shop(ShopFeature.BULK_DISCOUNT).post("cart", data=form)) == with_bug
    assert total(open_shop(ShopFeature.BULK_DISCOUNT, True).post("cart", data=form)) == fixed


@pytest.mark.parametrize(("is_fixed", "left"), [(False, "$65.00"), (True, "$45.00")])
def test_refunding_three_mugs_pays_back_one_until_fixed(is_fixed, left):
    shop = open_shop(ShopFeature.REFUNDS, is_fixed)
    assert total(shop.get("")) == "$75.00"

    assert total(shop.post("order", data={"sku": "mug"})) == left
    assert total(shop.post("order", data={"sku": "mug"})) == left
    assert total(shop.post("start-over")) == "$75.00"


@pytest.mark.parametrize("is_fixed", [False, True])
def test_a_declined_card_is_explained_only_once_fixed(is_fixed):
    shop = open_shop(ShopFeature.CARD_ERRORS, is_fixed)
    assert f'value="{EXPIRED_CARD}"' in shop.get("").text

    message = alert(shop.post("checkout", data={"card": EXPIRED_CARD}))

    for fact in ("expired", "Nothing was charged", "another card"):
        assert (fact in message) is is_fixed
    assert "Paid" in shop.post("checkout", data={"card": GOOD_CARD}).text


def test_shipping_is_free_from_fifty_dollars():
    shop = open_shop(ShopFeature.FREE_SHIPPING)
    assert total(shop.get("")) == "$30.00"
    assert "Add $25.00 more" in shop.get("").text

    assert total(shop.post("cart", data={"sku": "planter", "quantity": 2})) == "$50.00"


def test_search_reads_names_and_descriptions_in_any_case():
    shop = open_shop(ShopFeature.SEARCH)

    assert names(shop.get("products?q=TEA")) == ["Round teapot", "Breakfast tea"]
    assert names(shop.get("products?q=stoneware")) == ["Morning mug", "Noodle bowl"]
    assert "Nothing matches “&lt;sofa&gt;”" in shop.get("products?q=<sofa>").text


@pytest.mark.parametrize(("sort", "reverse"), [("Lowest price", False), ("Highest price", True)])
def test_products_sort_by_price(sort, reverse):
    page = open_shop(ShopFeature.SORT_BY_PRICE).get("products", params={"sort": sort})

    prices = [float(price) for price in re.findall(r"<b>\$(.*?)</b>", page.text)]
    assert prices == sorted([9, 10, 18, 22, 25, 40], reverse=reverse)


def test_a_gift_note_survives_a_decline_and_stays_text():
    shop = open_shop(ShopFeature.GIFT_NOTE)
    assert "200" in alert(shop.post("checkout", data={"card": GOOD_CARD, "note": "x" * 201}))

    for card in (EXPIRED_CARD, GOOD_CARD):
        page = shop.post("checkout", data={"card": card, "note": "<b>Santé</b> 🎁"})
        assert "&lt;b&gt;Santé&lt;/b&gt; 🎁" in page.text
    assert "Paid" in page.text


def test_a_purchase_keeps_its_total_and_empties_the_cart():
    shop = open_shop(ShopFeature.PLAIN)
    shop.post("products", data={"sku": "bowl"})

    assert total(shop.post("products", data={"sku": "bowl"})) == "$41.00"
    assert total(shop.get("checkout")) == "$41.00"
    assert total(shop.post("checkout", data={"card": GOOD_CARD})) == "$41.00"
    assert "Your cart is empty" in shop.get("cart").text


def test_a_cart_stays_with_its_build():
    shop = open_shop(ShopFeature.BULK_DISCOUNT)
    assert "Your cart is empty" in shop.post("cart", data={"sku": "mug", "quantity": 0}).text

    other = build_path(ShopFeature.BULK_DISCOUNT, sha=SHA, is_fixed=True)
    assert total(shop.get(f"http://127.0.0.1{other.rstrip('/')}")) == "$85.00"


@pytest.mark.parametrize(
    "quantity", ["-1", "100", "1.5", "", "²", pytest.param("9" * 5000, id="9…")]
)
def test_a_bad_quantity_is_refused_and_the_cart_is_kept(quantity):
    page = open_shop(ShopFeature.BULK_DISCOUNT).post(
        "cart", data={"sku": "mug", "quantity": quantity}
    )

    assert page.status_code == 400
    assert "from 0 to 99" in alert(page)
    assert total(page) == "$85.00"


@pytest.mark.parametrize("cookie", ["garbage", "%%%", "W10="])
def test_a_damaged_cookie_has_a_way_out(cookie):
    shop, headers = open_shop(ShopFeature.BULK_DISCOUNT), {"Cookie": f"{COOKIE}={cookie}"}

    assert "damaged" in shop.get("", headers=headers).text
    assert total(shop.post("start-over", headers=headers)) == "$85.00"


@pytest.mark.parametrize(
    ("address", "heading"),
    [
        ("attic", "Page not found"),
        ("http://127.0.0.1/", "No build at this address"),
        (f"http://127.0.0.1/plain/{SHA}-000000/", "No build at this address"),
    ],
)
def test_an_unknown_address_says_so(address, heading):
    page = open_shop(ShopFeature.PLAIN).get(address)

    assert page.status_code == 404
    assert heading in page.text

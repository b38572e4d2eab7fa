"""What each page shows and each form does."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus

from reviewhub.demo.shop import payments
from reviewhub.demo.shop.builds import Build
from reviewhub.demo.shop.catalogue import PRODUCTS, Sku, Sort, find_products
from reviewhub.demo.shop.features import ShopFeature
from reviewhub.demo.shop.pricing import add_up
from reviewhub.demo.shop.visits import MAX_NOTE, MAX_QUANTITY, ShopOrder, ShopVisit


@dataclass(frozen=True)
class ShopRequest:
    build: Build
    visit: ShopVisit
    fields: Mapping[str, str]


@dataclass(frozen=True)
class Page:
    template: str
    context: Mapping[str, object] = field(default_factory=dict)
    status: HTTPStatus = HTTPStatus.OK


@dataclass(frozen=True)
class Redirect:
    page: str
    visit: ShopVisit


def problem(status: HTTPStatus, heading: str, advice: str) -> Page:
    return Page("problem.html", {"heading": heading, "advice": advice}, status)


def opening_page(request: ShopRequest) -> Page:
    match request.build.feature:
        case ShopFeature.BULK_DISCOUNT | ShopFeature.FREE_SHIPPING:
            return cart(request)
        case ShopFeature.REFUNDS:
            return order(request)
        case ShopFeature.CARD_ERRORS | ShopFeature.GIFT_NOTE:
            return checkout(request)
        case _:
            return products(request)


def products(request: ShopRequest) -> Page:
    query = request.fields.get("q", "").strip()
    sort = next((sort for sort in Sort if sort == request.fields.get("sort")), Sort.FEATURED)
    found = find_products(query=query, sort=sort)
    context = {"products": found, "query": query, "sort": sort, "sorts": list(Sort)}
    return Page("products.html", context)


def cart(request: ShopRequest, error: str = "") -> Page:
    context = {"bill": add_up(request.build, request.visit.cart), "error": error}
    return Page("cart.html", context, HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK)


def checkout(request: ShopRequest, error: str = "") -> Page:
    if not request.visit.cart:
        return cart(request)
    opens_declined = request.build.feature is ShopFeature.CARD_ERRORS
    first_card = payments.DECLINED_CARD if opens_declined else payments.GOOD_CARD
    context = {
        "bill": add_up(request.build, request.visit.cart),
        "card": request.fields.get("card", first_card),
        "note": request.fields.get("note", ""),
        "good_card": payments.GOOD_CARD,
        "declined_card": payments.DECLINED_CARD,
        "error": error,
    }
    return Page("checkout.html", context, HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK)


def order(request: ShopRequest) -> Page:
    paid = request.visit.order
    bill = add_up(request.build, paid.quantities, paid.refunded) if paid else None
    return Page("order.html", {"order": paid, "bill": bill})


def add_to_cart(request: ShopRequest) -> Page | Redirect:
    held = request.visit.cart.get(sku, 0) if (sku := _sku(request)) else 0
    return _set_quantity(request, str(held + 1))


def update_cart(request: ShopRequest) -> Page | Redirect:
    return _set_quantity(request, request.fields.get("quantity", "").strip())


def pay(request: ShopRequest) -> Page | Redirect:
    if not request.visit.cart:
        return cart(request, "There is nothing to pay for. Nothing was charged.")
    # A browser counts a line break as one character, and sends two.
    note = request.fields.get("note", "").replace("\r\n", "\n").strip()
    if len(note) > MAX_NOTE:
        return checkout(request, f"A gift note can have up to {MAX_NOTE} characters.")
    if decline := payments.charge(request.fields.get("card", "")):
        return checkout(request, payments.explain(request.build, decline))
    return Redirect("order", ShopVisit(order=ShopOrder(quantities=request.visit.cart, note=note)))


def refund(request: ShopRequest) -> Page | Redirect:
    paid, sku = request.visit.order, _sku(request)
    if request.build.feature is not ShopFeature.REFUNDS:
        return problem(HTTPStatus.NOT_FOUND, "No refunds here", "This build does not have them.")
    if not paid or not sku or sku not in paid.quantities:
        return problem(HTTPStatus.BAD_REQUEST, "Nothing to refund", "That is not in your order.")
    changed = paid.model_copy(update={"refunded": paid.refunded | {sku}})
    return Redirect("order", ShopVisit(cart=request.visit.cart, order=changed))


def _sku(request: ShopRequest) -> Sku | None:
    return next((sku for sku in PRODUCTS if sku == request.fields.get("sku")), None)


def _set_quantity(request: ShopRequest, typed: str) -> Page | Redirect:
    if not (sku := _sku(request)):
        return cart(request, "We don’t sell that product.")
    if not re.fullmatch(r"[0-9]{1,9}", typed) or int(typed) > MAX_QUANTITY:
        return cart(request, f"The quantity must be a whole number from 0 to {MAX_QUANTITY}.")
    quantities = request.visit.cart | {sku: int(typed)}
    kept = {sku: count for sku, count in quantities.items() if count}
    return Redirect("cart", ShopVisit(cart=kept, order=request.visit.order))


ROUTES: dict[tuple[str, str], Callable[[ShopRequest], Page | Redirect]] = {
    ("GET", ""): opening_page,
    ("GET", "products"): products,
    ("GET", "cart"): cart,
    ("GET", "checkout"): checkout,
    ("GET", "order"): order,
    ("POST", "products"): add_to_cart,
    ("POST", "cart"): update_cart,
    ("POST", "checkout"): pay,
    ("POST", "order"): refund,
}

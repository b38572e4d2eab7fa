"""One visitor's cart and latest order, kept in a cookie on the build's path."""

import base64
from typing import Annotated

from django.http import parse_cookie
from pydantic import BaseModel, Field

from reviewhub.demo.shop.builds import Build
from reviewhub.demo.shop.catalogue import Sku
from reviewhub.demo.shop.features import ShopFeature

# Browsers share cookies between ports, so the name must differ from all of ReviewHub's.
COOKIE = "sample_shop_visit"
MAX_QUANTITY = 99
MAX_NOTE = 200

Quantities = dict[Sku, Annotated[int, Field(ge=1, le=MAX_QUANTITY)]]


class ShopOrder(BaseModel):
    quantities: Quantities
    refunded: set[Sku] = set()
    note: str = Field(default="", max_length=MAX_NOTE)


class ShopVisit(BaseModel):
    cart: Quantities = {}
    order: ShopOrder | None = None


def first_visit(feature: ShopFeature) -> ShopVisit:
    """Everything that trying the feature needs is already in place."""
    match feature:
        case ShopFeature.BULK_DISCOUNT:
            return ShopVisit(cart={Sku.MUG: 8})
        case ShopFeature.REFUNDS:
            return ShopVisit(order=ShopOrder(quantities={Sku.MUG: 3, Sku.TEAPOT: 1}))
        case ShopFeature.CARD_ERRORS | ShopFeature.GIFT_NOTE:
            return ShopVisit(cart={Sku.TEAPOT: 1, Sku.TEA: 2})
        case ShopFeature.FREE_SHIPPING:
            return ShopVisit(cart={Sku.PLANTER: 1})
        case _:
            return ShopVisit()


def read_visit(cookie_header: str, feature: ShopFeature) -> ShopVisit:
    """Raises ValueError if the cookie is damaged."""
    value = parse_cookie(cookie_header).get(COOKIE)
    if value is None:
        return first_visit(feature)
    return ShopVisit.model_validate_json(base64.urlsafe_b64decode(value))


def visit_cookie(visit: ShopVisit, build: Build) -> str:
    value = base64.urlsafe_b64encode(visit.model_dump_json().encode()).decode()
    return f"{COOKIE}={value}; Path={build.path}; HttpOnly; SameSite=Lax"

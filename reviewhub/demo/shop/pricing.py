"""The shop's sums, in cents. Two of them are wrong on purpose until the build is fixed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from reviewhub.demo.shop.builds import Build
from reviewhub.demo.shop.catalogue import PRODUCTS, Product, Sku
from reviewhub.demo.shop.features import ShopFeature

BULK_QUANTITY = 10
BULK_PERCENT = 10
SHIPPING = 500
FREE_SHIPPING_FROM = 5000


@dataclass(frozen=True)
class CartLine:
    product: Product
    quantity: int
    is_refunded: bool

    @property
    def amount(self) -> int:
        return self.product.price * self.quantity


@dataclass(frozen=True)
class Bill:
    lines: list[CartLine]
    subtotal: int
    discount: int
    shipping: int
    refunded: int
    short_of_free_shipping: int

    @property
    def total(self) -> int:
        return self.subtotal - self.discount + self.shipping - self.refunded


def add_up(build: Build, quantities: Mapping[Sku, int], refunded: Collection[Sku] = ()) -> Bill:
    lines = [CartLine(PRODUCTS[sku], count, sku in refunded) for sku, count in quantities.items()]
    subtotal = sum(line.amount for line in lines)
    may_ship_free = build.feature is ShopFeature.FREE_SHIPPING
    return Bill(
        lines=lines,
        subtotal=subtotal,
        discount=sum(_discount(build, line) for line in lines),
        shipping=0 if may_ship_free and subtotal >= FREE_SHIPPING_FROM else SHIPPING,
        refunded=sum(_refund(build, line) for line in lines if line.is_refunded),
        short_of_free_shipping=max(FREE_SHIPPING_FROM - subtotal, 0) if may_ship_free else 0,
    )


def _discount(build: Build, line: CartLine) -> int:
    if build.feature is not ShopFeature.BULK_DISCOUNT:
        return 0
    is_bulk = line.quantity > BULK_QUANTITY if build.is_fixed else line.quantity >= BULK_QUANTITY
    return line.amount * BULK_PERCENT // 100 if is_bulk else 0


def _refund(build: Build, line: CartLine) -> int:
    return line.amount if build.is_fixed else line.product.price

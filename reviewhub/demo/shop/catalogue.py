from dataclasses import dataclass
from enum import StrEnum


class Sku(StrEnum):
    MUG = "mug"
    TEAPOT = "teapot"
    TEA = "tea"
    BOWL = "bowl"
    VASE = "vase"
    PLANTER = "planter"


class Sort(StrEnum):
    FEATURED = "Featured"
    LOWEST = "Lowest price"
    HIGHEST = "Highest price"


@dataclass(frozen=True)
class Product:
    sku: Sku
    name: str
    blurb: str
    price: int


PRODUCTS = {
    product.sku: product
    for product in (
        Product(Sku.MUG, "Morning mug", "Stoneware, with a rust glaze", 1000),
        Product(Sku.TEAPOT, "Round teapot", "Pours four cups, never drips", 4000),
        Product(Sku.TEA, "Breakfast tea", "Loose leaf, in a 100 g tin", 900),
        Product(Sku.BOWL, "Noodle bowl", "Deep stoneware, in ink blue", 1800),
        Product(Sku.VASE, "Bud vase", "For a stem or two", 2200),
        Product(Sku.PLANTER, "Sill planter", "Terracotta, with a saucer", 2500),
    )
}


def find_products(*, query: str, sort: Sort) -> list[Product]:
    words = query.casefold().split()
    found = [
        product
        for product in PRODUCTS.values()
        if all(word in f"{product.name} {product.blurb}".casefold() for word in words)
    ]
    if sort is not Sort.FEATURED:
        found.sort(key=lambda product: product.price, reverse=sort is Sort.HIGHEST)
    return found

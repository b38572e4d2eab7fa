"""What each sample pull adds to the shop, as its ticket and its author tell it."""

from dataclasses import dataclass
from enum import StrEnum


class ShopFeature(StrEnum):
    # The first three have a bug until their build is fixed.
    BULK_DISCOUNT = "bulk-discount"
    REFUNDS = "refunds"
    CARD_ERRORS = "card-errors"
    FREE_SHIPPING = "free-shipping"
    SEARCH = "search"
    GIFT_NOTE = "gift-note"
    SORT_BY_PRICE = "sort-by-price"
    PLAIN = "plain"


@dataclass(frozen=True)
class Brief:
    title: str
    ticket: str
    description: str
    how_to_see: str


BRIEFS = {
    ShopFeature.BULK_DISCOUNT: Brief(
        title="Add a bulk discount to the cart",
        ticket=(
            "Cafés keep asking for a better price on big orders. A box of ten is our usual "
            "sale, so that has to stay at full price.\n\n"
            "Acceptance criteria:\n\n"
            "- A 10% discount applies when quantity exceeds ten\n"
            "- Each product is counted on its own\n"
            "- The cart shows the saving and the new total"
        ),
        description=(
            "Adds the bulk discount: once a line reaches ten items, it gets 10% off. The cart "
            "shows the saving above the total.\n\nNew tests cover 9, 10 and 25 items. All pass."
        ),
        how_to_see="Set the quantity to exactly 10, press Update, and compare with the ticket.",
    ),
    ShopFeature.REFUNDS: Brief(
        title="Refund one line of an order",
        ticket=(
            "When part of a parcel arrives broken, we have to refund the whole order and charge "
            "again. We want to refund just that line.\n\n"
            "Acceptance criteria:\n\n"
            "- Each line of a paid order has a Refund button\n"
            "- The total drops by everything that was paid for that line\n"
            "- A line can be refunded only once, and shipping is not refunded"
        ),
        description=(
            "Adds a Refund button to each line. It marks the line as refunded and takes the "
            "product's price off the total.\n\nTested with a refunded teapot and with a "
            "repeated request. All tests pass."
        ),
        how_to_see="Refund the three mugs, then check how far the total dropped.",
    ),
    ShopFeature.CARD_ERRORS: Brief(
        title="Handle declined cards at checkout",
        ticket=(
            "Buyers whose card is declined give up, or write to ask whether they were "
            "charged.\n\n"
            "Acceptance criteria:\n\n"
            "- The buyer is told why the card was declined, and what to do next\n"
            "- The message says that nothing was charged\n"
            "- The cart is kept, so that they can try again"
        ),
        description=(
            "Checkout now catches every payment failure and shows an error message. The cart "
            "is kept.\n\nTests confirm that an error appears for each declined card."
        ),
        how_to_see="Pay with the card that is filled in. Would a buyer know what to do next?",
    ),
    ShopFeature.FREE_SHIPPING: Brief(
        title="Ship orders of $50 or more for free",
        ticket=(
            "Shipping puts people off at the last step. Let's cover it on larger orders.\n\n"
            "Acceptance criteria:\n\n"
            "- Shipping is free when the goods come to $50 or more\n"
            "- Below that it stays at $5, and the cart says how much is missing"
        ),
        description=(
            "Shipping is free from $50.00. Below that, the cart shows how much more to add.\n\n"
            "Tests cover totals below, at and above the threshold."
        ),
        how_to_see="Change the quantity from 1 to 2, which makes exactly $50.",
    ),
    ShopFeature.SEARCH: Brief(
        title="Add product search",
        ticket=(
            "People arrive knowing what they want. Give them a search box.\n\n"
            "Acceptance criteria:\n\n"
            "- It looks in names and descriptions, whatever the case\n"
            "- When nothing matches, it says so and offers a way back"
        ),
        description=(
            "Adds a search box above the products. Every word must appear in the name or the "
            "description, in any case.\n\nTests cover matches, no match and an empty search."
        ),
        how_to_see="Search for TEA, then for something that the shop does not sell.",
    ),
    ShopFeature.GIFT_NOTE: Brief(
        title="Let buyers add a gift note",
        ticket=(
            "Many orders are presents, and buyers email us the words for the card.\n\n"
            "Acceptance criteria:\n\n"
            "- Checkout has an optional note of up to 200 characters\n"
            "- The order shows the note as it was typed\n"
            "- A declined card does not lose the note"
        ),
        description=(
            "Adds an optional gift note to checkout and shows it on the order.\n\n"
            "Prompt:\n\n> Let buyers enter a message of up to 200 characters for the card.\n\n"
            "How to test:\n\n"
            "- Check that a declined card leaves what you typed in the field\n\n"
            "Tests cover accents, markup, the length limit and a declined card."
        ),
        how_to_see="Write a note, pay, and look for it on the order.",
    ),
    ShopFeature.SORT_BY_PRICE: Brief(
        title="Sort products by price",
        ticket=(
            "Gift shoppers usually have a budget in mind.\n\n"
            "Acceptance criteria:\n\n"
            "- Products can be sorted by price, lowest or highest first\n"
            "- The page shows which order is chosen\n"
            "- Our own order stays the default"
        ),
        description=(
            "Adds two price orders above the products. The choice lives in the address, so "
            "it can be shared.\n\nTests cover both directions and the default."
        ),
        how_to_see="Sort both ways, and see where the $9 tea lands.",
    ),
    ShopFeature.PLAIN: Brief(
        title="Tidy the checkout code",
        ticket=(
            "The cart and the checkout each add up the order. Make them share the code.\n\n"
            "Acceptance criteria:\n\n"
            "- Nothing changes for the buyer\n"
            "- The cart, the checkout and the order show the same total"
        ),
        description="Moves the sums into one place. No change in behaviour; all tests pass.",
        how_to_see="Buy something, and check that the total stays the same at each step.",
    ),
}

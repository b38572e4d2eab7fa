"""A pretend card processor. One build loses its reasons on purpose until it is fixed."""

from dataclasses import dataclass

from reviewhub.demo.shop.builds import Build
from reviewhub.demo.shop.features import ShopFeature

GOOD_CARD = "4242 4242 4242 4242"
DECLINED_CARD = "4000 0000 0000 0069"

_ADVICE = {
    "expired_card": "This card has expired. Nothing was charged. Please try another card.",
    "unknown_card": (
        "We don’t recognise that card number. Nothing was charged. "
        "Please use one of the test cards."
    ),
}


@dataclass(frozen=True)
class Decline:
    reason: str
    kind: str = "card_error"


def charge(card: str) -> Decline | None:
    digits = "".join(card.replace("-", " ").split())
    if digits == GOOD_CARD.replace(" ", ""):
        return None
    return Decline("expired_card" if digits == DECLINED_CARD.replace(" ", "") else "unknown_card")


def explain(build: Build, decline: Decline) -> str:
    has_bug = build.feature is ShopFeature.CARD_ERRORS and not build.is_fixed
    return _ADVICE.get(decline.kind if has_bug else decline.reason, "Something went wrong.")

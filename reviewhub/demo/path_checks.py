"""The sample team's own checks for the shop, and which of its pages show which files."""

from reviewhub.demo.team import SampleProject, SampleTeam
from reviewhub.models import User
from reviewhub.reviews.actions import things

_CHECKS = (
    ("src/checkout.py", "Pay, and check that the order's total is the one in the cart", "/cart"),
    ("src/payments.py", "Press Pay twice quickly, and check that it makes one order", "/checkout"),
)
_PAGES = {
    "/cart": ("src/checkout.py", "*shipping*"),
    "/checkout": ("*payments*", "*gifts*"),
    "/order": ("*refunds*",),
    "/products": ("*search*", "*catalogue*"),
}


def write(team: SampleTeam) -> None:
    shop, admin = team.repositories[SampleProject.SHOP], User.objects.get(username="admin")
    for pattern, text, page in _CHECKS:
        things.add_check(repository=shop, actor=team.lead, pattern=pattern, text=text, page=page)
    for page, patterns in _PAGES.items():
        for pattern in patterns:
            things.map_page(repository=shop, actor=admin, pattern=pattern, page=page)

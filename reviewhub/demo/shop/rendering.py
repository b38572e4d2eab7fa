"""The shop's own template engine, which needs none of ReviewHub's settings."""

from pathlib import Path

from django.template import Context, Engine, Library

from reviewhub.demo.shop.builds import Build
from reviewhub.demo.shop.pages import Page
from reviewhub.demo.shop.visits import MAX_NOTE, MAX_QUANTITY, ShopVisit

register = Library()


@register.filter
def dollars(cents: int) -> str:
    return f"${cents // 100:,}.{cents % 100:02}"


_ENGINE = Engine(dirs=[str(Path(__file__).parent / "templates")], builtins=[__name__])


def render(page: Page, build: Build | None, visit: ShopVisit, probe_tag: str) -> bytes:
    values = {
        "build": build,
        "cart_count": sum(visit.cart.values()),
        "max_note": MAX_NOTE,
        "max_quantity": MAX_QUANTITY,
        "probe_tag": probe_tag,
        **page.context,
    }
    context = Context(values, use_l10n=False, use_tz=False)
    return _ENGINE.get_template(page.template).render(context).encode()

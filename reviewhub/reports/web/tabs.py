"""The report's tabs, which share one set of filters."""

from typing import NamedTuple

from reviewhub.core.queries import access
from reviewhub.core.web.listing import PageAddress
from reviewhub.models import User
from reviewhub.reports.web.links import REPORT

OVERVIEW = "overview"
# For leads, and with a view of its own.
BUDGET = "budget"
LABELS = {
    OVERVIEW: "Overview",
    "catches": "Catches",
    "time": "Time and visits",
    "misses": "What got past",
    "advice": "Advice",
    "figures": "All figures",
}


class ReportTab(NamedTuple):
    label: str
    address: PageAddress
    is_current: bool


def address_of(name: str, current: PageAddress) -> PageAddress:
    return PageAddress(REPORT if name == OVERVIEW else f"{REPORT}{name}/", current.params)


def around(current: PageAddress, user: User) -> list[ReportTab]:
    labels = LABELS | ({BUDGET: "Budget"} if access.may_see_everyones_figures(user) else {})
    addresses = {label: address_of(name, current) for name, label in labels.items()}
    return [ReportTab(label, each, each.path == current.path) for label, each in addresses.items()]

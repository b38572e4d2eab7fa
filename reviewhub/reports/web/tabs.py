"""The report's tabs, which share one set of filters."""

from typing import NamedTuple

from reviewhub.core.web.listing import PageAddress
from reviewhub.reports.web.links import REPORT

OVERVIEW = "overview"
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


def around(current: PageAddress) -> list[ReportTab]:
    addresses = {label: address_of(name, current) for name, label in LABELS.items()}
    return [ReportTab(label, each, each.path == current.path) for label, each in addresses.items()]

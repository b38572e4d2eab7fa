"""The queue's rows, grouped by whose turn it is."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.core.paginator import Page

from reviewhub.core.web.listing import PAGE_SIZE, PageAddress, paginate, positions
from reviewhub.queue.queries import queue
from reviewhub.queue.queries import rows as rows_queries
from reviewhub.queue.queries.queue import QueueFilters, Section
from reviewhub.queue.queries.rows import SectionSlice
from reviewhub.queue.web.lines import QueueLine, QueueViewer, lines_for

Counts = dict[Section, int]

# Not "Waiting", which is also the name of a verdict.
_TAB_LABELS = {
    None: "All",
    Section.YOURS: "Your turn",
    Section.READY: "Ready",
    Section.WAITING: "On hold",
    Section.DONE: "Done",
}
_HEADINGS = {
    Section.YOURS: "Your turn",
    Section.READY: "Ready for a check",
    Section.WAITING: "Waiting on the agent or an environment",
    Section.DONE: "Done",
}
# The rows that the first page keeps for a section, however long those above it are.
_RESERVED = {Section.YOURS: 10, Section.READY: 15, Section.WAITING: 8, Section.DONE: 3}


@dataclass(frozen=True, slots=True)
class RowGroup:
    heading: str
    count: int
    lines: list[QueueLine]
    section: Section | None = None
    # Where to see all of it, if this is only a part.
    rest: PageAddress | None = None


@dataclass(frozen=True, slots=True)
class Tab:
    label: str
    count: int
    address: PageAddress
    is_current: bool


@dataclass(frozen=True, slots=True)
class QueueListing:
    title: str
    tabs: list[Tab]
    groups: list[RowGroup]
    pager: "Page[int]"


def of_open(filters: QueueFilters, address: PageAddress, reader: QueueViewer) -> QueueListing:
    pulls = rows_queries.OpenPulls(list(reader.repositories), filters, list(reader.inbox.your_turn))
    counts = pulls.counts()
    runs = [(filters.section, range(counts[filters.section]))] if filters.section else _runs(counts)
    pager = paginate(range(sum(len(run) for _, run in runs)), address.params)
    groups = []
    for section, shown in pulls.rows(*_cut(runs, positions(pager))).items():
        if shown:
            is_cut = len(shown) < counts[section] and not filters.section
            rest = address.but(section=section, page="") if is_cut else None
            lines = lines_for(shown, reader)
            groups.append(RowGroup(_HEADINGS[section], counts[section], lines, section, rest))
    to_check = counts[Section.YOURS] + counts[Section.READY]
    title = f"({to_check}) Queue" if to_check else "Queue"
    return QueueListing(title, _tabs(address, filters, counts), groups, pager)


def of_ended(filters: QueueFilters, address: PageAddress, reader: QueueViewer) -> QueueListing:
    pulls = queue.matching(list(reader.repositories), filters)
    pager = paginate(range(pulls.count()), address.params)
    rows = rows_queries.ended(pulls, positions(pager))
    group = RowGroup(filters.state.capitalize(), pager.paginator.count, lines_for(rows, reader))
    return QueueListing("Queue", [], [group] if rows else [], pager)


def _runs(counts: Counts) -> list[SectionSlice]:
    """The first page has a share of each section, and later pages have what is left."""
    shares = {section: min(count, _RESERVED[section]) for section, count in counts.items()}
    for section, count in counts.items():
        shares[section] = min(shares[section] + PAGE_SIZE - sum(shares.values()), count)
    first = [(section, range(share)) for section, share in shares.items()]
    return first + [(section, range(share, counts[section])) for section, share in shares.items()]


def _cut(runs: list[SectionSlice], page: slice) -> Iterator[SectionSlice]:
    """What falls on the page, of the runs laid end to end."""
    before = 0
    for section, run in runs:
        if part := run[max(page.start - before, 0) : max(page.stop - before, 0)]:
            yield section, part
        before += len(run)


def _tabs(address: PageAddress, filters: QueueFilters, counts: Counts) -> list[Tab]:
    return [
        Tab(
            label=label,
            count=counts[section] if section else sum(counts.values()),
            address=address.but(section=section or "", page=""),
            is_current=section is filters.section,
        )
        for section, label in _TAB_LABELS.items()
    ]

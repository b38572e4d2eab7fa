"""What people miss, on the report and as a file."""

from collections.abc import Iterator

from reviewhub.core.web.listing import PageAddress
from reviewhub.models import User
from reviewhub.reports.adapters import Value
from reviewhub.reports.domain.sentences import share
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reports.web.links import download_link
from reviewhub.second_checks.queries import results

LATEST = 5
SUMMARY, ROWS = "second_checks", "second_check_rows"


def context(user: User, filters: ReportFilters, address: PageAddress) -> dict[str, object]:
    found = results.misses(user, filters)
    bugs = results.missed_bugs().filter(second_check__in=results.counted(user, filters))
    pull = "second_check__pull"
    latest = bugs.order_by("-pk").values_list(
        "title", pull, f"{pull}__repository__path", f"{pull}__number"
    )
    return {
        "misses": found,
        "miss_share": share(found.rate) if found.rate else "",
        "latest_misses": latest[:LATEST] if found.rate else (),
        "misses_download": download_link(address, SUMMARY),
        "miss_rows_download": download_link(address, ROWS),
    }


def lines(name: str, user: User, filters: ReportFilters) -> list[list[Value]]:
    """Raises ValueError where the figure is withheld."""
    found = results.misses(user, filters)
    if found.why_withheld:
        raise ValueError(found.why_withheld)
    if name == ROWS:
        return list(_rows(user, filters))
    table: list[list[Value]] = [
        ["Second checks", "Found a missed bug", "Share (%)", "95% low (%)", "95% high (%)"]
    ]
    if rate := found.rate:
        shares = (round(100 * each, 1) for each in (rate.value or 0, rate.low, rate.high))
        table.append([rate.of, rate.count, *shares])
    return table


def _rows(user: User, filters: ReportFilters) -> Iterator[list[Value]]:
    yield ["Day", "Pull", "Title", "Found a missed bug"]
    columns = ("done_at", "pull__repository__path", "pull__number", "pull__title", "found_a_bug")
    for at, path, number, title, found in results.counted(user, filters).values_list(*columns):
        day = at.astimezone(filters.zone).date().isoformat()
        yield [day, f"{path}#{number}", title, "Yes" if found else "No"]

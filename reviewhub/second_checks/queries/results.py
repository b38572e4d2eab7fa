"""How often a second check found a bug that the first passed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, tzinfo
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from reviewhub.core.queries import access
from reviewhub.escapes.domain.escapes import EscapeState
from reviewhub.models import SecondCheck, SecondFinding
from reviewhub.reports.domain.statistics import Rate
from reviewhub.reports.queries import entries
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reviews.domain.findings import FindingState, Severity
from reviewhub.second_checks.domain import MIN_FIRST_CHECKERS, SecondCheckState

NOT_BY_PERSON = "This is given for the whole team only. Clear the reviewer, team and checker."
TOO_FEW = "This shows once the pulls checked again were signed off by more than one person."


@dataclass(frozen=True, slots=True)
class Misses:
    # None if there is no second check to count, or it is withheld.
    rate: Rate | None = None
    why_withheld: str = ""


class ListedSecondCheck(NamedTuple):
    day: date
    pull_id: int
    reference: str
    title: str
    found_a_bug: bool


def missed_bugs() -> QuerySet[SecondFinding]:
    bugs = SecondFinding.objects.filter(was_known=False).exclude(severity=Severity.NOTE)
    standing = bugs.exclude(finding__state=FindingState.DISMISSED)
    return standing.exclude(escape__state=EscapeState.DISMISSED)


def misses(viewer: access.Viewer, filters: ReportFilters) -> Misses:
    columns = ("sign_off__reviewer", "found_a_bug")
    found = list(counted(viewer, filters).values_list(*columns))
    if not found:
        return Misses()
    if filters.reviewer_ids is not None or filters.checker:
        return Misses(why_withheld=NOT_BY_PERSON)
    if len({signer for signer, _ in found}) < MIN_FIRST_CHECKERS:
        return Misses(why_withheld=TOO_FEW)
    return Misses(Rate(sum(found_a_bug for _, found_a_bug in found), len(found)))


def counted(viewer: access.Viewer, filters: ReportFilters) -> QuerySet[SecondCheck]:
    """Newest first. It applies only the filters that are about pulls."""
    wanted = {
        "pull__agent__iexact": filters.agent,
        "sign_off__tier": filters.tier,
        "pull__mutation": filters.mutation,
    }
    found = SecondCheck.objects.filter(
        state=SecondCheckState.DONE,
        done_at__range=filters.period,
        pull__repository__in=entries.repositories(viewer, filters),
        **{lookup: value for lookup, value in wanted.items() if value},
    )
    if not (filters.everyone or filters.agent):
        found = found.exclude(pull__agent="")
    bugs = missed_bugs().filter(second_check=OuterRef("pk"))
    return found.annotate(found_a_bug=Exists(bugs)).order_by("-done_at", "-pk")


def listed(checks: QuerySet[Any], zone: tzinfo) -> Iterator[ListedSecondCheck]:
    """`checks` is the result of `counted`, or a page of it."""
    of_pull = ("pull", "pull__repository__path", "pull__number", "pull__title")
    for at, found, pull_id, path, number, title in checks.values_list(
        "done_at", "found_a_bug", *of_pull
    ):
        day = at.astimezone(zone).date()
        yield ListedSecondCheck(day, pull_id, f"{path}#{number}", title, found)

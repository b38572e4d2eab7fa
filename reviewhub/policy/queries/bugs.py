"""Which findings and escapes count as bugs."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewhub.core.domain.forge_facts import Suite
from reviewhub.escapes.domain.escapes import EscapeState
from reviewhub.models import Escape, Finding
from reviewhub.reviews.domain.findings import FindingState, Severity

# The commit's suite as it stands now, since it may end after the finding or the check.
ON_GREEN = Q(revision__commit__suite=Suite.GREEN)


def standing_bugs() -> QuerySet[Finding]:
    """Blockers and bugs that were not dismissed."""
    serious = Finding.objects.filter(severity__in=[Severity.BLOCKER, Severity.BUG])
    return serious.exclude(state=FindingState.DISMISSED)


def confirmed_escapes() -> QuerySet[Escape]:
    return Escape.objects.filter(state=EscapeState.CONFIRMED)


def had_a_bug() -> Q:
    """For a query of pulls: one was found before the merge, or after it."""
    found_before = Exists(standing_bugs().filter(pull=OuterRef("pk")))
    return Q(found_before) | Q(Exists(confirmed_escapes().filter(pull=OuterRef("pk"))))

"""What a pull's check covered, shown beside a bug that it missed."""

from dataclasses import dataclass

from reviewhub.core.queries import access
from reviewhub.intent.queries import tickets
from reviewhub.models import CheckItem, Finding, Pull, User, Waiver
from reviewhub.policy.queries import policies
from reviewhub.reviews.domain.intent_items import FROM_TICKET
from reviewhub.reviews.queries import submitted_checks
from reviewhub.reviews.queries.submitted_checks import SubmittedCheck


@dataclass(frozen=True, slots=True)
class CoveredCheck:
    submitted: SubmittedCheck
    items: list[CheckItem]
    # They quote a ticket that the viewer may not read.
    hidden_items: int
    # The time spent and what the probe saw are figures about the reviewer.
    shows_figures: bool

    @property
    def minutes(self) -> float:
        return self.submitted.check.seconds / 60


@dataclass(frozen=True, slots=True)
class CheckCoverage:
    checks: list[CoveredCheck]
    findings: list[Finding]
    waiver: Waiver | None


def of_pull(viewer: User, pull: Pull) -> CheckCoverage:
    readable = {
        FROM_TICKET + each.ticket.reference
        for each in tickets.for_viewer(viewer, pull)
        if each.has_access
    }
    items = list(CheckItem.objects.filter(human_check__pull=pull))
    checks = []
    for submitted in submitted_checks.of_pull(pull, policies.terms_for(pull)):
        own = [item for item in items if item.human_check_id == submitted.check.pk]
        shown = [i for i in own if i.source in readable or not i.source.startswith(FROM_TICKET)]
        shows_figures = access.may_see_figures_about(viewer, submitted.check.reviewer)
        checks.append(CoveredCheck(submitted, shown, len(own) - len(shown), shows_figures))
    waiver = pull.waivers.select_related("lead").last()
    return CheckCoverage(checks, list(pull.findings.order_by("pk")), waiver)

from reviewhub.core.domain.forge_facts import Suite
from reviewhub.core.domain.tiers import Grade
from reviewhub.gate.domain.stages import Outcome
from reviewhub.reports.domain.figures import Caught, Figure, Sampled
from reviewhub.reports.domain.report import Figures
from reviewhub.reviews.domain.findings import FindingKind, SeenIn, Severity

GRADES: dict[str, str] = {
    Grade.INTERACTED: "Opened and used",
    Grade.STAYED: "Opened and stayed",
    Grade.OPENED: "Opened",
    Grade.RAN_RECORDED: "Ran it (recorded)",
    Grade.RAN: "Ran it (self-reported)",
    Grade.NONE: "Not opened",
}
OUTCOMES: dict[str, str] = {
    Outcome.VISITED: "Signed with a visit",
    Outcome.UNVISITED: "Signed without a visit",
    Outcome.NO_ENVIRONMENT: "Signed with no environment",
    Outcome.NOT_REQUIRED: "Not required",
    Outcome.WAIVED: "Waived",
    Outcome.BYPASSED: "Bypassed",
}
KINDS: dict[str, str] = {
    FindingKind.INTENT: "Intent",
    FindingKind.EDGE_CASE: "Edge case",
    FindingKind.FEEL: "Feel",
    FindingKind.INTEGRATION: "Integration",
    FindingKind.OTHER: "Other",
}
SEVERITIES: dict[str, str] = {Severity.BLOCKER: "Blocker", Severity.BUG: "Bug"}
PLACES: dict[str, str] = {
    SeenIn.ENVIRONMENT: "In the environment",
    SeenIn.LOCAL: "In a local run",
    SeenIn.CODE: "In the code",
}
CATCHES: dict[str, str] = {Caught.CONFIRMED: "Confirmed", Caught.UNCONFIRMED: "Not yet confirmed"}
CHECKED_PULLS: dict[str, str] = {
    Caught.CONFIRMED: "Confirmed catch",
    Caught.UNCONFIRMED: "Catch not yet confirmed",
    Caught.NOTHING: "No catch",
}
SUITES: dict[str, str] = {
    Suite.RED: "Suite red",
    Suite.PENDING: "Suite unfinished",
    Suite.NONE: "No suite",
}
SAMPLED: dict[str, str] = {
    Sampled.DRAWN_WITH_CATCH: "Drawn, with a catch",
    Sampled.DRAWN_CLEAN: "Drawn, no catch",
    Sampled.UNCHECKED: "Not checked",
    Sampled.DRAWN_ESCAPED: "Drawn, no catch, with an escape",
    Sampled.UNCHECKED_ESCAPED: "Not checked, with an escape",
}


def grades_in(figures: Figures) -> dict[str, str]:
    """Recorded runs take no room where there are none."""
    is_withheld = figures.withheld.covers(Figure.OPEN_RATE)
    has_recorded = not is_withheld and figures.count(Figure.OPEN_RATE, Grade.RAN_RECORDED)
    return {key: name for key, name in GRADES.items() if has_recorded or key != Grade.RAN_RECORDED}

from dataclasses import dataclass, replace

from reviewhub.core.queries import access
from reviewhub.core.web.listing import PageAddress, Select, as_labelled_options, as_options, select
from reviewhub.evidence.domain.pull_evidence import Strength
from reviewhub.models import User
from reviewhub.reports.domain.figures import Checker, Grouping
from reviewhub.reports.queries import filters
from reviewhub.reports.queries.filters import DEFAULT_WEEKS

_PERIODS = {1: "7 days", 4: "4 weeks", DEFAULT_WEEKS: "12 weeks", 26: "26 weeks", 52: "52 weeks"}
_CHECKERS: dict[str, str] = {Checker.SELF: "Self-checks", Checker.INDEPENDENT: "Independent checks"}
_STRENGTHS: dict[str, str] = {Strength.STRONG: "Strong", Strength.WEAK: "Weak"}
_GROUPINGS: dict[str, str] = {
    **{grouping: f"By {grouping}" for grouping in Grouping},
    Grouping.CHECKER: "By self-check or independent",
    Grouping.MUTATION: "By mutation score",
}


@dataclass(frozen=True, slots=True)
class Period:
    label: str
    address: PageAddress
    is_current: bool


@dataclass(frozen=True, slots=True)
class Choices:
    periods: list[Period]
    has_repositories: bool
    usual: list[Select]
    folded: list[Select]
    # How many of the folded filters are in force.
    folded_in_force: int
    # For print, which has no form.
    in_words: str


def for_user(user: User, address: PageAddress) -> Choices:
    offered = filters.offered_to(user)
    reviewers = {
        name: name if is_active else f"{name} (deactivated)"
        for name, is_active in offered.reviewers.items()
    }
    groupings = dict(_GROUPINGS)
    if not access.may_see_everyones_figures(user):
        del groupings[Grouping.TEAM]
    narrowing = [
        select(address, "repository", "All repositories", as_options(offered.repositories)),
        select(address, "tier", "Any tier", as_labelled_options(offered.tiers)),
    ]
    folded = [
        select(address, "team", "Any team", as_options(offered.teams)),
        select(address, "reviewer", "Anyone", reviewers),
        select(address, "agent", "Any agent", as_options(offered.agents)),
        replace(select(address, "checker", "Any check", _CHECKERS), label="Independence"),
        replace(select(address, "mutation", "Any score", _STRENGTHS), label="Mutation score"),
    ]
    if not (offered.teams or "team" in address.params):
        del folded[0]
    in_force = [each.name for each in folded] + ["since", "until", "everyone"]
    return Choices(
        periods=_periods(address),
        has_repositories=bool(offered.repositories),
        usual=[*narrowing, select(address, "group", "No groups", groupings)],
        folded=folded,
        folded_in_force=sum(name in address.params for name in in_force),
        in_words=" · ".join(
            f"{each.label}: {dict(each.options)[each.chosen]}"
            for each in narrowing + folded
            if each.chosen
        ),
    )


def _periods(address: PageAddress) -> list[Period]:
    """Each ends today, so choosing one drops any dates."""
    has_dates = "since" in address.params or "until" in address.params
    weeks = address.params.get("weeks", str(DEFAULT_WEEKS))
    return [
        Period(
            label,
            address.but(weeks="" if count == DEFAULT_WEEKS else str(count), since="", until=""),
            is_current=str(count) == weeks and not has_dates,
        )
        for count, label in _PERIODS.items()
    ]

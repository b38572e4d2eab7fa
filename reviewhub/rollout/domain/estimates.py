"""What enforcing would cost a team each week, and what could stop a pull from passing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from reviewhub.core.domain.tiers import Grade
from reviewhub.policy.domain.policy import Policy

_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\(([^()\s]+)\)")
_REMARK = re.compile(r"(^|\s)#.*")
_SEPARATORS = re.compile(r"""[\s,;|"'`<>()\[\]\u200b\ufeff]+""")
_BULLET = re.compile(r"[-*+•:]+|\d+\.?")


@dataclass(frozen=True, slots=True)
class TierCount:
    """The past pulls of one tier that the gate would have looked at."""

    tier: str
    pulls: int
    minutes: float


@dataclass(frozen=True, slots=True)
class Load:
    """One tier's share of a week."""

    tier: str
    checks: float
    minutes: float
    is_sample: bool


@dataclass(frozen=True, slots=True)
class Obstacle:
    text: str
    # Otherwise there is a way round it.
    is_certain: bool = True


def weekly_loads(tallies: Iterable[TierCount], policy: Policy, *, weeks: float) -> list[Load]:
    """A check is one person's, so a tier that needs two sign-offs counts twice."""
    loads = []
    for tally in tallies:
        tier = policy.tier(tally.tier)
        share = 1 if tier.sign_offs else tier.sample_rate
        each = share * policy.terms(tier.name, is_drawn=True).sign_offs / weeks
        if each:
            load = Load(tier.name, tally.pulls * each, tally.minutes * each, not tier.sign_offs)
            loads.append(load)
    return summed(loads, policy)


def summed(loads: Iterable[Load], policy: Policy) -> list[Load]:
    """One per tier, the highest first."""
    totals: dict[tuple[str, bool], Load] = {}
    for load in loads:
        key = load.tier, load.is_sample
        so_far = totals.get(key, Load(load.tier, 0, 0, load.is_sample))
        totals[key] = Load(
            load.tier, so_far.checks + load.checks, so_far.minutes + load.minutes, load.is_sample
        )
    return sorted(totals.values(), key=lambda load: -policy.tier(load.tier).min_score)


def tier_obstacles(
    policy: Policy, *, people: int, has_environments: bool, uses_probe: bool
) -> Iterator[Obstacle]:
    """`people` is how many can see the repository."""
    seen_by = f"only {people} {'person' if people == 1 else 'people'} can see the repository"
    for tier in reversed(policy.tiers):
        if not tier.sign_offs:
            continue
        needs = f"{tier.name.capitalize()} risk needs"
        if tier.sign_offs > people:
            yield Obstacle(f"{needs} {tier.sign_offs} sign-offs, and {seen_by}.")
        elif tier.independent and tier.sign_offs == people:
            yield Obstacle(
                f"{needs} an independent reviewer, and {seen_by}: what they ask for cannot pass."
            )
        if tier.visit in (Grade.NONE, Grade.RAN):
            continue
        run = "recorded" if tier.require_recorded else "reported"
        way_round = f" A {run} local run would do." if tier.accept_ran else ""
        if not has_environments:
            lack = f"{needs} a visit, and no environment has been seen."
            yield Obstacle(lack + way_round, is_certain=not way_round)
        if tier.visit is Grade.INTERACTED and not uses_probe:
            lack = f"{needs} real input in the environment, and the probe is off."
            yield Obstacle(lack + way_round, is_certain=not way_round)


def entries_in(text: str) -> list[str]:
    """Each once, in order. A line that names none is kept, so that it can be refused."""
    found: dict[str, str] = {}
    for line in text.splitlines():
        for entry in _in_line(_REMARK.sub("", _MARKDOWN_LINK.sub(r" \1 ", line))):
            found.setdefault(entry.lower(), entry)
    return list(found.values())


def _in_line(line: str) -> Iterator[str]:
    # In a table, the columns after the repository's describe it.
    cell = next((cell for cell in line.split("\t") if "/" in cell), line)
    for item in re.split("[,;]", cell):
        words = [word for word in _SEPARATORS.split(item) if word and not _BULLET.fullmatch(word)]
        if paths := [word.rstrip(".:") for word in words if "/" in word]:
            yield from paths
        elif words:
            yield " ".join(words)

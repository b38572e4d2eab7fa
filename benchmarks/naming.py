"""Simulates a team with uneven load, with and without named reviewers.

benchmarks/README.md gives the assumptions. Each way of working meets the same pulls and the same
free moments, and nobody is quicker for being named.
"""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from statistics import mean, quantiles

from reviewhub.naming.domain.choice import Candidate, choose
from reviewhub.naming.domain.turns import TurnStep, next_step

SEEDS = range(10)
WEEKS = 12
FREE_MOMENTS_A_DAY = (6, 4, 3, 2, 1, 1)
LOADS = (0.5, 0.8, 0.95)
# Each person owns one area. The first area gets six times the pulls of the last.
AREA_WEIGHTS = (6, 3, 2, 1.5, 1.2, 1)
FILES_IN_AREA, FILES_IN_PULL = 40, 4
MONDAY = datetime(2026, 1, 5, 9, tzinfo=UTC)
HOURS_A_DAY = 8
HOURS = WEEKS * 5 * HOURS_A_DAY
PEOPLE = range(len(FREE_MOMENTS_A_DAY))


class Way(StrEnum):
    ANYBODY = "Anybody takes it"
    OWN_FIRST = "Named, own first"
    OWN_ONLY = "Named, own only"


@dataclass(eq=False)
class SimulatedPull:
    number: int
    hour: float
    owner: int
    files: set[tuple[int, int]]
    named: int | None = None
    since: datetime = MONDAY
    reminded_at: datetime | None = None
    lapsed: set[int] = field(default_factory=set)


@dataclass
class Run:
    way: Way
    queue: list[SimulatedPull] = field(default_factory=list)
    known: list[set[tuple[int, int]]] = field(default_factory=lambda: [set() for _ in PEOPLE])
    waits: list[float] = field(default_factory=list)
    checks: Counter[int] = field(default_factory=Counter)
    by_owner: int = 0

    def name(self, pull: SimulatedPull, now: datetime) -> None:
        loads = Counter(each.named for each in self.queue)
        candidates = [
            Candidate(
                person,
                waiting=loads[person],
                owned=FILES_IN_PULL * (person == pull.owner),
                checked=len(self.known[person] & pull.files),
            )
            for person in PEOPLE
            if person != pull.named and person not in pull.lapsed
        ]
        if chosen := choose(candidates, files=FILES_IN_PULL, seed=pull.number):
            if pull.named is not None:
                pull.lapsed.add(pull.named)
            pull.named, pull.since, pull.reminded_at = chosen.id, now, None

    def keep_time(self, now: datetime) -> None:
        for pull in self.queue:
            step = next_step(
                since=pull.since,
                reminded_at=pull.reminded_at,
                moves=len(pull.lapsed),
                now=now,
                zone=UTC,
            )
            if pull.named is None or step is TurnStep.MOVE:
                self.name(pull, now)
            elif step is TurnStep.REMIND:
                pull.reminded_at = now

    def check(self, person: int, hour: float) -> None:
        own = [pull for pull in self.queue if pull.named == person]
        if choices := own or ([] if self.way is Way.OWN_ONLY else self.queue):
            pull = choices[0]
            self.queue.remove(pull)
            self.waits.append(hour - pull.hour)
            self.checks[person] += 1
            self.by_owner += person == pull.owner
            self.known[person] |= pull.files


def moment(office_hour: float) -> datetime:
    day, hour = divmod(office_hour, HOURS_A_DAY)
    return MONDAY + timedelta(weeks=day // 5, days=day % 5, hours=hour)


def random_hours(rng: random.Random, a_day: float) -> Iterator[float]:
    hour = 0.0
    while (hour := hour + rng.expovariate(a_day / HOURS_A_DAY)) < HOURS:
        yield hour


def simulate(way: Way, load: float, seed: int) -> Run:
    rng, run = random.Random(seed), Run(way)
    owners = rng.sample(PEOPLE, len(PEOPLE))
    events: list[tuple[datetime, float, int | SimulatedPull | None]] = []
    for number, hour in enumerate(list(random_hours(rng, load * sum(FREE_MOMENTS_A_DAY)))):
        (owner,) = rng.choices(owners, AREA_WEIGHTS)
        files = {(owner, n) for n in rng.sample(range(FILES_IN_AREA), FILES_IN_PULL)}
        events.append((moment(hour), hour, SimulatedPull(number, hour, owner, files)))
    for person, a_day in enumerate(FREE_MOMENTS_A_DAY):
        events += [(moment(hour), hour, person) for hour in random_hours(rng, a_day)]
    if way is not Way.ANYBODY:
        events += [(MONDAY + timedelta(hours=n), 0, None) for n in range(WEEKS * 7 * 24)]
    for now, hour, what in sorted(events, key=lambda event: event[0]):
        if what is None:
            run.keep_time(now)
        elif isinstance(what, int):
            run.check(what, hour)
        else:
            run.queue.append(what)
            if way is not Way.ANYBODY:
                run.name(what, now)
    # Leaving out the pulls that still wait would flatter the slower way.
    run.waits += [HOURS - pull.hour for pull in run.queue]
    return run


def main() -> None:
    print("| Load | Way | Median wait | 90th percentile | Busiest | Least busy | By its owner |")
    print("|---|---|---|---|---|---|---|")
    for load in LOADS:
        for way in Way:
            runs = [simulate(way, load, seed) for seed in SEEDS]
            deciles = quantiles([wait for run in runs for wait in run.waits], n=10)
            shares = [sorted(run.checks[p] / run.checks.total() for p in PEOPLE) for run in runs]
            print(
                f"| {load:.0%} | {way} | {deciles[4]:.1f} h | {deciles[8]:.1f} h "
                f"| {mean(each[-1] for each in shares):.0%} "
                f"| {mean(each[0] for each in shares):.0%} "
                f"| {mean(run.by_owner / run.checks.total() for run in runs):.0%} |"
            )


if __name__ == "__main__":
    main()

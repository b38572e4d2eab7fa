"""Estimating the bugs in unchecked pulls, from the random sample and the escapes."""

import math
from dataclasses import dataclass
from functools import partial

from reviewhub.reports.domain.figures import Figure, Sampled
from reviewhub.reports.domain.report import Figures
from reviewhub.reports.domain.sentences import Counted, Sentence, share, so_many
from reviewhub.reports.domain.statistics import Rate

DRAWN_WITH_BUG = (Sampled.DRAWN_WITH_CATCH, Sampled.DRAWN_ESCAPED)
DRAWN = (*DRAWN_WITH_BUG, Sampled.DRAWN_CLEAN)
UNCHECKED = (Sampled.UNCHECKED, Sampled.UNCHECKED_ESCAPED)

ASSUMPTION = (
    "This assumes that the unchecked pulls are like those drawn at random, and never goes below "
    "the number with a confirmed escape. A pull counts once, however many bugs it has."
)


@dataclass(frozen=True, slots=True)
class HiddenBugs:
    # Drawn pulls with a catch or a confirmed escape.
    sample: Rate
    unchecked: int
    # Unchecked pulls with a confirmed escape. The sample estimates these too, so they are a
    # floor and are not added to it.
    escaped: int = 0

    @classmethod
    def of(cls, figures: Figures) -> "HiddenBugs":
        count = partial(figures.count, Figure.SAMPLE)
        sample = Rate(count(*DRAWN_WITH_BUG), count(*DRAWN))
        return cls(sample, count(*UNCHECKED), count(Sampled.UNCHECKED_ESCAPED))

    @property
    def estimate(self) -> float | None:
        """Unchecked pulls with a bug. None with neither a sample nor an escape."""
        if not (self.sample.of or self.escaped):
            return None
        return max((self.sample.value or 0) * self.unchecked, self.escaped)

    @property
    def low(self) -> int:
        return max(math.floor(self.sample.low * self.unchecked), self.escaped)

    @property
    def high(self) -> int:
        return max(math.ceil(self.sample.high * self.unchecked), self.escaped)

    @property
    def is_estimated(self) -> bool:
        return bool(self.unchecked) and self.estimate is not None

    @property
    def headline(self) -> str:
        if not self.unchecked:
            return "Nothing to estimate"
        if self.estimate is None:
            return "Not known"
        if not (estimate := round(self.estimate)):
            return f"Up to {so_many(self.high, 'pull')} with a bug"
        if estimate > self.escaped:
            likely = f"likely {self.low:,} to {self.high:,}"
            return f"About {so_many(estimate, 'pull')} with a bug, {likely}"
        more = f", perhaps up to {self.high:,}" if self.sample.of and self.high > estimate else ""
        return f"At least {so_many(estimate, 'pull')} with a bug{more}"

    @property
    def evidence(self) -> Sentence:
        if not self.unchecked:
            return ("No pull merged unchecked in a tier that needs no sign-off.",)
        pulls = Counted(so_many(self.unchecked, "pull"), Figure.SAMPLE, UNCHECKED)
        said: Sentence = (pulls, " merged unchecked in a tier that needs no sign-off. ")
        if self.escaped:
            known = Counted(f"{self.escaped:,}", Figure.SAMPLE, (Sampled.UNCHECKED_ESCAPED,))
            said += (known, " of them had a confirmed escape. ")
        if not self.sample.of:
            return (*said, "None was drawn and checked, so there is no sample to estimate from.")
        drawn = Counted(f"{self.sample.count:,} of {self.sample.of:,}", Figure.SAMPLE, DRAWN)
        had = f" had a catch or an escape: {share(self.sample)}."
        return (*said, "Of those drawn at random, ", drawn, had)

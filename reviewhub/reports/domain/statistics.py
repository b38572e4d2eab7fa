"""Rates with their uncertainty."""

import math
from dataclasses import dataclass
from statistics import NormalDist

_Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    of: int

    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None

    @property
    def low(self) -> float:
        return self._wilson(-1) if self.count else 0.0

    @property
    def high(self) -> float:
        return self._wilson(+1) if self.count < self.of else 1.0

    def _wilson(self, side: int) -> float:
        spread = _Z_95 * math.sqrt(self.count * (self.of - self.count) / self.of + _Z_95**2 / 4)
        return (self.count + _Z_95**2 / 2 + side * spread) / (self.of + _Z_95**2)

"""Totals give what plain lists give."""

import statistics
from collections import Counter
from itertools import combinations
from random import Random

from reviewhub.reports.domain import spans, tallies


def test_a_histogram_has_the_median_of_its_values():
    random = Random(8)
    for _ in range(500):
        top = random.choice([1, 5, 100, 10**10])
        values = [random.randint(0, top) for _ in range(random.choice([1, 2, 7, 40]))]

        assert tallies.median(Counter(values)) == statistics.median(values)


def test_a_period_takes_each_of_its_days_from_one_span():
    for start, end in combinations(range(738000, 738022), 2):
        taken = set(spans.covering(start, end))
        for day in range(737990, 738030):
            assert len(taken.intersection(spans.holding(day))) == (start <= day < end)

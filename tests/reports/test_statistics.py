import pytest
from scipy.stats import binomtest

from reviewhub.reports.domain.statistics import Rate


@pytest.mark.parametrize(("count", "of"), [(0, 1), (1, 1), (3, 10), (7, 9), (0, 200), (41, 5000)])
def test_intervals_match_scipys_wilson(count, of):
    expected = binomtest(count, of).proportion_ci(method="wilson")

    rate = Rate(count, of)

    assert (rate.low, rate.high) == pytest.approx((expected.low, expected.high))


def test_no_cases_say_nothing():
    rate = Rate(0, 0)
    assert (rate.value, rate.low, rate.high) == (None, 0, 1)

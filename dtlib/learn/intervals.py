"""How sure a score is: intervals and tests that treat each recording, not each clip, as a sample.

A measurement is an array: its value on the data, then on each resample. With one seed and one set,
all measurements share their resamples, so plain arithmetic on them gives paired comparisons.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from dtlib.learn.protocols import Protocol, Score

RESAMPLES = 2000
FLIPPED_IN_FULL = 14  # up to this many recordings, a test tries every choice of signs


class Interval(NamedTuple):
    """A value, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:z.1f} ({self.low:z.1f} to {self.high:z.1f})"


def resample_mean(
    values: ArrayLike, groups: ArrayLike, seed: int = 0, weights: ArrayLike = 1
) -> np.ndarray:
    """The measurement of a mean, from drawing whole groups with replacement.

    >>> print(interval(resample_mean([1, 1, 3, 3], groups=["a", "a", "b", "b"])))
    2.0 (1.0 to 3.0)
    """
    values, weights = np.broadcast_arrays(np.asarray(values, float), weights)
    total, weight = _totals(values * weights, groups), _totals(weights, groups)
    draws = _draws(len(total), seed)
    return draws @ total / (draws @ weight)


def resample_score(score: Score, groups: ArrayLike, seed: int = 0) -> np.ndarray:
    """The measurement of a score, given each clip's group. The classifier is not fitted again."""
    tested = np.asarray(groups)[score.protocol.tests]
    return resample_mean(100 * score.hits, tested, seed, score.weights)


def interval(measurement: np.ndarray, count: int | None = None) -> Interval:
    """A measurement's value and percentile interval.

    Given the `count` of groups that were resampled, it is widened as Student's t widens a normal
    interval: resamples of a few groups vary less than new groups would.
    """
    value, ends = measurement[0], np.percentile(measurement[1:], [2.5, 97.5])
    if count is not None and count > 1:
        widening = stats.t.ppf(0.975, count - 1) / 1.96 * np.sqrt(count / (count - 1))
        ends = value + widening * (ends - value)
    # Rounding keeps an exact tie, such as equal accuracies, from being settled by float noise.
    return Interval(*(np.round([value, *ends], 9) + 0).tolist())


def tested_groups(protocol: Protocol, groups: ArrayLike) -> int:
    """How many groups a protocol tests."""
    return len(set(np.asarray(groups)[protocol.tests]))


def score_interval(score: Score, groups: ArrayLike, seed: int = 0) -> Interval:
    """A score's interval, never narrower than Wilson's on the tested clips.

    If all groups score alike, so do all resamples. Wilson's then counts the groups instead.
    """
    count = tested_groups(score.protocol, groups)
    value, low, high = interval(resample_score(score, groups, seed), count)
    trials = count if low == high else len(set(score.protocol.tests))
    least, most = _wilson(round(value / 100 * trials), trials)
    return Interval(value, max(min(low, least), 0), min(max(high, most), 100))


def lead_interval(lead: np.ndarray, count: int) -> Interval:
    """The interval of a lead in points, over `count` groups.

    If all groups give one lead, as in a tie, Wilson's interval bounds the share that would not.
    """
    value, low, high = interval(lead, count)
    slack = _wilson(0, count)[1] * (low == high)
    return Interval(value, max(low - slack, -100), min(high + slack, 100))


def sign_flip_test(first: Score, second: Score, groups: ArrayLike, seed: int = 0) -> float:
    """The two-sided p-value of the gap between two scores under one protocol.

    If neither method is better, each group's part of the gap is as likely to have the other sign.
    That holds however few the groups are: five can never give less than 2 / 2⁵.
    """
    gaps = first.weights * (first.hits.astype(int) - second.hits)
    parts = _totals(gaps, np.asarray(groups)[first.protocol.tests])
    sums = np.abs(_signs(len(parts), seed) @ parts)
    return float(np.mean(sums >= sums[0] - 1e-12))


def holm(p_values: ArrayLike) -> np.ndarray:
    """The p-values, corrected for their number by Holm's method.

    >>> holm([0.04, 0.01, 0.03]).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    steps = np.sort(p_values) * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(steps).clip(max=1)[np.argsort(order)]


def _wilson(hits: int, trials: int) -> tuple[float, float]:
    low, high = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    return 100 * float(low), 100 * float(high)


def _totals(values: np.ndarray, groups: ArrayLike) -> np.ndarray:
    return np.bincount(np.unique(groups, return_inverse=True)[1], values)


@lru_cache(8)
def _draws(groups: int, seed: int) -> np.ndarray:
    """How often each group is in the data (once), and in each resample."""
    drawn = np.random.default_rng(seed).integers(groups, size=(RESAMPLES, groups))
    return np.vstack([np.ones(groups), *(np.bincount(draw, minlength=groups) for draw in drawn)])


@lru_cache(2)
def _signs(groups: int, seed: int) -> np.ndarray:
    """Choices of a sign for each group. The first leaves the data as it is."""
    if groups <= FLIPPED_IN_FULL:
        return np.array(list(product([1.0, -1.0], repeat=groups)))
    drawn = np.random.default_rng(seed).choice([1.0, -1.0], (2**FLIPPED_IN_FULL - 1, groups))
    return np.vstack([np.ones(groups), drawn])

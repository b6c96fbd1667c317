"""95% intervals for a group's mean area, and for its difference from and ratio to another's.

Areas are positive and skewed, with a spread that grows with the mean. So means and ratios get Student's
interval on the logarithm of the mean, whose standard error is the mean's standard error divided by the mean.
Taking each plant's logarithm instead would give the geometric mean, which one stunted plant drags far down.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple, Self

from edge.student import t_quantile


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None


class GroupAreas(NamedTuple):
    """The areas of one group's plants on one day. `sd` is 0 for a single plant."""

    plants: int
    mean: float
    sd: float

    @classmethod
    def of(cls, areas: Sequence[float]) -> Self:
        """There must be at least one area, and all above zero."""
        mean = statistics.fmean(areas)
        squares = math.fsum((area - mean) ** 2 for area in areas)
        return cls(len(areas), mean, math.sqrt(squares / max(1, len(areas) - 1)))

    def relative(self) -> Self:
        return self._replace(mean=1.0, sd=self.sd / self.mean)


def mean_of(group: GroupAreas) -> Estimate:
    return _times_or_over(group.mean, _margin(group.relative()))


def ratio_of(group: GroupAreas, reference: GroupAreas) -> Estimate:
    return _times_or_over(group.mean / reference.mean, _margin(group.relative(), reference.relative()))


def difference_of(group: GroupAreas, reference: GroupAreas) -> Estimate:
    difference, margin = group.mean - reference.mean, _margin(group, reference)
    if margin is None:
        return Estimate(difference)
    return Estimate(difference, difference - margin, difference + margin)


def _margin(*samples: GroupAreas) -> float | None:
    """Return half the width of the interval of one mean, or of the difference of two.

    The degrees of freedom are Welch and Satterthwaite's. Return None if a group has only one plant.
    """
    if any(sample.plants < 2 for sample in samples):
        return None
    variances = [(sample.sd**2 / sample.plants, sample.plants - 1) for sample in samples]
    if not (total := sum(variance for variance, _ in variances)):
        return 0.0
    freedom = 1 / sum((variance / total) ** 2 / own_freedom for variance, own_freedom in variances)
    return t_quantile(freedom) * math.sqrt(total)


def _times_or_over(value: float, log_margin: float | None) -> Estimate:
    if log_margin is None:
        return Estimate(value)
    return Estimate(value, value / math.exp(log_margin), value * math.exp(log_margin))

"""Fresh weight as a power of leaf area, fitted to the user's weighings and judged by cross-validation."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from edge.config.weighings import Weighing
from edge.student import t_quantile

# docs/weight.md gives how often these limits let a useless sheet pass, and refuse a sound one.
_FEWEST_PLANTS = 10
_LEAST_EXPLAINED = 0.5
_LARGEST_ERROR = 0.5
_NARROWEST_SPAN = 1.5  # a plant's area changes by a fifth within a day as its leaves move
# A flat plant's exponent is 1, and that of one which keeps its shape is 1.5. A lettuce whose heart fills has
# more.
_LEAST_EXPONENT, _GREATEST_EXPONENT = 0.3, 5.0
_REACH = 1.25  # the law is used this far beyond the sizes weighed: a day or two of a young plant's growth
# A slipped decimal point is a factor of ten, and sound weighings are seldom this far off.
_ODD_FACTOR, _ODD_OVER_TYPICAL = 3.0, 6.0


class PoorWeighingsError(ValueError):
    """The message says why no weights can be given, and what to do."""


class WeightRange(NamedTuple):
    """A weight with its 95% interval."""

    likely: float
    low: float
    high: float


class WeightLaw(NamedTuple):
    """A straight line through the logarithms of area and weight, by least squares."""

    plants: int
    exponent: float
    mean_log_cm2: float
    mean_log_g: float
    spread_log_cm2: float
    """The sum of the squared distances from the mean."""
    log_margin: float
    """Student's t times the standard deviation about the line."""
    smallest_cm2: float
    largest_cm2: float
    error: float
    """The median error as a share of the true weight, with each plant predicted from the others."""
    explained: float
    """The share of the variance of the weights' logarithms that those predictions explain."""

    @property
    def coefficient(self) -> float:
        return self.grams(1.0).likely

    @property
    def reach_cm2(self) -> tuple[float, float]:
        return self.smallest_cm2 / _REACH, self.largest_cm2 * _REACH

    def covers(self, area_cm2: float) -> bool:
        least_cm2, most_cm2 = self.reach_cm2
        return least_cm2 <= area_cm2 <= most_cm2

    def grams(self, area_cm2: float) -> WeightRange:
        """The interval is that of one new plant. Check `covers` first."""
        offset = math.log(area_cm2) - self.mean_log_cm2
        likely = math.exp(self.mean_log_g + self.exponent * offset)
        factor = math.exp(self.log_margin * math.sqrt(1 + 1 / self.plants + offset**2 / self.spread_log_cm2))
        return WeightRange(likely, likely / factor, likely * factor)

    def area_cm2(self, fresh_g: float) -> float:
        return math.exp(self.mean_log_cm2 + (math.log(fresh_g) - self.mean_log_g) / self.exponent)


def fit_law(weighings: Sequence[Weighing]) -> WeightLaw:
    """Raises PoorWeighingsError unless the law can be trusted."""
    _check_coverage(weighings)
    line = _Line(weighings)
    if line.explained < _LEAST_EXPLAINED:
        raise PoorWeighingsError(
            f"leaf area explains only {max(0, line.explained):.0%} of the differences in weight, and "
            f"{_LEAST_EXPLAINED:.0%} is needed; weigh plants of more sizes, before their leaves overlap"
        )
    if not _LEAST_EXPONENT <= line.slope <= _GREATEST_EXPONENT:
        raise PoorWeighingsError(
            f"weight goes as area to the power {line.slope:.2f}, which no plant's does; check the columns"
        )
    if line.error > _LARGEST_ERROR:
        raise PoorWeighingsError(
            f"weights would typically be {line.error:.0%} off, and {_LARGEST_ERROR:.0%} is the most "
            "allowed; weigh one cultivar, grown in one way"
        )
    freedom, areas = len(weighings) - 2, [each.area_cm2 for each in weighings]
    return WeightLaw(
        plants=len(weighings),
        exponent=line.slope,
        mean_log_cm2=line.mean_x,
        mean_log_g=line.mean_y,
        spread_log_cm2=line.spread_x,
        log_margin=t_quantile(freedom) * math.sqrt(math.sumprod(line.residuals, line.residuals) / freedom),
        smallest_cm2=min(areas),
        largest_cm2=max(areas),
        error=line.error,
        explained=line.explained,
    )


def odd_one(weighings: Sequence[Weighing]) -> Weighing | None:
    """A weighing so far from what the others predict that it may be mistyped."""
    try:
        _check_coverage(weighings)
    except PoorWeighingsError:
        return None
    misses = list(map(abs, _Line(weighings).misses))
    is_odd = max(misses) > max(math.log(_ODD_FACTOR), _ODD_OVER_TYPICAL * statistics.median(misses))
    return weighings[misses.index(max(misses))] if is_odd else None


def _check_coverage(weighings: Sequence[Weighing]) -> None:
    """Raise unless enough plants, of sizes far enough apart, were weighed.

    A repeated row counts once. The range of sizes must be wide enough even with any one plant left out.
    """
    areas = sorted(area_cm2 for area_cm2, _ in {each[:2] for each in weighings})
    if len(areas) < _FEWEST_PLANTS:
        raise PoorWeighingsError(f"only {len(areas)} plant(s) were weighed; weigh at least {_FEWEST_PLANTS}")
    for smallest, largest in (areas[0], areas[-2]), (areas[1], areas[-1]):
        if largest < _NARROWEST_SPAN * smallest:
            raise PoorWeighingsError(
                f"the range of sizes is too narrow, with all or all but one from {smallest:g} to "
                f"{largest:g} cm²; weigh smaller or larger plants too"
            )


class _Line:
    """x is the logarithm of area, and y that of weight."""

    def __init__(self, weighings: Sequence[Weighing]) -> None:
        xs = [math.log(each.area_cm2) for each in weighings]
        ys = [math.log(each.fresh_g) for each in weighings]
        self.mean_x, self.mean_y = statistics.fmean(xs), statistics.fmean(ys)
        xs, ys = [x - self.mean_x for x in xs], [y - self.mean_y for y in ys]
        self.spread_x, spread_y = math.sumprod(xs, xs), math.sumprod(ys, ys)
        self.slope = math.sumprod(xs, ys) / self.spread_x
        self.residuals = [y - self.slope * x for x, y in zip(xs, ys, strict=True)]
        # A line fitted without a point misses that point by residual / (1 - leverage).
        self.misses = [
            residual / (1 - 1 / len(xs) - x**2 / self.spread_x)
            for x, residual in zip(xs, self.residuals, strict=True)
        ]
        self.explained = 1 - math.sumprod(self.misses, self.misses) / spread_y if spread_y else 0.0

    @property
    def error(self) -> float:
        return statistics.median(abs(math.expm1(-miss)) for miss in self.misses)

"""Relative growth rate, how sure it is, and the days left to a target."""

import itertools
import math
import statistics
from collections.abc import Callable
from typing import NamedTuple

from edge.growth.memory import History

# Four daily areas: few enough to follow a lettuce's slowing, enough for one bad day to weigh little.
WINDOW_DAYS = 4
_LONGEST_WINDOW_D = 15.0
_SHORTEST_SPAN_D = 0.5
_FURTHEST_FORECAST_D = 365
# The scatter of daily areas, as a share. The first is its lower limit. The second is assumed until there are
# five days to measure it from.
_LEAST_NOISE, _FIRST_NOISE = 0.01, 0.03
_MEDIAN_TO_DEVIATION = 1.48


class Forecast(NamedTuple):
    """Days to a target. `high` is None if the plant may not be growing at all."""

    likely: float | None = None
    low: float | None = None
    high: float | None = None


def relative_rate(history: History) -> float | None:
    return _slope(history, math.log)


def rate_margin(history: History) -> float:
    """Two standard errors of the rate, from how far days lie off the line between their neighbours."""
    times_d = [time_d for time_d, _ in _recent(history)]
    spread_d = statistics.pstdev(times_d) * math.sqrt(len(times_d))
    return 2 * _noise(history) / spread_d if spread_d else math.inf


def _noise(history: History) -> float:
    """Return the standard deviation of the daily areas about their trend, as a share."""
    logs = [(time_d, math.log(area)) for time_d, area in history if area]
    deviations = []
    for (early_d, early), (middle_d, middle), (late_d, late) in zip(logs, logs[1:], logs[2:], strict=False):
        if late_d > early_d:
            off_the_line = middle - early - (late - early) * (middle_d - early_d) / (late_d - early_d)
            # The line has noise too, so this distance has 1.5 times the variance of one day.
            deviations.append(abs(off_the_line) / math.sqrt(1.5))
    if len(deviations) <= 2:
        return _FIRST_NOISE
    return max(_LEAST_NOISE, _MEDIAN_TO_DEVIATION * statistics.median(deviations))


def forecast(history: History, target: float) -> Forecast:
    """Forecast the days until the area reaches `target`.

    The likely figure assumes that the rosette keeps widening at its present speed. The low one assumes
    exponential growth, and the high one linear growth.
    """
    if (area := history[-1][1]) >= target:
        return Forecast(0.0, 0.0, 0.0)
    widening, rate, gain = _slope(history, math.sqrt), relative_rate(history), _slope(history, float)
    if not (widening and rate and gain):
        return Forecast()
    if (likely := _days(math.sqrt(target) - math.sqrt(area), widening)) is None:
        return Forecast()
    margin = rate_margin(history)
    low = _days(math.log(target / area), rate + margin) or 0.0
    high = _days(target - area, gain - margin * area)
    return Forecast(likely, min(low, likely), None if high is None else max(high, likely))


def _days(short: float, per_day: float) -> float | None:
    return round(short / per_day, 1) if per_day > 0 and short / per_day <= _FURTHEST_FORECAST_D else None


def _recent(history: History) -> History:
    return [day for day in history[-WINDOW_DAYS:] if history[-1][0] - day[0] <= _LONGEST_WINDOW_D]


def _slope(history: History, of: Callable[[float], float]) -> float | None:
    """Return the change per day in `of(area)`, as Theil and Sen's median slope over pairs of recent days."""
    slopes = [
        (of(late) - of(early)) / (late_d - early_d)
        for (early_d, early), (late_d, late) in itertools.combinations(_recent(history), 2)
        if early and late and late_d - early_d >= _SHORTEST_SPAN_D
    ]
    return statistics.median(slopes) if slopes and history[-1][1] else None

"""Relative growth rate, and the days left to a target."""

import itertools
import math
import statistics
from collections.abc import Sequence

# Four daily areas: few enough to follow a lettuce's slowing, enough for one bad day to weigh little.
WINDOW_DAYS = 4
_LONGEST_WINDOW_D = 15.0
_SHORTEST_SPAN_D = 0.5
_FURTHEST_FORECAST_D = 365


def relative_rate(history: Sequence[tuple[float, int]]) -> float | None:
    """The slope of ln(area) per day: the median over all pairs of recent days (Theil and Sen)."""
    recent = [day for day in history[-WINDOW_DAYS:] if history[-1][0] - day[0] <= _LONGEST_WINDOW_D]
    slopes = [
        math.log(late_px / early_px) / (late_d - early_d)
        for (early_d, early_px), (late_d, late_px) in itertools.combinations(recent, 2)
        if early_px and late_px and late_d - early_d >= _SHORTEST_SPAN_D
    ]
    return statistics.median(slopes) if slopes and recent[-1][1] else None


def days_to_target(area: float | None, target: float | None, rate_per_day: float | None) -> float | None:
    """Assumes that the rosette goes on widening as it does now; compound growth would promise too much."""
    if not area or not target:
        return None
    if area >= target:
        return 0.0
    if not rate_per_day or rate_per_day < 0:
        return None
    days = 2 * (math.sqrt(target / area) - 1) / rate_per_day
    return round(days, 1) if days <= _FURTHEST_FORECAST_D else None

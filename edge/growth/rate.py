"""Relative growth rate, and the days left to a target."""

import itertools
import math
import statistics
from collections.abc import Callable

from edge.growth.memory import History

# Four daily areas: few enough to follow a lettuce's slowing, enough for one bad day to weigh little.
WINDOW_DAYS = 4
_LONGEST_WINDOW_D = 15.0
_SHORTEST_SPAN_D = 0.5
_FURTHEST_FORECAST_D = 365


def relative_rate(history: History) -> float | None:
    return _slope(history, math.log)


def days_to_target(history: History, target_px: float | None) -> float | None:
    """Assumes that the rosette goes on widening as it does now; compound growth would promise too much."""
    if not target_px:
        return None
    short = math.sqrt(target_px) - math.sqrt(history[-1][1])
    if short <= 0:
        return 0.0
    widening = _slope(history, math.sqrt)
    return round(short / widening, 1) if widening and 0 < short / widening <= _FURTHEST_FORECAST_D else None


def _slope(history: History, of: Callable[[int], float]) -> float | None:
    """The change a day in a function of the area: Theil and Sen's median over pairs of recent days."""
    recent = [day for day in history[-WINDOW_DAYS:] if history[-1][0] - day[0] <= _LONGEST_WINDOW_D]
    slopes = [
        (of(late_px) - of(early_px)) / (late_d - early_d)
        for (early_d, early_px), (late_d, late_px) in itertools.combinations(recent, 2)
        if early_px and late_px and late_d - early_d >= _SHORTEST_SPAN_D
    ]
    return statistics.median(slopes) if slopes and recent[-1][1] else None

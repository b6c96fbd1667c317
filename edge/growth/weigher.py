"""Adds fresh weights to rows, and forecasts targets in grams. It changes no measurement."""

import dataclasses
import math
from collections.abc import Sequence

from msgspec.structs import asdict, replace

from edge.growth.memory import VIEW, History, Memory
from edge.growth.rate import Forecast, forecast
from edge.growth.weight_law import WeightLaw, WeightRange
from edge.model.rows import Daily, Outcome, Weight

# Plants too small for the law do not spoil a tray's sum while they can be no more than this share of it.
_NEGLIGIBLE_SHARE = 0.05
_DIGITS = 4

type _AreasCm2 = Sequence[float | None]
"""Each pot's area in cm². It is 0 for an empty pot, and None if it is unknown."""


@dataclasses.dataclass(frozen=True)
class Weigher:
    law: WeightLaw | str
    """The law, or the reason why there is none."""
    target_g: float | None = None
    pot_target_g: float | None = None

    def weigh_frame(self, outcome: Outcome) -> Outcome:
        """Add weights to a frame's rows.

        An empty pot whose leaf touches a neighbour weighs nothing, since that leaf is the neighbour's.
        """
        areas = [0.0 if pot.planted is False and pot.touching else pot.leaf_area_cm2 for pot in outcome.pots]
        pots = [
            replace(pot, **asdict(self._of_pot(area))) for pot, area in zip(outcome.pots, areas, strict=True)
        ]
        has_area = outcome.reading.leaf_area_cm2 is not None
        reading = replace(outcome.reading, **asdict(self._of_view(areas if has_area else [None])))
        return dataclasses.replace(outcome, reading=reading, pots=pots)

    def weigh_day(self, rows: Sequence[Daily]) -> list[Daily]:
        """Add weights to a day's rows, of which the view's must come first."""
        areas = [
            0.0 if row.planted is False and not row.daily_area_px else row.daily_area_cm2 for row in rows[1:]
        ]
        weights = [self._of_view(areas), *map(self._of_pot, areas)]
        return [replace(row, **asdict(weight)) for row, weight in zip(rows, weights, strict=True)]

    def pot_target_cm2(self) -> float | None:
        """The area of a plant of the target's weight, if the law reaches it."""
        if isinstance(self.law, str) or not self.pot_target_g:
            return None
        area_cm2 = self.law.area_cm2(self.pot_target_g)
        return area_cm2 if self.law.covers(area_cm2) else None

    def forecast(self, memory: Memory, index: int, history: History) -> Forecast:
        """Forecast the days to a target in grams.

        It is converted to an area, and the range also allows for the weight's own interval.
        """
        law, target_g = self.law, self.target_g if index == VIEW else self.pot_target_g
        areas = _last_areas(memory, range(1, len(memory.series)) if index == VIEW else [index])
        known = [area for area in areas if area]
        if isinstance(law, str) or not (target_g and known and history) or None in areas:
            return Forecast()
        # Every plant is taken to grow by the same factor.
        factor = (target_g / sum(law.grams(area).likely for area in known)) ** (1 / law.exponent)
        if isinstance(at_target := _sum(law, [factor * area for area in known]), str):
            return Forecast()
        likely, if_heavy, if_light = (
            forecast(history, history[-1][1] * factor * (target_g / grams) ** (1 / law.exponent))
            for grams in (target_g, at_target.high, at_target.low)
        )
        return Forecast() if likely.likely is None else Forecast(likely.likely, if_heavy.low, if_light.high)

    def _of_pot(self, area_cm2: float | None) -> Weight:
        return _weight(self.law if isinstance(self.law, str) else _plant(self.law, area_cm2))

    def _of_view(self, areas: _AreasCm2) -> Weight:
        return _weight(self.law if isinstance(self.law, str) else _sum(self.law, areas))


def _plant(law: WeightLaw, area_cm2: float | None) -> WeightRange | str:
    """A weight, or why there is none."""
    if area_cm2 is None:
        return "the area in cm² is unknown"
    if not area_cm2:
        return "there is no plant"
    if law.covers(area_cm2):
        return law.grams(area_cm2)
    return f"{'smaller' if area_cm2 < law.smallest_cm2 else 'larger'} than the plants that were weighed"


def _sum(law: WeightLaw, areas: _AreasCm2) -> WeightRange | str:
    """Return the weight of all the plants together, or the reason why there is none.

    Each plant is weighed by itself, since a power law does not hold for a sum of areas. The bounds are added
    too, as the plants of one tray tend to be heavy or light together.
    """
    if not areas:
        return "there are no pots to add up"
    if None in areas:
        return "a pot's area in cm² is unknown"
    plants = [area for area in areas if area]
    if not plants:
        return "there is no plant"
    least_cm2, most_cm2 = law.reach_cm2
    if max(plants) > most_cm2:
        return "a plant is larger than those that were weighed"
    weights = [law.grams(area) for area in plants if law.covers(area)]
    total = WeightRange(*(math.fsum(grams[bound] for grams in weights) for bound in range(3)))
    runts, at_most = len(plants) - len(weights), law.grams(least_cm2)
    if runts * at_most.likely > _NEGLIGIBLE_SHARE * total.likely:
        return "too many plants are smaller than those that were weighed"
    return total._replace(high=total.high + runts * at_most.high)


def _weight(found: WeightRange | str) -> Weight:
    if isinstance(found, str):
        return Weight(fresh_g_reason=found)
    likely, low, high = (float(f"{grams:.{_DIGITS}g}") for grams in found)
    return Weight(fresh_g=likely, fresh_g_low=low, fresh_g_high=high)


def _last_areas(memory: Memory, indices: Sequence[int]) -> _AreasCm2:
    """Return the areas of these series on the last finished day."""
    shares = memory.days[-1].shares()
    areas = [
        0.0 if series.holds == "nothing" else share * (series.frame_cm2 or math.nan)
        for series, share in ((memory.series[index], shares[index]) for index in indices)
    ]
    return [None if math.isnan(area) else area for area in areas]

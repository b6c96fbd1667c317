"""From a frame's outcome to a sample, and from a day's samples to its areas."""

import math
import statistics
from collections import Counter

from edge.growth.events import LEAST_STEP
from edge.growth.memory import Areas, AreaSample
from edge.growth.shift import greens_of, tint_of
from edge.model.pictures import Size
from edge.model.rows import Outcome, PotReading, Reading

_FEWEST_FOR_LOW = 4
# With fewer samples than this, the middle two may differ by a picking's worth from leaf movement alone.
_FEWEST_FOR_PICKING = 4


def sample_of(outcome: Outcome, time_d: float) -> AreaSample:
    """Return the sample of a frame, which must have been measured."""
    reading, pots, miniature = outcome.reading, outcome.pots, outcome.miniature
    size = reading.width or 1, reading.height or 1
    rows: list[Reading | PotReading] = [reading, *pots]
    indices: dict[str | None, int] = {pot.pot: index for index, pot in enumerate(pots, 1)}
    areas = Areas(
        time_d,
        [row.leaf_area_px for row in rows],
        size=size,
        touching=[index for index, pot in enumerate(pots, 1) if pot.touching],
        cut_off=[index for index, pot in enumerate(pots, 1) if pot.in_bounds is False],
        tint=(0.0, 0.0) if miniature is None else tint_of(miniature),
        sick_percents=[None, *map(_sick_percent, pots)] if pots else [],
    )
    return AreaSample(
        areas,
        setup=reading.settings_hash,
        pots=[pot.pot for pot in pots],
        places=[(pot.pot_x * size[0] / max(size), pot.pot_y * size[1] / max(size)) for pot in pots],
        neighbours=[None, *(indices.get(pot.neighbour) for pot in pots)],
        frame_cm2=[_frame_cm2(row, reading.mm_per_px, size) for row in rows],
        full_share=areas.shares()[0] / reading.cover if reading.cover else None,
        greens=None if miniature is None else greens_of(miniature),
    )


def _sick_percent(pot: PotReading) -> int | None:
    """Return the percentage of the plant that is yellow or brown.

    If brown is unknown, yellow counts alone.
    """
    return None if pot.yellow_share is None else round(100 * (pot.yellow_share + (pot.brown_share or 0)))


def _frame_cm2(row: Reading | PotReading, mm_per_px: float | None, size: Size) -> float | None:
    if row.leaf_area_cm2 is None:
        return None
    cm2_per_px = row.leaf_area_cm2 / row.leaf_area_px if row.leaf_area_px else (mm_per_px or 0) ** 2 / 100
    return cm2_per_px * math.prod(size)


def day_of(samples: list[Areas]) -> Areas:
    """Return a day's areas: the medians of its samples, in pixels of the day's usual frame size."""
    size = statistics.mode(sample.size for sample in reversed(samples))
    columns = list(zip(*(sample.shares() for sample in samples), strict=True))
    sick = zip(*(sample.sick_percents for sample in samples if sample.sick_percents), strict=True)
    return Areas(
        time_d=statistics.median(sample.time_d for sample in samples),
        px=[_middle_px(column, math.prod(size)) for column in columns],
        frames=len(samples),
        size=size,
        touching=_in_most([sample.touching for sample in samples]),
        cut_off=_in_most([sample.cut_off for sample in samples]),
        sick_percents=[_middle_percent(column) for column in sick],
        low_px=[_low_px(column, math.prod(size)) for column in columns],
    )


def _middle_percent(percents: tuple[int | None, ...]) -> int | None:
    known = [percent for percent in percents if percent is not None]
    return statistics.median_low(known) if known else None


def _low_px(shares: tuple[float, ...], frame_px: int) -> int | None:
    """Return the day's second lowest area, so that one frame with a hand in the way does not set it."""
    known = sorted(share for share in shares if not math.isnan(share))
    return round(known[1] * frame_px) if len(known) >= _FEWEST_FOR_LOW else None


def _middle_px(shares: tuple[float, ...], frame_px: int) -> int | None:
    """Return the day's median area.

    If a harvest or a picking splits the samples in half, return the area before it and not one in between.
    """
    known = [round(share * frame_px) for share in shares if not math.isnan(share)]
    if 3 * len(known) < len(shares):
        return None
    low, high = statistics.median_low(known), statistics.median_high(known)
    least_fall = LEAST_STEP if len(known) >= _FEWEST_FOR_PICKING else 0.5
    return (low + high) // 2 if low > (1 - least_fall) * high else high


def _in_most(lists: list[list[int]]) -> list[int]:
    counts = Counter(index for indices in lists for index in indices)
    return [index for index, count in counts.items() if 2 * count > len(lists)]

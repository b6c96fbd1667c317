"""Plants that turn yellow over days, or wilt within hours. docs/growth.md states the rules for users."""

import itertools
import math
import statistics
from collections.abc import Iterator

from edge.growth.events import mark_passed, plants_of, raise_once, smallest_share
from edge.growth.memory import VIEW, Areas, DetectedEvent, Memory
from edge.growth.picks import NEW_LAMP, SUDDEN

# These are percentage points of a plant's yellow and brown together. Three healthy real series raised no
# event.
_YELLOWING_RISE, _FIRST_RISE = 10, 5
_FEWEST_EARLIER_DAYS = 2

_WILTED_SAMPLES = 3
# A wilted plant is below the first share of today's highest area, and the second share of yesterday's lowest.
# The latter allows for leaves that fold every day.
_WILTED_OF_HIGH, _WILTED_OF_LOW = 0.8, 0.9
_LONGEST_GAP_D = 2.0


def yellowings(memory: Memory) -> Iterator[DetectedEvent]:
    """Yield the plants that are turning yellow, as of the day that has just been added to `memory.days`."""
    for index, history in plants_of(memory).items():
        percents = [
            percent
            for day in memory.days
            if day.px[index] is not None and (percent := day.sick_percent_of(index)) is not None
        ]
        is_judged = memory.days[-1].sick_percent_of(index) is not None
        if not is_judged or len(percents) < _FEWEST_EARLIER_DAYS + 2:
            continue
        *earlier, yesterday, today = percents
        usual = statistics.median_high(sorted(earlier)[:_FEWEST_EARLIER_DAYS])
        if today < usual + _FIRST_RISE and today < _YELLOWING_RISE:
            mark_passed(memory, index, "yellowing")
        elif history[-1][1] < smallest_share(memory, index):
            continue
        elif today >= usual + _YELLOWING_RISE and yesterday >= usual + _FIRST_RISE:
            detail = f"{today}% of the plant is yellow or brown, up from {usual}%"
            yield from raise_once(memory, index, "yellowing", detail)


def wiltings(memory: Memory) -> Iterator[DetectedEvent]:
    """Yield the plants that are wilting, as of the sample that has just been added to `memory.today`.

    This does not wait for the day to end, so that there is still time to water.
    """
    today, latest = memory.today, memory.today[-1]
    if len(today) == 1:
        for index in range(len(memory.series)):
            mark_passed(memory, index, "wilting")
    if len(today) <= _WILTED_SAMPLES or not memory.days or memory.viewpoint.suspect_d is not None:
        return
    before = memory.days[-1]
    if latest.time_d - before.time_d > _LONGEST_GAP_D:
        return
    for index, (share, low) in enumerate(zip(latest.shares(), before.low_shares(), strict=False)):
        is_plant = memory.series[index].holds == "plant" and (index != VIEW or not memory.pots)
        if not (is_plant and before.px[index] and low >= smallest_share(memory, index)):
            continue
        if share < _WILTED_OF_LOW * low and (high := _start_of_fall(today, index, _WILTED_OF_LOW * low)):
            hours = 24 * (latest.time_d - high.time_d)
            detail = f"leaf area fell by {1 - share / high.share(index):.0%} in {hours:.0f} hours"
            yield from raise_once(memory, index, "wilting", detail, latest.time_d)


def _start_of_fall(today: list[Areas], index: int, below: float) -> Areas | None:
    """The sample from which the area has sunk, if it has stayed down and nothing else explains that."""
    known = [sample for sample in today if sample.px[index] is not None]
    if len(known) <= _WILTED_SAMPLES:
        return None
    high = max(reversed(known), key=lambda sample: sample.share(index))
    since = [sample for sample in known if sample.time_d >= high.time_d]
    shares = [sample.share(index) for sample in since]
    fall = shares[0] - shares[-1]
    stays_down = max(shares[-_WILTED_SAMPLES:]) < min(below, _WILTED_OF_HIGH * shares[0])
    is_picked = any(first - second > SUDDEN * fall for first, second in itertools.pairwise(shares))
    has_new_light = math.dist(high.tint, since[-1].tint) > NEW_LAMP
    went_to_neighbour = index in since[-1].touching and high.share(VIEW) - since[-1].share(VIEW) < fall / 2
    return high if stays_down and not (is_picked or has_new_light or went_to_neighbour) else None

"""Which pots hold a plant. One frame cannot always tell a plant from a neighbour's leaf, but history can."""

from collections.abc import Iterator

from msgspec.structs import astuple

from edge.growth.memory import VIEW, Areas, AreaSample, DetectedEvent, Memory, Series, Sighting
from edge.model.rows import Germination

# A seedling is still there the next day, which a stray leaf tip or a glint is not.
_EMERGES_AFTER_D = 0.75
_LEAST_SHARE_OF_SAMPLES = 0.75
# A leaf that hangs over a pot moves on within days. What stays is a plant, even if never seen alone.
_STAYS_FOR_D = 4.0
_BARE_DAYS = 2
# A plant under this share of a neighbour's area adds too little to that area to spoil it.
_NEGLIGIBLE_SHARE = 0.15


def note_sightings(memory: Memory, areas: Areas) -> None:
    touching = set(areas.touching)
    for index, (series, px) in enumerate(zip(memory.series, areas.px, strict=True)):
        if series.holds == "plant" or not (px or series.sighting):
            continue
        seen = series.sighting = series.sighting or Sighting(areas.time_d)
        seen.samples += 1
        seen.with_leaf += bool(px)
        seen.alone += bool(px) and index not in touching
        if seen.with_leaf < _LEAST_SHARE_OF_SAMPLES * seen.samples:
            series.sighting = None


def correct_touching(memory: Memory, sample: AreaSample) -> None:
    """Correct the sample's areas where plants touch.

    Leaf over a pot that is known to be empty is given to the neighbour that it touches. If a neighbour covers
    a plant, the neighbour's area includes both, and so becomes unknown.
    """
    px, last_day = sample.areas.px, memory.days[-1].px if memory.days else None
    hosts = [(index, host) for index in sample.areas.touching if (host := sample.neighbours[index])]
    covered = {index: host for index, host in hosts if px[index] is None}
    for index, host in covered.items():
        is_negligible = last_day and (last_day[index] or 0) < _NEGLIGIBLE_SHARE * (last_day[host] or 0)
        if memory.series[index].holds == "plant" and not is_negligible:
            px[host] = None
    for index, host in hosts:
        if memory.series[index].holds == "nothing" and index not in covered:
            own_px, host_px = px[index], px[host]
            px[index], px[host] = None, None if own_px is None or host_px is None else own_px + host_px


def emergences(memory: Memory, day: Areas) -> Iterator[DetectedEvent]:
    """Decide what each pot holds, as of a finished day, and yield an event for each that has come up.

    Each event is yielded just after its pot is marked, so that its count of germinated pots includes that
    one.
    """
    touching = set(day.touching)
    for index, (series, px) in enumerate(zip(memory.series, day.px, strict=True)):
        seen = series.sighting
        seen_for_d = memory.today[-1].time_d - seen.since_d if seen else 0.0
        if series.holds == "unknown" and px == 0:
            series.holds = "nothing"
        elif series.holds == "plant" and _has_been_bare(memory, index):
            # It was too small to go missing: a seedling that died, or the stubble of the last crop.
            series.holds, series.came_up_d = "nothing", None
            series.has_germinated &= not series.cut_d
        elif series.holds == "unknown" and px and index not in touching:
            _mark_planted(series, day.time_d)
        elif series.holds == "nothing" and seen and _is_seedling(seen, seen_for_d):
            _mark_planted(series, seen.since_d)
            if index != VIEW or not memory.pots:
                yield DetectedEvent(index, "emerged", _described(memory), seen.since_d)
        elif seen and seen_for_d >= _STAYS_FOR_D:
            _mark_planted(series, seen.since_d)


def _has_been_bare(memory: Memory, index: int) -> bool:
    return [day.px[index] for day in memory.days[-_BARE_DAYS:]] == [0] * _BARE_DAYS


def _is_seedling(seen: Sighting, seen_for_d: float) -> bool:
    """Whether leaf has been there long enough, and has mostly been clear of its neighbours."""
    return seen_for_d >= _EMERGES_AFTER_D and 2 * seen.alone > seen.samples


def germination(memory: Memory) -> Germination:
    """Return the count and share of pots that have held a plant in this crop.

    Both are None until every pot is known.
    """
    pots = memory.series[1:]
    if not pots or any(series.holds == "unknown" and not series.has_germinated for series in pots):
        return Germination()
    count = sum(series.has_germinated for series in pots)
    return Germination(emerged_count=count, emerged_share=round(count / len(pots), 4))


def _described(memory: Memory) -> str:
    count, share = astuple(germination(memory))
    return f"{count} of {len(memory.pots)} pots are up ({share:.0%})" if count else "the first leaves show"


def _mark_planted(series: Series, came_up_d: float) -> None:
    series.holds, series.sighting, series.has_germinated = "plant", None, True
    series.came_up_d = series.came_up_d or came_up_d

"""The rows of `groups.csv`. A plant gives one area a day, however many frames show it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

import msgspec

from edge.experiments.design import Group, Grouping, PlantId, label
from edge.experiments.intervals import GroupAreas, difference_of, mean_of, ratio_of
from edge.model.rows import SCHEMA, Daily

type Unit = Literal["cm2", "px"]

_DECIMALS = 4  # as in daily.csv


class GroupDay(msgspec.Struct, frozen=True):
    """One group on one day. docs/experiments.md defines the fields."""

    schema: int
    date: str
    grouping: str
    group: str
    reference: str
    unit: Unit
    plants: int
    pots_without_area: int
    mean_area: float | None = None
    mean_area_low: float | None = None
    mean_area_high: float | None = None
    sd_area: float | None = None
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None
    ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None


def group_days(
    days: Iterable[Daily], groupings: list[Grouping], units: Mapping[str, Unit]
) -> Iterator[GroupDay]:
    """Yield a row for each group on each day.

    `units` has each camera's unit of area, and a group with plants in both units gets a row for each.
    """
    dates: defaultdict[tuple[str, Unit], dict[PlantId, float | None]] = defaultdict(dict)
    for day in days:
        if day.pot is not None and (unit := units.get(day.camera)):
            dates[day.date, unit][PlantId(day.camera, day.pot)] = _area(day, unit)
    for (date, unit), areas in sorted(dates.items()):
        for grouping in groupings:
            yield from _rows(date, unit, grouping, areas)


def _area(day: Daily, unit: Unit) -> float | None:
    """Return a pot's daily area, or None if it is empty or unknown."""
    area = day.daily_area_cm2 if unit == "cm2" else day.daily_area_px
    return area if area and day.planted is not False else None


def _rows(
    date: str, unit: Unit, grouping: Grouping, areas: Mapping[PlantId, float | None]
) -> Iterator[GroupDay]:
    pots: defaultdict[Group, list[float | None]] = defaultdict(list)
    for plant, group in grouping.group_of.items():
        if plant in areas:
            pots[group].append(areas[plant])
    samples = {group: GroupAreas.of(known) for group in pots if (known := list(filter(None, pots[group])))}
    reference = samples.get(grouping.reference)
    for group in pots:
        sample = samples.get(group)
        plants = sample.plants if sample else 0
        figures = _figures(sample, None if group == grouping.reference else reference) if sample else {}
        names = date, label(grouping.columns), label(group), label(grouping.reference)
        row = GroupDay(SCHEMA, *names, unit, plants, len(pots[group]) - plants)
        yield msgspec.structs.replace(row, **figures)


def _figures(sample: GroupAreas, reference: GroupAreas | None) -> dict[str, float]:
    estimates = {"mean_area": mean_of(sample)}
    if reference:
        estimates |= {"difference": difference_of(sample, reference), "ratio": ratio_of(sample, reference)}
    figures = {"sd_area": sample.sd if sample.plants > 1 else None}
    for name, (value, low, high) in estimates.items():
        figures |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return {name: round(figure, _DECIMALS) for name, figure in figures.items() if figure is not None}

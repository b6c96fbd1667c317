"""Which groups a layout's columns stand for, and which group the others are compared with."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

_NOTES = {"note", "notes", "comment", "comments", "remark", "remarks"}
_BLOCKS = {"block", "rep", "replicate", "tray", "shelf", "bench", "row", "column", "batch"}
_CONTROLS = {"control", "ctrl", "untreated", "mock", "wt", "wild type", "wild-type", "wildtype"}


class PlantId(NamedTuple):
    camera: str
    pot: str


type Layout = Mapping[PlantId, Mapping[str, str]]
"""Each plant's cells by column, in the order of the file and without the blank ones."""

type Group = tuple[str, ...]
"""A value for each column of a grouping."""


class Grouping(NamedTuple):
    """One way to sort the plants into groups: by one column, or by several together."""

    columns: tuple[str, ...]
    group_of: dict[PlantId, Group]
    reference: Group

    def sizes(self) -> Counter[Group]:
        """Return how many plants each group has, in the order of the layout."""
        return Counter(self.group_of.values())


class Design(NamedTuple):
    groupings: list[Grouping]
    unused: dict[str, str]
    """The columns that make no groups, each with the reason."""


def design_of(layout: Layout) -> Design:
    """Return a grouping for each column that makes groups, and one for their combination.

    The layout must have at least one filled cell.
    """
    columns: defaultdict[str, dict[PlantId, Group]] = defaultdict(dict)
    for plant, cells in layout.items():
        for column, value in cells.items():
            columns[column][plant] = (value,)
    described = sum(map(bool, layout.values()))
    singles = [Grouping((column,), groups, _reference(groups)) for column, groups in columns.items()]
    unused = {each.columns[0]: why for each in singles if (why := _reason_to_skip(each, described))}
    # A trial with one plant to a group still gets its table.
    used = [each for each in singles if each.columns[0] not in unused] or singles[:1]
    for each in used:
        unused.pop(each.columns[0], None)
    return Design([*used, *_combination(used)], unused)


def label(parts: tuple[str, ...]) -> str:
    """The name of a group, or of a grouping."""
    return " / ".join(parts)


def _reason_to_skip(single: Grouping, plants: int) -> str | None:
    if single.columns[0] in _NOTES:
        return "it holds notes"
    if 2 * len(single.group_of) < plants:
        return "it is blank for most pots"
    return "no two pots share a value" if len(single.sizes()) == len(single.group_of) else None


def _reference(group_of: Mapping[PlantId, Group]) -> Group:
    """Return the group that is named like a control, or else the first group."""
    return max(group_of.values(), key=lambda group: group[0].casefold() in _CONTROLS)  # the first, in a tie


def _combination(singles: list[Grouping]) -> list[Grouping]:
    """Return a grouping by several columns together, if there is a useful one.

    Columns are added, those with fewest values first, as long as each splits the groups further and most
    groups keep two plants or more. So genotype and treatment are combined, but not a block or a second name
    for a genotype.
    """
    factors = [each for each in singles if len(each.sizes()) > 1 and each.columns[0] not in _BLOCKS]
    if len(factors) < 2:
        return []
    crossed, *others = sorted(factors, key=lambda each: len(each.sizes()))
    for other in others:
        finer = _cross(crossed, other)
        sizes = finer.sizes()
        is_finer = all(
            len({each.group_of[plant] for plant in finer.group_of}) < len(sizes) for each in (crossed, other)
        )
        if is_finer and 2 * sum(size > 1 for size in sizes.values()) > len(sizes):
            crossed = finer
    return [crossed] if len(crossed.columns) > 1 else []


def _cross(first: Grouping, second: Grouping) -> Grouping:
    group_of = {
        plant: group + second.group_of[plant]
        for plant, group in first.group_of.items()
        if plant in second.group_of
    }
    both = first.reference + second.reference
    reference = both if both in group_of.values() else next(iter(group_of.values()), both)
    return Grouping(first.columns + second.columns, group_of, reference)

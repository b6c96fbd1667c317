"""The user's sheet of plants that were measured and then weighed."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

from edge.config.sheet import SheetRow, read_sheet, read_text
from edge.config.sheet_numbers import CellAmount, amount_in, decimal_mark
from edge.model.errors import LeafedgeError

_MAX_BYTES = 200_000  # thousands of plants; the daemon reads it, so a wrong file must cost little
_UNITS = {
    "leaf_area_cm2": {
        f"{length}{square}": worth
        for length, worth in (("mm", 0.01), ("cm", 1.0), ("m", 10_000.0))
        for square in ("2", "²", "^2")
    },
    "fresh_g": {"mg": 0.001, "g": 1.0, "kg": 1000.0},
}
_SMALLEST, _LARGEST = 1e-6, 1e7
_NO_VALUE = re.compile(r"[-\u2013\u2014?.]+|#?n/?a|nan|null|none", re.IGNORECASE)
_SUMMARY = re.compile(r"((sub|grand )?totals?|sum|mean|average|median|sd|stdev):?", re.IGNORECASE)
_TOTAL_WITHIN = 0.002  # the cells that it adds up were rounded when they were saved


class Weighing(NamedTuple):
    area_cm2: float
    fresh_g: float
    place: str = ""
    """The file and line."""


class Weighings:
    """A file that cannot be read has a `fault` and no plants, since it must not stop a daemon."""

    def __init__(
        self, path: Path, plants: tuple[Weighing, ...] = (), unused_rows: int = 0, fault: str | None = None
    ) -> None:
        self.path, self.plants, self.unused_rows, self.fault = path, plants, unused_rows, fault

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weighings) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.path)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            rows = _rows_of(path)
            plants = _without_total(list(_plants_in(rows)))
        except LeafedgeError as error:
            return cls(path, fault=str(error))
        return cls(path, tuple(plants), unused_rows=len(rows) - len(plants))


def _rows_of(path: Path) -> list[SheetRow]:
    rows = read_sheet(read_text(path, _MAX_BYTES), path, _UNITS)
    if rows is None:
        raise LeafedgeError(f"{path}: name two of its columns {' and '.join(_UNITS)}")
    for column in _UNITS:
        if not any(column in row.cells for row in rows):
            raise LeafedgeError(f'{path}: there is no column "{column}", or it is empty')
    return rows


def _plants_in(rows: list[SheetRow]) -> Iterator[Weighing]:
    """Yield a weighing for each plant's row.

    One whose area or weight is zero was dead or missing, and is left out.
    """
    amounts = [(row, {column: _amount(row, column) for column in _UNITS}) for row in rows if _is_a_plant(row)]
    mark = decimal_mark(amount for _, pair in amounts for amount in pair.values())
    for row, pair in amounts:
        area_cm2, fresh_g = (_value(row, column, amount, mark) for column, amount in pair.items())
        if area_cm2 and fresh_g:
            yield Weighing(area_cm2, fresh_g, row.place)


def _is_a_plant(row: SheetRow) -> bool:
    """Whether a row is a plant's.

    Other rows lack a value, sum up those above, or repeat the header or its units.
    """
    cells = {column: row.cells.get(column, "").lower().strip("()[]") for column in _UNITS}
    for column, cell in cells.items():
        if _UNITS[column].get(cell, 1) != 1:
            raise LeafedgeError(
                f"{row.place}: {column} cannot be in {cell}; convert it, or put {cell} in each cell"
            )
    lacks_a_value = any(not cell or _NO_VALUE.fullmatch(cell) for cell in cells.values())
    repeats_the_header = any(cell == column or cell in _UNITS[column] for column, cell in cells.items())
    is_a_summary = any(map(_SUMMARY.fullmatch, row.cells.values()))
    return not (lacks_a_value or repeats_the_header or is_a_summary)


def _amount(row: SheetRow, column: str) -> CellAmount:
    if amount := amount_in(row.cells[column], _UNITS[column]):
        return amount
    raise LeafedgeError(
        f'{row.place}: cannot read "{row.cells[column]:.40}" as {column}; give a positive number, '
        "or leave the cell blank"
    )


def _value(row: SheetRow, column: str, amount: CellAmount, mark: str | None) -> float:
    if (value := amount.value(mark)) is None:
        readings = " or ".join(f"{each:.10g}" for each in sorted(amount.by_mark.values()))
        raise LeafedgeError(
            f'{row.place}: "{row.cells[column]}" may be {readings}; write it with no thousands mark, '
            "and with more or fewer than three decimals"
        )
    if value and not _SMALLEST <= value <= _LARGEST:
        raise LeafedgeError(f"{row.place}: no plant has a {column} of {value:g}; correct it")
    return value


def _without_total(plants: list[Weighing]) -> list[Weighing]:
    """Drop the last row if it is the sum of the others.

    That finds a total in whatever language it is labelled.
    """
    if len(plants) < 3:
        return plants
    *others, last = plants
    sums = sum(each.area_cm2 for each in others), sum(each.fresh_g for each in others)
    is_total = all(math.isclose(*pair, rel_tol=_TOTAL_WITHIN) for pair in zip(sums, last[:2], strict=True))
    return others if is_total else plants

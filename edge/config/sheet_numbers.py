"""Amounts as a spreadsheet writes them in any country: 1,234.5 or 1.234,5 or 1 234,5 g."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_AMOUNT = re.compile(r"\+?(?P<digits>[0-9.,' \u2019]{1,40})(?P<power>e[+-]?[0-9]{1,2})? ?(?P<unit>.*)")
_SPACERS = str.maketrans("' \u2019", "   ")
_SPELLINGS = {
    mark: re.compile(rf"(?:\d+|[1-9]\d{{0,2}}(?:[ {other}]\d{{3}})+|(?=.\d))(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}


class CellAmount(NamedTuple):
    """A cell's possible values, by the decimal mark with which it is read. 1,234 has two, and 1.5 has one."""

    by_mark: dict[str, float]
    is_bare: bool
    """Whether it has neither a point nor a comma."""

    def value(self, mark: str | None) -> float | None:
        """Return the value, given the sheet's decimal mark. Return None if that is needed and is unknown."""
        values = set(self.by_mark.values())
        return values.pop() if len(values) == 1 else self.by_mark.get(mark or "")


def amount_in(cell: str, units: Mapping[str, float]) -> CellAmount | None:
    """Parse a cell, or return None if it is not an amount.

    `units` has the factor of each unit that may follow the number.
    """
    parts = _AMOUNT.fullmatch(cell.lower())
    if not parts or (worth := units.get(parts["unit"]) if parts["unit"] else 1.0) is None:
        return None
    digits = parts["digits"].translate(_SPACERS).strip()
    by_mark = {
        mark: worth * float(re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + (parts["power"] or ""))
        for mark, spelling in _SPELLINGS.items()
        if re.search(r"\d", digits) and spelling.fullmatch(digits)
    }
    return CellAmount(by_mark, is_bare=not re.search("[.,]", digits)) if by_mark else None


def decimal_mark(amounts: Iterable[CellAmount]) -> str | None:
    """Return the decimal mark that a sheet's cells show, or None if they do not.

    It settles cells such as 1,234, which can be read in two ways.
    """
    amounts = list(amounts)
    marks = {mark for amount in amounts if len(amount.by_mark) == 1 for mark in amount.by_mark}
    if not marks and not any(amount.is_bare for amount in amounts):
        # Every cell has a mark and three digits after it, so those are decimals.
        marks = {min(amount.by_mark, key=amount.by_mark.__getitem__) for amount in amounts}
    return marks.pop() if len(marks) == 1 else None

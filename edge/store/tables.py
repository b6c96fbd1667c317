"""Rows as CSV that pandas, R and a spreadsheet open as it is."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from edge.model.fields import fields_of

# With this mark Excel reads the file as UTF-8. It falls on `schema`, which few readers ask for by name.
_BYTE_ORDER_MARK = "\ufeff".encode()
# Text that a spreadsheet would run as a formula is guarded with a leading '. So is text that already looks
# guarded, or reading it back could not tell the two apart. The report's csv.js undoes the guard too.
_NEEDS_GUARD = re.compile(r"'* *[=+\-@\t\r\n]")
_FLAGS = {True: "TRUE", False: "FALSE", None: None}  # R takes True and true for text


def csv_header(row_type: type[msgspec.Struct]) -> bytes:
    return _BYTE_ORDER_MARK + _lines([row_type.__struct_fields__])


def csv_rows(rows: Sequence[msgspec.Struct]) -> bytes:
    if not rows:
        return b""
    fields = list(enumerate(fields_of(type(rows[0]))))
    texts, flags = ([place for place, field in fields if field.kind == kind] for kind in ("text", "flag"))
    table = [list(msgspec.structs.astuple(row)) for row in rows]
    for cells, place in itertools.product(table, texts):
        if cells[place] and _NEEDS_GUARD.match(cells[place]):
            cells[place] = "'" + cells[place]
    for cells, place in itertools.product(table, flags):
        cells[place] = _FLAGS[cells[place]]
    return _lines(table)


def read_rows[T: msgspec.Struct](lines: Iterable[str], row_type: type[T]) -> Iterator[T]:
    """The rows that `csv_rows` wrote under a header. Raises ValueError or csv.Error if they are not such."""
    texts = {field.name for field in fields_of(row_type) if field.kind == "text"}
    for row in csv.DictReader(lines):
        cells = {name: cell or None for name, cell in row.items()}
        for name in texts.intersection(cells):
            if (cell := cells[name]) and cell.startswith("'") and _NEEDS_GUARD.match(cell):
                cells[name] = cell[1:]
        yield msgspec.convert(cells, row_type, strict=False)


def respelt(row: dict[str, str], row_type: type[msgspec.Struct]) -> dict[str, str]:
    """Return a row with True and False, which an earlier release wrote, changed to TRUE and FALSE."""
    flags = (field.name for field in fields_of(row_type) if field.kind == "flag")
    return row | {name: row[name].upper() for name in flags if row.get(name)}


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()

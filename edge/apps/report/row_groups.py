"""Reads a table as groups of rows, each of one frame, day or event. Only a group's first row is parsed.

pots.csv may have millions of rows, and this is five times as quick as parsing them all.
"""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from edge.store.tables import read_rows

_SHARED_CELLS = 4  # every table begins with schema, id, device and camera, none of which holds a comma

# A device may send a text as long as its whole message.
csv.field_size_limit(2**31 - 1)


class RowGroup(NamedTuple):
    device: str
    camera: str
    time_s: float | None
    seq: int
    rows: bytes


def row_groups_of(header: bytes, lines: Iterable[bytes]) -> Iterator[RowGroup]:
    """Raises ValueError or csv.Error if the lines are not those of a table of results."""
    names = header.decode("utf-8-sig").rstrip().split(",")
    rows: list[bytes] = []
    shared = b""
    for row in _whole_rows(lines):
        if rows and not row.startswith(shared):
            yield _group_of(names, rows)
            rows = []
        if not rows:
            shared = row.removesuffix(row.split(b",", _SHARED_CELLS)[-1])
        rows.append(row)
    if rows:
        yield _group_of(names, rows)


def parsed[T: msgspec.Struct](table: bytes, row_type: type[T]) -> Iterator[T]:
    return read_rows(io.StringIO(table.decode("utf-8-sig"), newline=""), row_type)


def seconds_of(captured_at: str) -> float:
    return datetime.fromisoformat(captured_at).timestamp()


def _whole_rows(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Yield each row of a CSV file. A row takes several lines if a quoted cell holds line breaks."""
    begun: list[bytes] = []
    for line in lines:
        has_odd_quotes = b'"' in line and line.count(b'"') % 2 == 1
        if not (begun or has_odd_quotes):
            yield line
        elif begun and has_odd_quotes:
            yield b"".join([*begun, line])
            begun = []
        else:
            begun.append(line)
    if begun:
        raise ValueError("a quote is never closed")


def _group_of(names: list[str], rows: list[bytes]) -> RowGroup:
    first = dict(zip(names, next(csv.reader([rows[0].decode()])), strict=True))
    time_s = seconds_of(first["captured_at"]) if first["captured_at"] else None
    return RowGroup(first["device"], first["camera"], time_s, int(first.get("seq", 0)), b"".join(rows))

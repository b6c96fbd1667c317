"""Reading rows straight from the pages of an SQLite file, for when SQLite itself calls the file corrupt.

One bad page hides all below it from a query, and a bad first page hides everything. This looks at each page
by itself, in SQLite's documented file format. It also finds rows that are damaged or were deleted, so the
caller must judge each.
"""

import contextlib
import mmap
import os
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

PAGE_BYTES = 4096

_TABLE_LEAF = 0x0D
_CELLS_FROM = 8
_MOST_LOCAL_BYTES, _FEWEST_LOCAL_BYTES = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23
_POINTER_BYTES = 4
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_FIRST_STRING_TYPE = 12

type SqlValue = int | bytes | None


class PageRow(NamedTuple):
    rowid: int
    values: list[SqlValue]
    """Text comes as bytes."""
    page: int
    overflow_pages: set[int]


def rows_in(path: Path) -> Iterator[PageRow]:
    """Yield each row of each table, in the order of their pages."""
    with path.open("rb") as file:
        pages = os.fstat(file.fileno()).st_size // PAGE_BYTES
        for number in range(2, pages + 1):
            page = _page(file.fileno(), number)
            for start in _cell_starts(page):
                with contextlib.suppress(ValueError, IndexError):
                    rowid, record, overflow_pages = _cell(file.fileno(), page, start)
                    yield PageRow(rowid, _values(record), number, overflow_pages)


def give_up_pages(path: Path, numbers: Iterable[int]) -> None:
    """Hand these pages' disk space back to the file system. They then read as zeros."""
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped, contextlib.suppress(OSError):
        # Memory pages can be larger than the file's, and only whole ones can be given up.
        pages_in_each = mmap.PAGESIZE // PAGE_BYTES
        for index, count in Counter((number - 1) // pages_in_each for number in numbers).items():
            if count == pages_in_each:
                mapped.madvise(mmap.MADV_REMOVE, index * mmap.PAGESIZE, mmap.PAGESIZE)


def _page(file: int, number: int) -> bytes:
    try:
        return os.pread(file, PAGE_BYTES, (number - 1) * PAGE_BYTES).ljust(PAGE_BYTES, b"\0")
    except OSError:  # a sector that the card cannot read
        return bytes(PAGE_BYTES)


def _cell_starts(page: bytes) -> tuple[int, ...]:
    if page[0] != _TABLE_LEAF:
        return ()
    count = min(int.from_bytes(page[3:5]), (PAGE_BYTES - _CELLS_FROM) // 2)
    return tuple(dict.fromkeys(struct.unpack_from(f">{count}H", page, _CELLS_FROM)))


def _cell(file: int, page: bytes, start: int) -> tuple[int, bytes, set[int]]:
    """A record that is too long for its page goes on in a chain of others."""
    size, start = _varint(page, start)
    rowid, start = _varint(page, start)
    local = size
    if size > _MOST_LOCAL_BYTES:
        local = _FEWEST_LOCAL_BYTES + (size - _FEWEST_LOCAL_BYTES) % (PAGE_BYTES - _POINTER_BYTES)
        local = local if local <= _MOST_LOCAL_BYTES else _FEWEST_LOCAL_BYTES
    record, pointer = bytearray(page[start : start + local]), page[start + local :]
    visited: set[int] = set()
    while len(record) < size:
        if (number := int.from_bytes(pointer[:_POINTER_BYTES])) in visited or not number:
            raise ValueError("the chain of pages is broken")
        visited.add(number)
        pointer = _page(file, number)
        record += pointer[_POINTER_BYTES:]
    return rowid, bytes(record[:size]), visited


def _values(record: bytes) -> list[SqlValue]:
    header_bytes, position = _varint(record, 0)
    values: list[SqlValue] = []
    start = header_bytes
    while position < header_bytes and start <= len(record):
        kind, position = _varint(record, position)
        if kind in _CONSTANTS:
            values.append(_CONSTANTS[kind])
            continue
        is_string = kind >= _FIRST_STRING_TYPE
        end = start + ((kind - _FIRST_STRING_TYPE) // 2 if is_string else _INTEGER_BYTES.get(kind, 8))
        values.append(record[start:end] if is_string else int.from_bytes(record[start:end], signed=True))
        start = end
    if start != len(record):
        raise ValueError("the values do not fill the record")
    return values


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """Return the number, and where the next thing starts."""
    number = 0
    for position in range(start, start + 8):
        number = number << 7 | data[position] & 0x7F
        if data[position] < 0x80:
            return number, position + 1
    raise ValueError("no size or rowid is this large")

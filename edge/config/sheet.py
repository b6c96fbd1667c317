"""A small table, as a spreadsheet saves it or a person types it."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from edge.config.small_file import read_small_file
from edge.config.table import first_repeat
from edge.model.constants import MB
from edge.model.errors import LeafedgeError

_MAX_BYTES = 2 * MB  # 2,500 pots with 800 bytes each
_MOST_COLUMNS = 100
_LAST_HEADER_ROW = 1000
_DELIMITERS = ",;\t"


class SheetRow(NamedTuple):
    place: str
    """The row's file and line, for the start of a message."""
    cells: dict[str, str]
    """The cells by the name of their column, which is in lower case. Blank cells are left out."""


def read_text(path: Path, max_bytes: int = _MAX_BYTES) -> str:
    try:
        return read_small_file(path, max_bytes).decode("utf-8-sig")
    except OSError as error:
        raise LeafedgeError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise LeafedgeError(f'{path}: this is not UTF-8 text; save it again as "CSV UTF-8"') from None


def read_sheet(text: str, path: Path, keys: Collection[str]) -> list[SheetRow] | None:
    """The rows below the header, which is the first row with one of `keys`. None if there is no such row."""
    widths = {each: len(_header(_records(text, path, each, strict=False), keys)) for each in _DELIMITERS}
    delimiter = max(widths, key=widths.__getitem__)  # the one that gives the header the most columns
    if not widths[delimiter]:
        return None
    records = _records(text, path, delimiter, strict=True)
    header = _header(records, keys)
    if repeated := first_repeat(filter(None, header)):
        raise LeafedgeError(f'{path}: two columns are named "{repeated}"; rename one')
    if sum(map(bool, header)) > _MOST_COLUMNS:
        raise LeafedgeError(f"{path}: this has over {_MOST_COLUMNS} columns; is it the right file?")
    rows = []
    for place, cells in records:
        if any(cells[len(header) :]):
            raise LeafedgeError(
                f"{place}: there are more cells than columns; put text with {delimiter!r} in quotes"
            )
        if named := {column: cell for column, cell in zip(header, cells, strict=False) if column and cell}:
            rows.append(SheetRow(place, named))
    return rows


def tidy(text: str) -> str:
    """One spelling for texts that look alike: single spaces, and accents joined to their letters."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _header(records: Iterator[tuple[str, list[str]]], keys: Collection[str]) -> list[str]:
    """Read up to the header, and return its column names in lower case. Return [] if there is none.

    A key may be written in words, as "Leaf area (cm²)" is, unless another column has its exact spelling.
    """
    for _, cells in itertools.islice(records, _LAST_HEADER_ROW):
        names = [cell.lower() for cell in cells]
        absent = {key for key in keys if key not in names}
        names = [key if name and (key := _as_key(name)) in absent else name for name in names]
        if any(key in names for key in keys):
            return names
    return []


def _as_key(name: str) -> str:
    return "_".join(re.findall(r"\w+", unicodedata.normalize("NFKC", name)))


def _records(text: str, path: Path, delimiter: str, *, strict: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield each row's place and cells.

    Unless `strict`, a quote that is never closed takes in the rest of the file.
    """
    reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True, strict=strict)
    place = f"{path}, line 1"
    try:
        for cells in reader:
            yield place, list(map(tidy, cells))
            place = f"{path}, line {reader.line_num + 1}"
    except csv.Error as error:
        if strict:
            raise LeafedgeError(f"{place}: this is not valid CSV ({error}); check its quotes") from None

"""Tells from its rows whether a replay wrote a results folder. This is used when the ledger is damaged."""

import contextlib
from pathlib import Path

import msgspec

from edge.model.constants import LABELS, MASKS, OVERLAYS


class _ReadingRow(msgspec.Struct):
    id: str
    mask_file: str | None = None


def replayed_folders(folder: Path) -> list[str]:
    """Return the folders of pictures that a replay made here.

    The list is empty unless the rows show that it was a replay.
    """
    row = _first_with_mask(folder)
    # `watch` names a mask after its reading's id, and replay names it after its frame's file.
    if not (row and row.mask_file) or Path(row.mask_file).stem == row.id:
        return []
    inner = Path(*Path(row.mask_file).parts[1:])
    pictures = {OVERLAYS: inner.with_suffix(".jpg"), LABELS: inner}
    return [MASKS, *(name for name, picture in pictures.items() if (folder / name / picture).exists())]


def _first_with_mask(folder: Path) -> _ReadingRow | None:
    with contextlib.suppress(FileNotFoundError), (folder / "frames.jsonl").open("rb") as lines:
        for line in lines:
            with contextlib.suppress(ValueError):
                if (row := msgspec.json.decode(line, type=_ReadingRow)).mask_file:
                    return row
    return None

"""The file in which `leafedge teach` keeps what it learnt of one camera's colours."""

from pathlib import Path
from typing import Annotated, Self

import msgspec
from msgspec import Meta

from edge.config.small_file import read_small_file
from edge.model.ids import digest

FORMAT = 1
BINS = 32
"""Steps along each of blue, green and red."""

_MAX_BYTES = 1_000_000


class _Stored(msgspec.Struct):
    leafedge_colour_table: int
    trust: Annotated[float, Meta(ge=0, le=4)] = 0.0
    offsets: bytes = b""


class ColourTable:
    """A correction of the default channel for one camera.

    A pixel's new level is the level of even odds, plus `trust` times its old level's distance from that, plus
    its colour's offset. `offsets` holds a byte for each [blue, green, red] bin, and 128 means no offset.
    """

    def __init__(self, trust: float, offsets: bytes) -> None:
        self.trust, self.offsets = trust, offsets

    def encode(self) -> bytes:
        return msgspec.json.encode(_Stored(FORMAT, self.trust, self.offsets))

    def fingerprint(self) -> str:
        return digest(repr(self.trust), self.offsets)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ColourTable) and (self.trust, self.offsets) == (other.trust, other.offsets)

    def __hash__(self) -> int:
        return hash(self.offsets)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            stored = msgspec.json.decode(read_small_file(path, _MAX_BYTES), type=_Stored)
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from error
        except msgspec.DecodeError, UnicodeError, RecursionError:
            stored = _Stored(FORMAT)
        if stored.leafedge_colour_table > FORMAT:
            raise ValueError(f"{path} was made by a newer leafedge; upgrade this one")
        if len(stored.offsets) != BINS**3:
            raise ValueError(f"{path} is not a colour table; make one with `leafedge teach`")
        return cls(stored.trust, stored.offsets)

"""The file in which `leafedge calibrate` keeps what it measured of a lens."""

from pathlib import Path
from typing import Annotated, Self

import msgspec
from msgspec import Meta

from edge.config.small_file import read_small_file
from edge.config.table import FrameSize
from edge.model.ids import digest

FORMAT = 1
_MAX_BYTES = 10_000

type _LengthPx = Annotated[float, Meta(gt=0, le=1e6)]
type _Coefficient = Annotated[float, Meta(ge=-1e3, le=1e3)]


class _Versioned(msgspec.Struct, frozen=True):
    leafedge_lens: int


class LensModel(_Versioned, frozen=True):
    """OpenCV's fisheye model, which suits ordinary lenses too. Lengths are in pixels of a `size` frame."""

    size: FrameSize
    focal_length_px: _LengthPx
    centre_px: tuple[_LengthPx, _LengthPx]
    distortion: tuple[_Coefficient, _Coefficient]
    reach_px: _LengthPx
    """How far from the centre the boards allow the model to be trusted."""


class Lens:
    def __init__(self, model: LensModel) -> None:
        self.model = model

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self.model)) + b"\n"

    def fingerprint(self) -> str:
        return digest(self.encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lens) and self.model == other.model

    def __hash__(self) -> int:
        return hash(self.model)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            text = read_small_file(path, _MAX_BYTES).decode("utf-8-sig")
            if msgspec.json.decode(text, type=_Versioned).leafedge_lens > FORMAT:
                raise ValueError(f"{path} was made by a newer leafedge; upgrade this one")
            return cls(msgspec.json.decode(text, type=LensModel))
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from error
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise ValueError(
                f"{path} is not a lens file ({error}); make one with `leafedge calibrate`"
            ) from error

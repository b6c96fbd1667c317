"""Strokes and the pictures under them: their file, the table that they teach, and copies for `teach`."""

import functools
import io
import zipfile
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import cv2
import msgspec
import numpy as np
from msgspec import Meta

from edge.apps.setup.draft import Stroke, Strokes
from edge.capture.pictures import decode_picture
from edge.config.analysis import Analysis
from edge.config.colours import BINS, ColourTable
from edge.config.small_file import read_small_file
from edge.config.table import FrameSize
from edge.model.constants import MAX_PIXELS, MB
from edge.model.errors import LeafedgeError, PictureError
from edge.model.frames import Missing
from edge.model.pictures import Mask, Picture, size_of
from edge.store.files import too_new
from edge.vision.channel import channel_of
from edge.vision.drawing import shrunk
from edge.vision.teaching.colour_table import checked_table
from edge.vision.teaching.lesson import HeldOutScore, Lesson

FORMAT = 1
# While a table is fitted, each painted picture of this size takes about 15 MB.
MOST_PAINTED, _PAINTED_SIDE_PX = 8, 1280
_MAX_BYTES = 45 * MB  # eight square pictures that do not compress
_LEAF, _BACKGROUND = 1, 2
_LEAF_PAINT, _BACKGROUND_PAINT = (0, 255, 0), (0, 0, 255)


class PaintedPicture(msgspec.Struct, frozen=True):
    """A reduced copy of a picture that has strokes on it."""

    name: str
    size: FrameSize
    """The picture's size before it was reduced."""
    png: bytes

    def __post_init__(self) -> None:
        if self.size[0] * self.size[1] > MAX_PIXELS:
            raise ValueError("the picture is too large")

    @classmethod
    def of(cls, name: str, bgr: Picture) -> Self:
        return cls(name, size_of(bgr), _png(shrunk(bgr, _PAINTED_SIDE_PX)))

    def reduced(self) -> Picture:
        pixels = decode_picture(self.png).pixels
        if isinstance(pixels, Missing):
            raise PictureError(f"the painted copy of {self.name} is damaged; remove its strokes")
        return shrunk(pixels, _PAINTED_SIDE_PX)


class TableInputs(NamedTuple):
    """All that a colour table is made from."""

    earlier: ColourTable | None = None
    strokes: Strokes = ()
    pictures: tuple[tuple[str, PaintedPicture], ...] = ()
    """Each painted picture, with the key by which the strokes name it."""

    def encode(self) -> bytes:
        earlier = _StoredTable(self.earlier.trust, self.earlier.offsets) if self.earlier else None
        return msgspec.msgpack.encode(_Stored(FORMAT, earlier, self.strokes, dict(self.pictures)))

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """Read a strokes file. Return None if it is missing or damaged."""
        try:
            data = read_small_file(path, _MAX_BYTES)
            if msgspec.msgpack.decode(data, type=_Versioned).leafedge_strokes > FORMAT:
                raise too_new(path)
            stored = msgspec.msgpack.decode(data, type=_Stored)
        except OSError, msgspec.DecodeError, UnicodeError, RecursionError:
            return None
        if stored.pictures.keys() != {stroke.picture for stroke in stored.strokes}:
            return None
        earlier = ColourTable(stored.earlier.trust, stored.earlier.offsets) if stored.earlier else None
        return cls(earlier, stored.strokes, tuple(stored.pictures.items()))

    def marks(self, key: str, bgr: Picture) -> tuple[Mask, Mask]:
        """Return the masks of the leaf and the background strokes on one picture.

        Where strokes cross, the later one counts.
        """
        marks = np.zeros(bgr.shape[:2], np.uint8)
        for stroke in self.strokes:
            if stroke.picture == key:
                _paint(marks, stroke)
        return marks == _LEAF, marks == _BACKGROUND


class _StoredTable(msgspec.Struct):
    trust: Annotated[float, Meta(ge=0, le=4)]
    offsets: Annotated[bytes, Meta(min_length=BINS**3, max_length=BINS**3)]


class _Versioned(msgspec.Struct):
    leafedge_strokes: int


class _Stored(_Versioned):
    earlier: _StoredTable | None
    strokes: Strokes
    pictures: Annotated[dict[str, PaintedPicture], Meta(max_length=MOST_PAINTED)]


class TableFit(NamedTuple):
    """The result of fitting a colour table.

    If there is a `problem`, the strokes were refused, and `table` is the one from before them.
    """

    table: ColourTable | None
    check: HeldOutScore | None = None
    problem: str | None = None


@functools.lru_cache(maxsize=8)  # undo and redo then need no new fit
def fit_strokes(teaching: TableInputs) -> TableFit:
    if not teaching.strokes:
        return TableFit(teaching.earlier)
    try:
        lessons = []
        for key, painted in teaching.pictures:
            bgr = painted.reduced()
            lessons.append(
                Lesson.from_strokes(bgr, channel_of(bgr, Analysis()).levels, *teaching.marks(key, bgr))
            )
        return TableFit(*checked_table(lessons, teaching.earlier))
    except LeafedgeError as error:
        return TableFit(teaching.earlier, problem=str(error))


def zipped_for_teach(teaching: TableInputs) -> bytes:
    """Return a zip file with the folders `pictures` and `painted`, for `leafedge teach --strokes`."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, (key, painted) in enumerate(teaching.pictures, 1):
            bgr = painted.reduced()
            leaf, background = teaching.marks(key, bgr)
            bgr[leaf], bgr[background] = _LEAF_PAINT, _BACKGROUND_PAINT
            archive.writestr(f"pictures/{number}.png", painted.png)
            archive.writestr(f"painted/{number}.png", _png(bgr))
    return file.getvalue()


def _paint(marks: Picture, stroke: Stroke) -> None:
    size = size_of(marks)
    points = [stroke.points[0], *stroke.points]  # so that a tap makes a dot
    line = np.rint(np.multiply(points, size) - 0.5).astype(np.int32)
    mark = _LEAF if stroke.leaf else _BACKGROUND
    cv2.polylines(marks, [line], False, [mark], max(1, round(stroke.width * size[0])))


def _png(bgr: Picture) -> bytes:
    return cv2.imencode(".png", bgr)[1].tobytes()

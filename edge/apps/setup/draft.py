"""What the page sends: all that it shows of one camera, whether saved or not."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from edge.config.layout import FramePoint
from edge.model.ids import digest

PLAIN_KEYS = "method", "colour_card", "grid", "pot", "area", "ignore", "mm_per_px", "scale", "scale_size"
"""The keys of a camera that the page holds as the config spells them."""

_MOST_STROKES, _MOST_POINTS, _MOST_BOARDS = 1000, 5000, 40


class Stroke(msgspec.Struct, frozen=True):
    picture: str
    leaf: bool
    width: Annotated[float, Meta(ge=0, le=0.25)]
    """A fraction of the picture's width."""
    points: Annotated[tuple[FramePoint, ...], Meta(min_length=1, max_length=_MOST_POINTS)]


type Strokes = Annotated[tuple[Stroke, ...], Meta(max_length=_MOST_STROKES)]


class Draft(msgspec.Struct, frozen=True):
    """One camera's settings as the page shows them.

    It holds no colour table, since that is fitted from `earlier_table` and `strokes`.
    """

    settings: dict[str, Any] = {}
    lens: str | None = None
    network: str | None = None
    earlier_table: str | None = None
    """The fingerprint of a table that came with no strokes, as one from `leafedge teach` does."""
    strokes: Strokes = ()

    def version(self) -> str:
        return digest(msgspec.json.encode(self, order="sorted"))


class PageRequest(msgspec.Struct, frozen=True):
    """Each action reads the fields that it needs."""

    camera: str | None = None
    draft: Draft = Draft()
    version: str = ""
    """The version of the saved draft from which `draft` was edited."""
    picture: str = ""
    """The key of the picture that is shown."""
    index: int | None = None
    """The index of a picture in the camera's series."""
    compare_methods: bool = False
    boards: Annotated[tuple[str, ...], Meta(max_length=_MOST_BOARDS)] = ()

"""The small copy of each frame that replay keeps for the report, and the overlay that goes over it.

With these the results can be moved, and show frames that a browser cannot open, such as those of a video.
"""

from collections.abc import Sequence

from edge.config.layout import Pot
from edge.model.constants import REPORT_FILES
from edge.model.pictures import Labels, Mask, Picture, size_of
from edge.vision.drawing import jpeg, overlay_layer, quickly_shrunk

_PREVIEW_PX = 640


def previews_of(
    reading_id: str, bgr: Picture, leaf: Labels | Mask | None, pots: Sequence[Pot]
) -> dict[str, bytes]:
    """Return the small picture and its overlay, by their names in the results folder.

    A declined frame has no overlay.
    """
    small = quickly_shrunk(bgr, _PREVIEW_PX)
    photograph, layer = preview_files(reading_id)
    previews = {photograph: jpeg(small)}
    if leaf is not None:
        previews[layer] = overlay_layer(leaf, pots, size_of(small))
    return previews


def preview_files(reading_id: str) -> tuple[str, str]:
    """Return the names of a frame's small picture and overlay. `static/pictures.js` builds the same names."""
    stem = f"{REPORT_FILES}/pictures/{reading_id[:2]}/{reading_id}"
    return f"{stem}.jpg", f"{stem}.png"

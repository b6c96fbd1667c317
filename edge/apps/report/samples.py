"""The report's sample pictures."""

import base64
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from edge.capture.pictures import load_picture
from edge.model import Missing, Picture, Reading
from edge.vision.drawing import jpeg, overlay, shrunk

PictureOf: TypeAlias = Callable[[Reading], "Picture | None"]

_SAMPLE_PX = 560


def pictured(folder: Path, picture_of: PictureOf, readings: list[Reading]) -> Iterator[tuple[Reading, str]]:
    """Yield readings with a JPEG in base64: the overlay or, without the frame, the bare mask."""
    for reading in readings:
        mask = load_picture(folder / (reading.mask_file or "")).pixels
        if isinstance(mask, Missing):  # a device may have sent none
            continue
        frame = picture_of(reading)
        if frame is not None and frame.shape == mask.shape:
            picture = overlay(frame, mask[..., 0] > 0, (), _SAMPLE_PX)
        else:
            picture = shrunk(mask, _SAMPLE_PX)
        yield reading, base64.b64encode(jpeg(picture)).decode()

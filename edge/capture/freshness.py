"""Refusing a picture that does not show the present: one that is cut, drawn, or seen before."""

import zlib
from collections import deque

import numpy as np

from edge.capture.placeholder import between_captions, is_placeholder
from edge.capture.source import Shot
from edge.model import CameraError, Missing, Picture

_REMEMBERED = 8  # a stuck camera may go round its few frame buffers
_SAMPLED_ROWS = 64
# A black night or a blown-out frame repeats exactly on a sound camera; anything with detail has noise.
_FLAT_LEVELS = 3.0


class Freshness:
    """One for each camera. It keeps checksums, and accepts a first picture without proof that it changes.

    With `peek`, a picture is neither compared with earlier ones nor remembered.
    """

    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=_REMEMBERED)

    def decode(self, data: bytes, *, peek: bool = False) -> Shot:
        """A picture file's frame. Raises CameraError."""
        from edge.capture.pictures import decode_picture  # a Pi camera's daemon has no use for the decoders

        pixels = decode_picture(data).pixels
        if not isinstance(pixels, Missing):
            return self.accept(pixels, data, peek=peek)
        if pixels.status == "unreadable":
            raise CameraError(f"the camera sent no whole picture: {pixels.reason}")
        return Shot(pixels)

    def accept(self, bgr: Picture, data: bytes | None = None, *, peek: bool = False) -> Shot:
        """As `decode`, for a frame that is already decoded."""
        if is_placeholder(bgr):
            raise CameraError(
                'the picture is a drawn card, such as "no signal"; check the camera behind this server'
            )
        if not peek:
            self.refuse_repeat(bgr, data)
        return Shot(bgr)

    def refuse_repeat(self, bgr: Picture, data: bytes | None = None) -> None:
        """A frame is known by its file's `data`, or else by some of its rows."""
        rows = np.ascontiguousarray(bgr[:: max(1, len(bgr) // _SAMPLED_ROWS)])
        checksum = zlib.crc32(data or rows.data)
        if checksum not in self._recent:
            self._recent.append(checksum)
        elif between_captions(rows)[..., 1].std() > _FLAT_LEVELS:
            raise CameraError("the camera is frozen: it gave the same frame again")

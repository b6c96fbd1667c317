"""Refuses a picture that does not show the present: one that is cut off, is a placeholder, or has come
before.
"""

from collections import deque

import numpy as np
from zlib_ng import zlib_ng

from edge.capture.placeholder import between_captions, is_placeholder
from edge.capture.source import Arrival, Shot
from edge.model.errors import CameraError
from edge.model.frames import Missing
from edge.model.pictures import Picture

_REMEMBERED = 8  # a stuck camera may go round its few frame buffers
_SAMPLED_ROWS = 64
# A black night or a blown-out frame repeats exactly on a sound camera; anything with detail has noise.
_FLAT_LEVELS = 3.0


class Freshness:
    """Remembers the checksums of one camera's recent pictures. Its first picture is always accepted as new.

    With `peek`, a picture is neither compared with earlier ones nor remembered.
    """

    def __init__(self) -> None:
        self._recent: deque[str] = deque(maxlen=_REMEMBERED)

    def remember(self, receipt: str | None) -> None:
        """Add a checksum to the recent ones.

        After a restart this is the last shot's receipt, so that a frozen picture is still refused.
        """
        if receipt and receipt not in self._recent:
            self._recent.append(receipt)

    def decode(self, data: bytes, *, peek: bool = False) -> Shot:
        """Decode a picture file, and check it as `accept` does. Raises CameraError."""
        from edge.capture.pictures import decode_picture  # a Pi camera's daemon has no use for the decoders

        pixels = decode_picture(data).pixels
        if not isinstance(pixels, Missing):
            return self.accept(pixels, peek=peek)
        if pixels.status == "unreadable":
            raise CameraError(f"the camera sent no whole picture: {pixels.reason}")
        return Shot(pixels)

    def accept(self, bgr: Picture, *, peek: bool = False) -> Shot:
        """Return the frame as a shot. Raises CameraError if it is a placeholder or a repeat."""
        if is_placeholder(bgr):
            raise CameraError(
                'the picture is a drawn card, such as "no signal"; check the camera behind this server'
            )
        return Shot(bgr, arrival=Arrival(receipt=None if peek else self.refuse_repeat(bgr)))

    def refuse_repeat(self, bgr: Picture) -> str:
        """Raise CameraError if this frame has come before, and otherwise return its checksum.

        The checksum is of the pixels, since a file's header may change while they do not.
        """
        checksum = f"{zlib_ng.crc32(np.ascontiguousarray(bgr).data):08x}"
        if checksum in self._recent:
            rows = bgr[:: max(1, len(bgr) // _SAMPLED_ROWS)]
            if between_captions(rows)[..., 1].std() > _FLAT_LEVELS:
                raise CameraError("the camera is frozen: it gave the same frame again")
        self.remember(checksum)
        return checksum

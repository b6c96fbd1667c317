"""Splits an MJPEG stream into its parts. Cameras keep to MIME too loosely for the usual parsers."""

import re
from collections.abc import Iterator

from edge.capture.remote.fetching import MAX_PICTURE_BYTES, TOO_LONG
from edge.model.errors import CameraError

_BOUNDARY = re.compile(r'(?i)boundary\s*=\s*"?-*([^";]*[^";\s])')
_END_OF_HEADERS = re.compile(rb"\S[ \t]*\r?\n\r?\n")
_LENGTH = re.compile(rb"(?i)content-length:\s*(\d{1,12})")
_OVERLAP_BYTES = 256  # longer than a boundary, which may straddle two chunks


def parts_of(chunks: Iterator[bytes], content_type: str) -> Iterator[bytes]:
    """A part runs for its stated length, or else to the next boundary. One that is cut off is left out."""
    boundary = _BOUNDARY.search(content_type)
    stream = _Buffer(chunks)
    try:
        while True:
            if length := _LENGTH.search(stream.take(stream.find(_END_OF_HEADERS).end())):
                yield stream.take(int(length[1]))
            elif boundary:
                part = stream.take(stream.find(re.compile(b"--" + re.escape(boundary[1].encode()))).start())
                yield part.rstrip(b"-").removesuffix(b"\n").removesuffix(b"\r")
            else:
                raise CameraError(
                    "the camera's stream gives neither lengths nor a boundary; use its snapshot url"
                )
    except EOFError:
        return


class _Buffer:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._data = chunks, bytearray()

    def find(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        start = 0
        while not (found := pattern.search(self._data, start)):
            start = max(0, len(self._data) - _OVERLAP_BYTES)
            self._fill()
        return found

    def take(self, length: int) -> bytes:
        while len(self._data) < length:
            self._fill()
        taken = bytes(self._data[:length])
        del self._data[:length]
        return taken

    def _fill(self) -> None:
        if len(self._data) > MAX_PICTURE_BYTES:
            raise CameraError(TOO_LONG)
        if (chunk := next(self._chunks, None)) is None:
            raise EOFError
        self._data += chunk

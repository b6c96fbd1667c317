"""Reads the frames of a time-lapse video. Each keeps its number, even if frames before it are lost."""

from collections.abc import Iterator
from pathlib import Path

from edge.model.errors import PictureError
from edge.model.frames import Missing
from edge.model.pictures import Picture, Size

SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm"}

_DAMAGED = Missing("unreadable", "this frame of the video, or one that it is built on, is damaged or lost")


def probe(path: Path) -> tuple[int, Size]:
    """Return the stated number of frames, and their upright size."""
    from edge.capture.decoding import container, decoder  # FFmpeg is loaded only if there is a video

    with container.opened(path) as stream:
        return max(1, container.stated_frames(stream)), decoder.upright_size(stream)


def read_frames(path: Path, first: int = 0) -> Iterator[Picture | Missing]:
    """Yield an item for each frame from `first` on, and one Missing more if the video ends early."""
    from edge.capture.decoding import container, decoder

    count = 0
    try:
        contents = container.list_contents(path)
        count = min(first, contents.frames)
        with container.opened(path) as stream:
            for number, bgr in decoder.whole_frames(stream, contents.slots, first):
                if number >= count:
                    yield from [_DAMAGED] * (number - count)
                    yield bgr
                    count = number + 1
        yield from [_DAMAGED] * (contents.frames - count)
        count, ending = contents.frames, contents.early_end
    except PictureError as error:
        ending = str(error)
    if ending and count >= first:
        yield Missing("unreadable", ending)

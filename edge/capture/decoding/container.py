"""Opening a video file, and numbering its packets without decoding them.

A frame's number gives its time, so it must not depend on how many earlier frames survived. MP4 and AVI have
an index that lists lost frames too, and Matroska stamps each frame with its time.
"""

import contextlib
import itertools
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from edge.model.constants import MAX_PIXELS
from edge.model.errors import PictureError

type Packet = av.Packet[Any]

_NO_VIDEO = "this is not a video that can be read, or it is damaged"
_NO_MEMORY = "there is not enough memory to read this video; scale it down, or free some memory"
# A container's frame count is worked out from its duration, and can be a little out.
_COUNT_SLACK = 2
_AVI, _MATROSKA = "avi", "matroska,webm"
# The most that each puts between two packets: the header of a chunk, or those of a cluster and a block.
_OVERHEAD_BYTES = {_AVI: 9, _MATROSKA: 64}
_CLOCK = re.compile(r"(\d+):(\d\d):(\d\d\.\d+)")
_AVI_CHUNK_WITHOUT_FRAME = re.compile(rb"JUNK|LIST|RIFF|idx1|ix\d\d|\d\d[a-z]{2}\0\0\0\0")


class PacketSlot(NamedTuple):
    number: int
    is_key: bool
    follows_loss: bool


@dataclass(frozen=True)
class Contents:
    slots: list[PacketSlot]
    """There is one slot for each packet, in the file's order.

    A frame that an edit list hides has the number -1.
    """
    frames: int
    early_end: str | None


class _Listed(NamedTuple):
    time: int | None
    is_key: bool
    is_hidden: bool
    follows_gap: bool


@contextlib.contextmanager
def opened(path: Path) -> Iterator[VideoStream]:
    """Check the frames' size, and turn all that goes wrong with the file into PictureError."""
    if not path.is_file():
        raise PictureError(_NO_VIDEO)
    try:
        with _open(path, codec_whitelist="none") as undecoded:
            # With this flag FFmpeg reads an AVI by its index, and so gives a packet for a lost frame too.
            flags = "+sortdts" if _is_indexed_avi(_stream_of(undecoded)) else ""
        with _open(path, flags, max_pixels=str(MAX_PIXELS)) as file:
            yield _stream_of(file)
    except MemoryError:
        raise PictureError(_NO_MEMORY) from None
    except av.FFmpegError as error:
        raise PictureError(_NO_VIDEO) from error


def stated_frames(stream: VideoStream) -> int:
    duration_s = (_file_of(stream).duration or 0) / av.time_base
    if own := _CLOCK.match(stream.metadata.get("DURATION", "")):  # the file's own includes longer sound
        duration_s = 3600 * int(own[1]) + 60 * int(own[2]) + float(own[3])
    return stream.frames or round(duration_s * (stream.average_rate or 0))


def packets_of(stream: VideoStream) -> Iterator[Packet]:
    return (packet for packet in _all_packets(stream) if packet.stream_index == stream.index)


def list_contents(path: Path) -> Contents:
    with opened(path) as stream:
        packets, stated = list(_survey(path, stream)), stated_frames(stream)
        frames_per_tick = (stream.average_rate or 0) * (stream.time_base or 0)
        is_avi = stream.container.format.name == _AVI
    early_end = None
    if is_avi and any(packet.follows_gap for packet in packets):
        packets = list(itertools.takewhile(lambda packet: not packet.follows_gap, packets))
        early_end = f"the video is damaged after {len(packets)} frames, and has no index to place the rest"
    times = [packet.time for packet in packets if packet.time is not None]
    if len(set(times)) < len(packets):  # a bare stream has no times
        times = list(range(len(packets)))
    shown = sorted(time for time, packet in zip(times, packets, strict=True) if not packet.is_hidden)
    numbers = _by_time(shown, stated) if any(packet.follows_gap for packet in packets) else range(len(shown))
    frames = numbers[-1] + 1 if numbers else 0
    spanned = (max(times) - min(times)) * frames_per_tick + 1 if times else 0
    if not frames or max(len(packets), spanned) < stated - _COUNT_SLACK:
        early_end = early_end or f"the video is truncated: it ends after {frames} of {stated} frames"
    number_at = dict(zip(shown, numbers, strict=True))
    slots = [
        PacketSlot(number_at.get(time, -1), packet.is_key, packet.follows_gap and frames > len(shown))
        for time, packet in zip(times, packets, strict=True)
    ]
    return Contents(slots, frames, early_end)


def _open(path: Path, flags: str = "", **codec_options: str) -> InputContainer:
    return av.open(path.absolute(), options=codec_options, container_options={"fflags": f"+genpts{flags}"})


def _stream_of(file: InputContainer) -> VideoStream:
    if not file.streams.video or not (stream := file.streams.video[0]).cctx:
        raise PictureError(_NO_VIDEO)
    if stream.cctx.width * stream.cctx.height > MAX_PIXELS:
        raise PictureError(f"the video's frames are over the limit of {MAX_PIXELS // 10**6} megapixels")
    return stream


def _file_of(stream: VideoStream) -> InputContainer:
    return cast(InputContainer, stream.container)


def _is_indexed_avi(stream: VideoStream) -> bool:
    return stream.container.format.name == _AVI and 0 < stream.frames == len(stream.index_entries)


def _all_packets(stream: VideoStream) -> Iterator[Packet]:
    """Yield the packets of every stream, sound included.

    They end early if the rest of the file cannot be parsed.
    """
    with contextlib.suppress(av.FFmpegError):
        yield from (packet for packet in _file_of(stream).demux() if packet.size)


def _survey(path: Path, stream: VideoStream) -> Iterator[_Listed]:
    """List the video's packets, noting each that follows a gap.

    FFmpeg silently skips what it cannot parse, so gaps are found as bytes that belong to no packet.
    """
    kind = stream.container.format.name
    overhead = None if _is_indexed_avi(stream) else _OVERHEAD_BYTES.get(kind)
    end, follows_gap = None, False
    for packet in _all_packets(stream):
        if overhead and packet.pos is not None:
            if end and packet.pos - end > overhead:
                follows_gap |= not (kind == _AVI and _is_chunk_without_frame(path, end + end % 2))
            end = packet.pos + packet.size
        if packet.stream_index == stream.index:
            yield _Listed(packet.pts, packet.is_keyframe, packet.is_discard, follows_gap)
            follows_gap = False


def _is_chunk_without_frame(avi: Path, position: int) -> bool:
    with avi.open("rb") as file:
        file.seek(position)
        return bool(_AVI_CHUNK_WITHOUT_FRAME.match(file.read(8)))


def _by_time(times: list[int], stated: int) -> list[int]:
    """Number frames so that a long step between two leaves room for those that were lost."""
    steps = [later - earlier for earlier, later in itertools.pairwise(times)]
    if not steps:
        return [0] * len(times)
    # Times are rounded to the millisecond, so the true step is the mean of the ordinary ones.
    usual = statistics.median_low(steps)
    step_length = statistics.fmean(step for step in steps if round(step / usual) == 1)
    numbers = [0, *itertools.accumulate(max(1, round(step / step_length)) for step in steps)]
    if numbers[-1] > max(stated, 2 * len(times)) + _COUNT_SLACK:
        raise PictureError("the video is damaged, and its frames' times do not say which were lost")
    return numbers

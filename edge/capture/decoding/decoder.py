"""Decodes a video's packets, and leaves out damaged frames.

FFmpeg would fill those in, and the filling would be measured.
"""

import contextlib
import itertools
from collections.abc import Iterator

import av
import numpy as np
from av.video.stream import VideoStream

from edge.capture.decoding import srgb
from edge.capture.decoding.container import Packet, PacketSlot, packets_of
from edge.capture.decoding.holes import has_hole
from edge.capture.decoding.jpeg import decode_jpeg
from edge.model.constants import MAX_PIXELS
from edge.model.errors import PictureError
from edge.model.pictures import Picture, Size

# In these codecs a long run of blank bytes means damage. Others pad with such runs, or store a still scene
# so.
_NEVER_BLANK = "h264", "hevc", "vp9", "av1"
_FILLER_END = b"\xff" * 16 + b"\x80"  # H.264 and H.265 keep up a constant bit rate with such runs
_PACKETS_TO_A_FRAME = 32  # twice as many as H.264 may hold back


def upright_size(stream: VideoStream) -> Size:
    """Return the frames' size once they are upright.

    A phone's rotation is known only from a decoded frame.
    """
    size = stream.cctx.width, stream.cctx.height
    for packet in itertools.chain(itertools.islice(packets_of(stream), _PACKETS_TO_A_FRAME), [None]):
        with contextlib.suppress(av.FFmpegError):
            for frame in stream.decode(packet):
                return (frame.height, frame.width) if _quarter_turns(frame) % 2 else size
    return size


def whole_frames(stream: VideoStream, slots: list[PacketSlot], first: int) -> Iterator[tuple[int, Picture]]:
    """Yield each frame from `first` on with its number. After damage, none is whole until a key frame."""
    codec = stream.cctx
    codec.thread_count = 1  # threads report errors late, or not at all
    codec.options = {"max_pixels": str(MAX_PIXELS), "err_detect": "0" if _is_jpeg(stream) else "explode"}
    # AVI and bare streams do not say when a reordered frame is shown, so theirs are counted as they come.
    must_count = codec.has_b_frames and all(a.number < b.number for a, b in itertools.pairwise(slots))
    keys = [index for index, slot in enumerate(slots) if slot.is_key and slot.number <= first]
    start = 0 if must_count else max(keys, default=0)
    expected = None  # the next frame's number, or None while waiting for a key frame
    for slot, packet in itertools.islice(_numbered_packets(stream, slots), start, None):
        if expected is None or slot.follows_loss:
            expected = max(0, slot.number) if slot.is_key else None
            codec.flush_buffers()
        if expected is None or (frames := _decode(stream, packet)) is None:
            expected = None
            continue
        for frame in frames:
            number: int = expected if must_count else frame.pts or 0
            # A frame with a lower number is shown before the key frame, and depends on frames that were not
            # decoded.
            if number >= expected:
                expected = number + 1
                if number >= first:
                    yield number, _picture_of(frame)


def _numbered_packets(
    stream: VideoStream, slots: list[PacketSlot]
) -> Iterator[tuple[PacketSlot, Packet | None]]:
    """Yield each packet with its slot, and then None to empty the decoder.

    Each packet's time is set to its frame's number, since the decoded frame carries that time.
    """
    for slot, packet in zip(slots, packets_of(stream), strict=False):
        packet.pts = slot.number
        yield slot, packet
    yield PacketSlot(-1, is_key=False, follows_loss=False), None


def _decode(stream: VideoStream, packet: Packet | None) -> list[av.VideoFrame] | None:
    """The frames that are ready after this packet, or None if it is damaged."""
    try:
        if packet and _is_jpeg(stream):
            decode_jpeg(bytes(packet))  # FFmpeg's own decoder misses most damage
        elif packet and (packet.is_corrupt or _has_hole(stream, packet)):
            return None
        frames = stream.decode(packet)
    except MemoryError:
        raise
    except ValueError, av.FFmpegError:
        return None
    return None if any(frame.is_corrupt for frame in frames) else frames


def _is_jpeg(stream: VideoStream) -> bool:
    return stream.cctx.name == "mjpeg"


def _has_hole(stream: VideoStream, packet: Packet) -> bool:
    data = bytes(packet)
    return stream.cctx.codec.canonical_name in _NEVER_BLANK and has_hole(data) and _FILLER_END not in data


def _quarter_turns(frame: av.VideoFrame) -> int:
    try:
        return round(frame.rotation / 90)
    except ValueError:
        raise PictureError("the video's rotation is damaged, so which way is up is unknown") from None


def _picture_of(frame: av.VideoFrame) -> Picture:
    space = srgb.space_of_codes(frame.color_primaries, frame.color_trc)
    bgr = np.ascontiguousarray(np.rot90(frame.to_ndarray(format="bgr24"), _quarter_turns(frame)), np.uint8)
    if space:
        srgb.apply_space(bgr, space)
    return bgr

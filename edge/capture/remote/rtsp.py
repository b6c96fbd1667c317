"""A camera that streams H.264 or H.265 over RTSP. Each reading connects, takes a key frame and hangs up."""

import functools
import io
import itertools
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

import av
from av.container import InputContainer

from edge.capture.decoding.container import PacketSlot
from edge.capture.decoding.decoder import whole_frames
from edge.capture.freshness import Freshness
from edge.capture.remote import fetching
from edge.capture.remote.fetching import Deadline, Fetcher
from edge.capture.source import Shot
from edge.config.camera import RtspCamera
from edge.model.errors import CameraError, PictureError
from edge.model.pictures import Picture

_CODECS = "h264", "hevc"
# FFmpeg would otherwise read and decode seconds of video, only to describe the stream.
_NO_PROBING = {"codec_whitelist": "none", "probesize": "32", "analyzeduration": "1", "fpsprobesize": "0"}
_OPTIONS = {"rtsp_transport": "tcp", "allowed_media_types": "video"} | _NO_PROBING


class _KeyFrame(NamedTuple):
    codec: str
    data: bytes
    """A bare stream of one frame, with the parameters that it needs."""


class RtspSource:
    def __init__(self, settings: RtspCamera) -> None:
        self._settings = settings
        self._fetcher = Fetcher(settings.timeout_s)
        self.freshness = Freshness()

    def fetch(self, *, peek: bool = False) -> Callable[[], Shot]:
        """Download a key frame, and return the function that decodes it. Both steps can raise CameraError."""
        return functools.partial(self._shot_of, self._fetcher.run(self._download), peek)

    def interrupt(self) -> None:
        self._fetcher.interrupt()

    def _shot_of(self, frame: _KeyFrame, peek: bool) -> Shot:
        return self.freshness.accept(_decoded(frame), peek=peek)

    def _download(self, deadline: Deadline) -> _KeyFrame:
        url, login = self._settings.secret_url(), self._settings.login()
        if login:
            url = url.replace("://", f"://{quote(login[0], safe='')}:{quote(login[1], safe='')}@", 1)
        try:
            with av.open(url, format="rtsp", options=_OPTIONS, timeout=deadline.left_s()) as connection:
                return _first_key_frame(connection, deadline)
        except av.FFmpegError as error:
            deadline.left_s()  # FFmpeg reports a time-out as any of several errors
            raise _explained(error, has_login=bool(login)) from None


def _first_key_frame(connection: InputContainer, deadline: Deadline) -> _KeyFrame:
    videos = [video for video in connection.streams.video if video.cctx]
    video = next((video for video in videos if video.cctx.codec.canonical_name in _CODECS), None)
    if video is None:
        raise CameraError("the stream holds no H.264 or H.265 video; choose one in the camera's settings")
    # Only a packet that another follows is known to be complete.
    for packet, _ in itertools.pairwise(packet for packet in connection.demux(video) if packet.size):
        deadline.left_s()
        if packet.size > fetching.MAX_PICTURE_BYTES:
            raise CameraError(fetching.TOO_LONG)
        if packet.is_keyframe and not packet.is_corrupt:
            return _KeyFrame(video.cctx.codec.canonical_name, (video.cctx.extradata or b"") + bytes(packet))
    deadline.left_s()
    raise CameraError("the stream ended before a key frame; check the network, and how many others watch it")


def _explained(error: av.FFmpegError, *, has_login: bool) -> Exception:
    match error:
        case av.error.HTTPUnauthorizedError() | av.error.HTTPForbiddenError():
            return CameraError(fetching.REFUSED_LOGIN if has_login else fetching.NO_LOGIN)
        case av.error.HTTPNotFoundError():
            return CameraError(fetching.WRONG_PATH)
        case OSError():
            return error
    return CameraError("the camera gave no RTSP stream; check url, and how many others watch it")


def _decoded(frame: _KeyFrame) -> Picture:
    problem = "the camera's key frame is damaged or cut; check the network, or lower the bit rate"
    try:
        with av.open(io.BytesIO(frame.data), "r", format=frame.codec, options=_NO_PROBING) as file:
            only_frame = PacketSlot(0, is_key=True, follows_loss=False)
            for _, bgr in whole_frames(file.streams.video[0], [only_frame], 0):
                return bgr
    except MemoryError:
        problem = "there is not enough memory to decode the frame; use a smaller stream"
    except PictureError as error:
        problem = str(error)
    except av.FFmpegError:
        pass
    raise CameraError(problem)

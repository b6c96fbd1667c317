"""A camera that gives a snapshot or an MJPEG stream over HTTP."""

import contextlib
import functools
import io
import re
from collections.abc import Callable, Generator, Iterator
from email.utils import parsedate_to_datetime

from httpx2 import Headers

from edge.capture.freshness import Freshness
from edge.capture.remote import fetching
from edge.capture.remote.fetching import Deadline, Fetcher
from edge.capture.remote.http_client import HttpResponse, get
from edge.capture.remote.multipart import parts_of
from edge.capture.source import Shot
from edge.config.camera import HttpCamera
from edge.model.errors import CameraError

_EMPTY = "the answer holds no picture; check the camera behind this server"


class HttpSource:
    def __init__(self, settings: HttpCamera) -> None:
        self._settings = settings
        self._fetcher = Fetcher(settings.timeout_s)
        self.freshness = Freshness()

    def fetch(self, *, peek: bool = False) -> Callable[[], Shot]:
        """Download a picture, and return the function that decodes it. Both steps can raise CameraError."""
        return functools.partial(self.freshness.decode, self._fetcher.run(self._download), peek=peek)

    def interrupt(self) -> None:
        self._fetcher.interrupt()

    def _download(self, deadline: Deadline) -> bytes:
        with contextlib.closing(self._pictures(deadline)) as pictures:
            if self._settings.fetch_twice:
                next(pictures)  # it may have been exposed just after the previous fetch
            data, headers = next(pictures)
        if (age_s := _age_s(headers)) > self._settings.max_age_s:
            raise CameraError(f"the picture is {age_s:.0f} s old; check what updates it, or raise max_age_s")
        return data

    def _pictures(self, deadline: Deadline) -> Generator[tuple[bytes, Headers]]:
        """Yield pictures with their headers: the parts of a stream, or one snapshot after another."""
        while True:
            with get(self._settings, deadline) as answer:
                _check_answer(answer, self._settings)
                pictures = _bodies(answer)
                yield _checked(next(pictures, b"")), answer.headers
                yield from ((_checked(data), answer.headers) for data in pictures)


def _check_answer(answer: HttpResponse, settings: HttpCamera) -> None:
    if answer.status != 200:
        raise CameraError(f"HTTP {answer.status}: {_meaning(answer.status, settings)}")
    if answer.headers.get("X-Frigate-Offline", "").lower() == "true":
        raise CameraError("Frigate says that the camera is offline")
    if answer.headers.get("Content-Encoding", "").lower() not in ("", "identity"):
        raise CameraError("the server compresses the picture though asked not to; turn that off")


def _meaning(status: int, settings: HttpCamera) -> str:
    match status:
        case 401 | 403 if settings.token_file:
            return "the server refused the token; check token_file"
        case 401 | 403:
            return fetching.REFUSED_LOGIN if settings.login() or settings.password_file else fetching.NO_LOGIN
        case 404:
            return fetching.WRONG_PATH
        case _ if status >= 500:
            return "the server has no picture to give; check that the camera is on"
    return "the camera gave no picture; check url"


def _bodies(answer: HttpResponse) -> Iterator[bytes]:
    content_type = answer.headers.get("Content-Type", "")
    if content_type.lower().startswith("multipart/"):
        yield from parts_of(answer.body, content_type)
        return
    whole = io.BytesIO()
    for chunk in answer.body:
        whole.write(chunk)
        if whole.tell() > fetching.MAX_PICTURE_BYTES:
            raise CameraError(fetching.TOO_LONG)
    yield whole.getvalue()


def _checked(data: bytes) -> bytes:
    """Refuse an answer that is empty or is text. The text is never quoted, since it may repeat the login."""
    if not data:
        raise CameraError(_EMPTY)
    if re.match(rb"\s*[\[{]", data):
        raise CameraError("the camera sent JSON in place of a picture; check the login, and url")
    if re.match(rb"\s*<", data):
        raise CameraError("the camera sent a web page in place of a picture; set url to the picture itself")
    return data


def _age_s(headers: Headers) -> float:
    """Return the picture's age, from the server's own headers.

    This device's clock is not compared with the camera's, which is often wrong.
    """
    ages_s = [0.0]
    with contextlib.suppress(KeyError, ValueError):
        ages_s.append(float(headers["Age"]))
    with contextlib.suppress(KeyError, ValueError, TypeError, OverflowError):
        sent, changed = (parsedate_to_datetime(headers[name]) for name in ("Date", "Last-Modified"))
        ages_s.append((sent - changed).total_seconds())
    return max(ages_s)

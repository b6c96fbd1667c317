"""One GET from a camera, with its login and its redirects, and all within a deadline.

httpx2's own client is not used: it logs each url, reads proxies from the environment, and times each read
alone, so that a dripping answer never ends.
"""

import contextlib
import logging
import re
import socket
from collections.abc import Iterator
from dataclasses import dataclass

import httpcore2
import httpx2

from edge.capture.remote.fetching import Deadline
from edge.capture.remote.tls import connect_securely
from edge.config.camera import HttpCamera
from edge.model.errors import CameraError

_MAX_REDIRECTS = 5
_HEADERS = {
    "Accept": "image/jpeg, image/*, multipart/x-mixed-replace, */*",
    "Accept-Encoding": "identity",
    "Cache-Control": "no-cache",
    "Connection": "close",
    "User-Agent": "leafedge",
}
# One header may hold several challenges. The next begins with a word that no = follows.
_DIGEST_CHALLENGE = re.compile(r'(?i)(?:^|,)\s*(digest\s(?:"[^"]*"|(?!,\s*\w+\s+\w)[^"])*)')

logging.getLogger("httpcore2").setLevel(logging.INFO)  # its debug lines hold where a redirect leads


@dataclass(frozen=True, repr=False)
class HttpResponse:
    status: int
    headers: httpx2.Headers
    body: Iterator[bytes]
    """The body as it was sent, without any decompression."""


@contextlib.contextmanager
def get(settings: HttpCamera, deadline: Deadline) -> Iterator[HttpResponse]:
    """Yield the camera's response.

    Each request has its own connection, since the smallest cameras allow only one.
    """
    request = _request(httpx2.URL(settings.secret_url()), settings)
    for _ in range(2 * (_MAX_REDIRECTS + 1)):  # each place may ask for the login
        with _send(request, settings, deadline) as answer:
            following = _following(request, answer, settings)
            if following is None:
                yield answer
                return
        request = following
    raise CameraError("the camera redirects without end; check url")


def _request(url: httpx2.URL, settings: HttpCamera) -> httpx2.Request:
    bearer = {"Authorization": f"Bearer {token}"} if (token := settings.token()) else {}
    return httpx2.Request("GET", url, headers=_HEADERS | bearer)


def _following(request: httpx2.Request, answer: HttpResponse, settings: HttpCamera) -> httpx2.Request | None:
    """Return the next request, after a redirect or a demand for a login, or None if this response is final.

    A login that was refused is not sent again, since cameras ban a client for that.
    """
    if httpx2.codes.is_redirect(answer.status) and "Location" in answer.headers:
        target = request.url.join(answer.headers["Location"])
        if target.origin != request.url.origin:
            raise CameraError(
                "the camera redirects to another host, port or scheme, which is never followed; "
                "set url to the final address"
            )
        return _request(target, settings)
    if answer.status == 401 and "Authorization" not in request.headers and (login := settings.login()):
        return _with_login(request, answer.headers.get_list("WWW-Authenticate"), login)
    return None


def _with_login(request: httpx2.Request, challenges: list[str], login: tuple[str, str]) -> httpx2.Request:
    """Add the login to the request. Digest is used wherever it is offered, since Basic shows the password."""
    digests = [digest for challenge in challenges for digest in _DIGEST_CHALLENGE.findall(challenge)]
    for digest in digests:
        flow = httpx2.DigestAuth(*login).auth_flow(request)
        with contextlib.suppress(httpx2.ProtocolError):  # an algorithm that it lacks
            return flow.send(httpx2.Response(401, headers={"WWW-Authenticate": digest}, request=next(flow)))
    if digests:
        raise CameraError("the camera's kind of Digest login is not known; set it to MD5 or SHA-256")
    if any(re.search(r"(?i)(^|,)\s*basic\b", challenge) for challenge in challenges):
        return next(httpx2.BasicAuth(*login).auth_flow(request))
    raise CameraError("the camera takes neither a Basic nor a Digest login; it may want a token_file")


@contextlib.contextmanager
def _send(request: httpx2.Request, settings: HttpCamera, deadline: Deadline) -> Iterator[HttpResponse]:
    url = request.url
    target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    address = url.raw_host.decode(), target.origin.port
    if url.scheme == "https":
        connection: socket.socket = connect_securely(address, settings, deadline)
    else:
        connection = socket.create_connection(address, deadline.left_s())
    with connection:
        http = httpcore2.HTTP11Connection(target.origin, _TimedStream(connection, deadline))
        try:
            with http.stream("GET", target, headers=request.headers.raw) as response:
                yield HttpResponse(response.status, httpx2.Headers(response.headers), response.iter_stream())
        except httpcore2.RemoteProtocolError, httpcore2.ReadError:
            raise CameraError(
                "the camera's answer broke off, or is not HTTP; check the network, and url's scheme and port"
            ) from None


class _TimedStream(httpcore2.NetworkStream):
    """A socket whose reads and writes share one deadline."""

    def __init__(self, connection: socket.socket, deadline: Deadline) -> None:
        self._connection, self._deadline = connection, deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        self._connection.settimeout(self._deadline.left_s())
        try:
            return self._connection.recv(max_bytes)
        except TimeoutError:
            raise
        # Small servers end an answer in this way. Decoding shows whether the picture is whole.
        except ConnectionResetError:
            return b""
        except OSError as error:
            raise httpcore2.ReadError from error

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._connection.settimeout(self._deadline.left_s())
        if buffer:
            self._connection.sendall(buffer)

    def close(self) -> None:
        self._connection.close()

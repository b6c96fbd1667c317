"""HTTP cameras on loopback, with the quirks of real ones. One server is any number of cameras."""

import base64
import collections
import contextlib
import functools
import gzip
import hashlib
import itertools
import os
import socket
import ssl
import struct
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit
from urllib.request import parse_http_list, parse_keqv_list

import cv2
import numpy as np

from edge.capture.greenhouse import Greenhouse

USER, PASSWORD, TOKEN = "grower", "s3cr3t p@ss/&#w0rd", "s3cr3t.t0ken"
SECRET = "s3cr3t"
"""In the password and the token, however they are escaped. Search output for this."""
BASIC = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()

_REALM, _NONCE = "camera, basic model", "0a1b2c"
_CHALLENGES = {
    "basic": ['Basic realm="camera"'],
    "digest": [f'Digest realm="{_REALM}", nonce="{_NONCE}", qop="auth"'],
    "bearer": [],
}
_CHALLENGES["both"] = _CHALLENGES["basic"] + _CHALLENGES["digest"]
_CHALLENGES["odd-digest-first"] = [
    _CHALLENGES["digest"][0] + ", algorithm=SHA-512-256",
    *_CHALLENGES["digest"],
]
_CHALLENGES["both-in-one"] = [", ".join([*_CHALLENGES["both"], 'Other realm="x"'])]


def jpeg(bgr):
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


@functools.cache
def crop_jpeg(size=(320, 240)):
    return jpeg(Greenhouse(*size).render(14.4).bgr)


def card(ground=(90, 90, 90), ink=(255, 255, 255), text="NO SIGNAL", at=(170, 250)):
    bgr = np.full((480, 640, 3), ground, np.uint8)
    return cv2.putText(bgr, text, at, cv2.FONT_HERSHEY_SIMPLEX, 1.2, ink, 2, cv2.LINE_AA)


class Seen(NamedTuple):
    target: str
    authorization: str | None


class HttpCameras:
    """Serves /QUIRK or /QUIRK/ANY-NAME, where QUIRK names a `serve_` method of _Handler.

    `login` is None, "basic", "digest", "both", "both-in-one" or "bearer". `certificate` is trustme's.
    `picture(path, number)` gives the bytes of a path's numbered picture. Like `quirk`, which overrides
    every path's, it and `login` may be changed while the server runs.
    """

    def __init__(self, *, size=(320, 240), login=None, certificate=None):
        self.login, self.quirk, self.port = login, None, 0
        self.picture = lambda path, number: varied(crop_jpeg(size), number)
        self.seen = collections.deque(maxlen=1000)
        self.counts = collections.Counter()
        self.tls = certificate and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if certificate:
            certificate.configure_cert(self.tls)
        self._server = None
        crop_jpeg(size)

    def url(self, path="snapshot"):
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}/{path}"

    def start(self):
        """Start, or start again on the same port."""
        self.stop()
        self._server = _Server(self)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def stop(self):
        if self._server:
            self._server.stopped.set()
            self._server.shutdown()
            self._server.server_close()
        self._server = None

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


def varied(data, number):
    """Slightly other pixels for each of 256 numbers, by a change to the JPEG's table that costs nothing."""
    start = data.index(b"\xff\xdb") + 6
    return data[:start] + bytes(data[start + n] + (number >> n & 1) for n in range(8)) + data[start + 8 :]


class _Server(ThreadingHTTPServer):
    request_queue_size = socket.SOMAXCONN

    def __init__(self, cameras):
        super().__init__(("127.0.0.1", cameras.port), _Handler)
        self.cameras, self.stopped = cameras, threading.Event()

    def finish_request(self, request, client_address):
        tls = self.cameras.tls
        with contextlib.suppress(OSError), tls.wrap_socket(request, True) if tls else request as connection:
            super().finish_request(connection, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.cameras, parts = self.server.cameras, urlsplit(self.path)
        self.name, self.query = parts.path, dict(parse_qsl(parts.query))
        self.cameras.seen.append(Seen(self.path, self.headers["Authorization"]))
        if not self._is_logged_in():
            return self._head(401, *(("WWW-Authenticate", each) for each in _CHALLENGES[self.cameras.login]))
        quirk = (self.cameras.quirk or self.name.split("/")[1]).replace("-", "_")
        return getattr(self, f"serve_{quirk}", lambda: self._head(404))()

    def log_message(self, *_):
        """Quiet, since a url may hold the password."""

    def serve_snapshot(self):
        self._send(self._next_picture())

    def serve_no_length(self):
        self._head(200)
        self.wfile.write(self._next_picture())

    def serve_reset(self):
        """A whole picture of no stated length, and then a reset in place of a close."""
        self.serve_no_length()
        time.sleep(0.2)
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(self.connection.detach())

    def serve_no_boundary(self):
        self._stream("", lambda data: b"--frame\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(data), data))

    def serve_stream(self):
        self._stream("frame", lambda data: b"--frame\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(data), data))

    def serve_bare_stream(self):
        """No lengths, no boundary before the first part, and dashes in the boundary's name."""
        self._stream('"--frame"', lambda data: b"Content-Type: image/jpeg\r\n\r\n%b\r\n--frame\r\n" % data)

    def serve_reolink(self):
        if self.query.get("password") == PASSWORD:
            return self.serve_snapshot()
        return self._send(b'[{"error": "login failed", "url": "%b"}]' % self.path.encode())

    def serve_frozen(self):
        self._send(self.cameras.picture(self.name, 0))

    def serve_card(self):
        self._send(jpeg(card()))

    def serve_empty(self):
        self._head(200)

    def serve_page(self):
        self._send(b"<!doctype html><title>Log in</title>")

    def serve_off(self):
        self._head(503)

    def serve_cut(self):
        data = self._next_picture()
        self._head(200, ("Content-Length", len(data)))
        self.wfile.write(data[: len(data) // 2])

    def serve_cut_no_length(self):
        data = self._next_picture()
        self._head(200)
        self.wfile.write(data[: len(data) // 2])

    def serve_frigate_offline(self):
        self._send(self._next_picture(), ("X-Frigate-Offline", "true"))

    def serve_cached(self):
        self._send(self._next_picture(), ("Age", 3600))

    def serve_old_file(self):
        self._send(self._next_picture(), ("Last-Modified", formatdate(0, usegmt=True)))

    def serve_gzip_bomb(self):
        self._send(gzip.compress(bytes(10**6)) * 1000, ("Content-Encoding", "gzip"))

    def serve_redirect(self):
        """To the query's `to`, with the query kept."""
        self._head(302, ("Location", f"{self.query.get('to', self.name)}?{urlsplit(self.path).query}"))

    def serve_hang(self):
        self.server.stopped.wait()

    def serve_drip_header(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        self._for_ever(itertools.repeat(b"a"), 0.05)

    def serve_drip_body(self):
        self._head(200)
        self._for_ever(itertools.repeat(b"a"), 0.05)

    def serve_endless(self):
        self._head(200)
        self._for_ever(itertools.repeat(bytes(2**16)), 0)

    def serve_endless_part(self):
        self._head(200, content_type="multipart/x-mixed-replace;boundary=frame")
        self.wfile.write(b"--frame\r\n\r\n")
        self._for_ever(itertools.repeat(bytes(2**16)), 0)

    def _next_picture(self):
        self.cameras.counts[self.name] += 1
        return self.cameras.picture(self.name, self.cameras.counts[self.name])

    def _head(self, status, *headers, content_type="image/jpeg"):
        self.send_response(status)
        for name, value in [("Content-Type", content_type), *headers]:
            self.send_header(name, value)
        self.end_headers()

    def _send(self, data, *headers):
        self._head(200, ("Content-Length", len(data)), *headers)
        self.wfile.write(data)

    def _stream(self, boundary, framed):
        self._head(200, content_type=f"multipart/x-mixed-replace;boundary={boundary}")
        self._for_ever((framed(self._next_picture()) for _ in itertools.count()), 0.05)

    def _for_ever(self, chunks, pause_s):
        while not self.server.stopped.is_set():
            self.wfile.write(next(chunks))
            time.sleep(pause_s)

    def _is_logged_in(self):
        login, given = self.cameras.login, self.headers["Authorization"] or ""
        if login in (None, "basic", "bearer"):
            return not login or given == (BASIC if login == "basic" else f"Bearer {TOKEN}")
        if not given.startswith("Digest "):
            return False
        fields = parse_keqv_list(parse_http_list(given.removeprefix("Digest ")))
        who, what = _md5(USER, _REALM, PASSWORD), _md5("GET", self.path)
        return fields["response"] == _md5(who, _NONCE, fields["nc"], fields["cnonce"], "auth", what)


def _md5(*words):
    return hashlib.md5(":".join(words).encode()).hexdigest()

import contextlib
import re
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pytest

from edge.capture.remote.rtsp import RtspSource
from edge.config.camera import RtspCamera
from tests.support import wait_for
from tests.support.http_cameras import BASIC, PASSWORD, SECRET, USER, crop_jpeg
from tests.support.pictures import decoded
from tests.support.remote import LOGIN, refusal, settings  # noqa: F401
from tests.support.rtsp_cameras import RtspCameras

WANTS_BASIC = b'401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"'


@pytest.fixture
def server(tmp_path):
    with RtspCameras(tmp_path) as server:
        yield server


@pytest.fixture
def source(settings):  # noqa: F811
    return lambda url, **keys: RtspSource(settings(RtspCamera, url, **keys))


@contextlib.contextmanager
def listening(serve):
    """The url of a server that hands each connection to `serve`."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), lambda client, *_: serve(client)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"rtsp://127.0.0.1:{server.server_address[1]}/h264"
        finally:
            server.shutdown()


def answering(answer, heard):
    def serve(client):
        while request := client.recv(4096):
            heard.append(request.decode())
            client.sendall(
                b"RTSP/1.0 %b\r\n%b\r\n\r\n" % (answer(request), re.search(rb"CSeq: \d+", request)[0])
            )

    return listening(serve)


def assert_shows_the_crop(source):
    assert np.abs(source.fetch()().pixels.astype(int) - decoded(crop_jpeg())).mean() < 8


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_each_reading_is_a_new_key_frame(server, source, codec):
    camera = source(server.url(codec))
    assert_shows_the_crop(camera)
    assert_shows_the_crop(camera)


@pytest.mark.parametrize("login", ["basic", "digest"])
def test_a_login_is_taken_from_a_file_or_the_url_and_a_refusal_is_plain(tmp_path, source, login):
    with RtspCameras(tmp_path, login=login) as server:
        assert_shows_the_crop(source(server.url(), **LOGIN))
        assert_shows_the_crop(source(server.url().replace("://", f"://{USER}:{quote(PASSWORD, safe='@')}@")))
        assert "refused the login" in refusal(source(server.url(), username=USER, password_file="wrong"))
        assert "wants a login" in refusal(source(server.url()))


@pytest.mark.parametrize(("path", "reason"), [("nothing", "nothing at this path"), ("jpeg", "no H.264")])
def test_a_wrong_stream_is_named(server, source, path, reason):
    assert reason in refusal(source(server.url(path), **LOGIN))


def test_a_hang_is_given_up_and_a_restarted_camera_is_read_again(server, source):
    camera = source(server.url(), **LOGIN)
    server.hang()
    assert "within 0.5 s" in refusal(source(server.url(), timeout_s=0.5, **LOGIN))
    wait_for(lambda: "fetch" not in [thread.name for thread in threading.enumerate()])
    server.stop()
    assert "Connection refused" in refusal(camera)
    server.start()
    assert_shows_the_crop(camera)


def test_a_dead_camera_delays_no_other(server, source):
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
        dead = pool.submit(refusal, source(f"rtsp://127.0.0.1:{silent.getsockname()[1]}/?key={SECRET}"))
        with silent.accept()[0]:
            assert_shows_the_crop(source(server.url()))
            assert not dead.done()
        assert dead.result()


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_a_stream_that_breaks_off_within_its_key_frame_is_refused(server, source, codec):
    def relay(client):
        with socket.create_connection(("127.0.0.1", server.port)) as camera:
            while b"PLAY rtsp" not in (request := client.recv(4096)):
                camera.sendall(request)
                client.sendall(camera.recv(4096))
            camera.sendall(request)
            client.sendall(camera.recv(12_000, socket.MSG_WAITALL))

    with listening(relay) as url:
        assert "before a key frame" in refusal(source(url.replace("h264", codec)))


def test_a_damaged_key_frame_is_refused(server, source, monkeypatch):
    camera = source(server.url())
    whole = camera._fetcher.run(camera._download)
    monkeypatch.setattr(
        camera, "_download", lambda _: whole._replace(data=whole.data[:5000] + whole.data[6400:])
    )
    assert "damaged" in refusal(camera)


def test_a_redirect_takes_the_login_to_no_other_server(source):
    first, second = [], []
    with answering(lambda _: WANTS_BASIC, second) as other:

        def redirect(request):
            if b"Authorization" not in request:
                return WANTS_BASIC
            return (
                b"200 OK" if request.startswith(b"OPTIONS") else b"302 Moved\r\nLocation: " + other.encode()
            )

        with answering(redirect, first) as url:
            refusal(source(url, **LOGIN))
    assert BASIC in "".join(first)
    assert second
    assert "Authorization" not in "".join(second)


@pytest.mark.parametrize("order", [1, -1])
def test_digest_is_chosen_over_basic(source, order):
    challenges = [b'Basic realm="camera"', b'Digest realm="camera", nonce="1"'][::order]
    with answering(lambda _: b"\r\nWWW-Authenticate: ".join([b"401 No", *challenges]), heard := []) as url:
        refusal(source(url, **LOGIN))
    assert re.findall(r"Authorization: (\w+)", "".join(heard)) == ["Digest"]

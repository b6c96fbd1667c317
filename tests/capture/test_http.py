import hashlib
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pytest
import trustme

from edge.capture.remote import tls
from edge.capture.remote.http import HttpSource
from edge.capture.remote.multipart import parts_of
from edge.config.camera import HttpCamera
from tests.support import wait_for
from tests.support.http_cameras import BASIC, PASSWORD, SECRET, USER, HttpCameras, jpeg
from tests.support.remote import LOGIN, refusal, settings  # noqa: F401

SHAPE = 240, 320, 3


@pytest.fixture
def server():
    with HttpCameras() as server:
        yield server


@pytest.fixture
def source(settings):  # noqa: F811
    return lambda url, **keys: HttpSource(settings(HttpCamera, url, **keys))


@pytest.fixture
def secure(tmp_path):
    """With `fingerprint`, and its CA in ca.pem."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    with HttpCameras(certificate=certificate, login="basic") as server:
        der = ssl.PEM_cert_to_DER_cert(certificate.cert_chain_pems[0].bytes().decode())
        server.fingerprint = hashlib.sha256(der).hexdigest()
        yield server


def shape(source):
    return source.fetch()().pixels.shape


@pytest.mark.parametrize("quirk", ["snapshot", "no-length", "reset", "stream", "bare-stream", "no-boundary"])
@pytest.mark.parametrize("twice", [True, False])
def test_the_first_picture_is_left_out_unless_told_otherwise(server, source, quirk, twice):
    noise = np.random.default_rng(0).integers(0, 255, (64, 640, 3), np.uint8)
    server.picture = lambda _, number: jpeg(noise[:, : 64 * number])
    assert shape(source(server.url(quirk), fetch_twice=twice)) == (64, 128 if twice else 64, 3)


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_stream_is_split_wherever_its_chunks_end(size):
    body = (
        b"\r\n--b\nA: 1\n\none\n--b\r\nContent-length: 7\r\n\r\ntwo\n--b"
        b"\r\n--b\r\n\r\nthree\r\n--b\r\n\r\ncut"
    )
    chunks = (body[start : start + size] for start in range(0, len(body), size))
    assert list(parts_of(chunks, "multipart/x-mixed-replace; boundary=b")) == [b"one", b"two\n--b", b"three"]


@pytest.mark.parametrize(
    ("quirk", "reason"),
    [
        ("empty", "holds no picture"),
        ("page", "web page"),
        ("off", "HTTP 503"),
        ("nothing", "nothing at this path"),
        ("cut", "broke off"),
        ("cut-no-length", "truncated"),
        ("card", "drawn card"),
        ("frigate-offline", "offline"),
        ("cached", "3600 s old"),
        ("old-file", "s old"),
        ("gzip-bomb", "compresses"),
        ("endless", "32 MB"),
        ("endless-part", "32 MB"),
        ("redirect", "without end"),
    ],
)
def test_what_is_no_fresh_picture_is_refused(server, source, quirk, reason):
    assert reason in refusal(source(server.url(f"{quirk}?key={SECRET}")))


def test_an_old_picture_can_be_allowed(server, source):
    assert shape(source(server.url("old-file"), max_age_s=float("inf"))) == SHAPE


def test_a_frozen_camera_is_refused_but_can_be_peeked_at(server, source):
    camera = source(server.url("frozen"))
    assert camera.fetch(peek=True)().pixels.shape == shape(camera) == camera.fetch(peek=True)().pixels.shape
    assert "frozen" in refusal(camera)


@pytest.mark.parametrize("quirk", ["hang", "drip-header", "drip-body"])
def test_a_slow_camera_is_given_up_and_leaves_no_thread(server, source, quirk):
    assert "within 0.5 s" in refusal(source(server.url(quirk), timeout_s=0.5))
    wait_for(lambda: "fetch" not in [thread.name for thread in threading.enumerate()])


def test_a_look_up_that_hangs_is_left_behind_only_once(source, monkeypatch):
    asked, over = [], threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_: (asked.append(host), over.wait(), [])[-1])
    camera = source("http://localhost/", timeout_s=1)
    reasons = {refusal(camera), refusal(camera)}
    over.set()
    assert (asked, ["within 1 s" in reason for reason in reasons]) == (["localhost"], [True])


def test_a_dead_camera_delays_no_other(server, source):
    with ThreadPoolExecutor() as pool:
        dead = pool.submit(refusal, source(server.url("hang")))
        wait_for(lambda: server.seen)
        assert (shape(source(server.url())), dead.done()) == (SHAPE, False)
        server.stop()
        assert "broke off" in dead.result()


def test_a_restarted_camera_is_read_again_and_decoding_needs_no_network(server, source):
    camera = source(server.url())
    decode = camera.fetch()
    server.stop()
    assert decode().pixels.shape == SHAPE
    assert "Connection refused" in refusal(camera)
    server.start()
    assert shape(camera) == SHAPE


@pytest.mark.parametrize("login", ["basic", "digest", "both", "both-in-one", "odd-digest-first"])
def test_a_login_is_given_as_asked_for(server, source, login):
    server.login = login
    typed = server.url().replace("://", f"://{USER}:{quote(PASSWORD, safe='@&')}@")
    assert shape(source(server.url("snapshot?a=1"), **LOGIN)) == shape(source(typed)) == SHAPE
    assert (BASIC in [seen.authorization for seen in server.seen]) == (login == "basic")


@pytest.mark.parametrize(
    ("login", "keys"),
    [
        ("basic", LOGIN | {"password_file": "wrong"}),
        ("digest", LOGIN | {"password_file": "wrong"}),
        ("bearer", {"token_file": "wrong"}),
    ],
)
def test_a_refused_login_is_tried_once_and_a_corrected_file_is_read(server, source, tmp_path, login, keys):
    server.login = login
    camera = source(server.url(), **keys)
    assert "refused" in refusal(camera)
    assert sum(bool(seen.authorization) for seen in server.seen) == 1
    (tmp_path / ("token" if login == "bearer" else "password")).copy(tmp_path / "wrong")
    assert shape(camera) == SHAPE


def test_a_missing_login_is_named(server, source):
    server.login = "digest"
    assert "wants a login" in refusal(source(server.url()))
    assert "password_file names no file" in refusal(source(server.url(), username=USER, password_file=SECRET))


def test_a_password_is_filled_into_the_query(server, source):
    url = server.url("reolink?user=admin&password={password}")
    assert shape(source(url, password_file="password")) == SHAPE
    server.seen.clear()
    assert "JSON" in refusal(source(url, password_file="wrong"))
    assert len(server.seen) == 1


def test_a_redirect_is_followed_only_on_the_same_server(server, source):
    server.login = "digest"
    assert shape(source(server.url(f"redirect?to=/snapshot&key={SECRET}"), **LOGIN)) == SHAPE
    with HttpCameras() as other:
        assert "never followed" in refusal(
            source(server.url(f"redirect?to={other.url()}&k={SECRET}"), **LOGIN)
        )
        assert not other.seen


def test_https_is_not_left_for_http(secure, source):
    plain = secure.url().replace("https", "http")
    assert "never followed" in refusal(source(secure.url(f"redirect?to={plain}"), ca_file="ca.pem", **LOGIN))


def test_the_environment_gives_no_proxy_and_no_login(server, source, tmp_path, monkeypatch):
    server.login = "basic"
    (tmp_path / "netrc").write_text(f"default login {USER} password word")
    with HttpCameras() as proxy:
        for name, value in {"http_proxy": proxy.url(""), "no_proxy": "", "NETRC": tmp_path / "netrc"}.items():
            monkeypatch.setenv(name, str(value))
        assert "wants a login" in refusal(source(server.url()))
    assert (list(proxy.seen), list(server.seen)) == ([], [("/snapshot", None)])


def test_a_certificate_is_trusted_by_its_ca_or_its_fingerprint(secure, source):
    spelt = bytes.fromhex(secure.fingerprint).hex(":").upper()
    for trust in {"ca_file": "ca.pem"}, {"fingerprint": secure.fingerprint}, {"fingerprint": spelt}:
        assert shape(source(secure.url(), **trust, **LOGIN)) == SHAPE


@pytest.mark.parametrize("trust", [{}, {"fingerprint": "0" * 64}])
def test_an_untrusted_server_is_sent_nothing_and_its_fingerprint_is_told(secure, source, trust):
    assert secure.fingerprint in refusal(source(secure.url(), token_file="token", **trust))
    assert not secure.seen


def test_the_system_s_authorities_are_loaded_once(secure, source, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    tls._trusting.cache_clear()
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(shape, [source(secure.url(), **LOGIN) for _ in range(8)])) == {SHAPE}
    assert tls._trusting.cache_info().misses == 1
    tls._trusting.cache_clear()


def test_mistakes_with_tls_are_named(server, secure, source):
    assert "speaks HTTPS" in refusal(source(server.url().replace("http", "https")))
    assert "PEM" in refusal(source(secure.url(), ca_file="token"))


def test_settings_and_freshness_load_no_network_library():
    script = "import sys, edge.config.camera, edge.capture.freshness; print(*sys.modules)"
    assert not {"httpx2", "av"} & {
        *subprocess.check_output([sys.executable, "-c", script], text=True).split()
    }

"""The broker and the cameras read their secrets, and check their addresses, alike."""

import pytest

from edge.config.broker import Mqtt
from edge.config.camera import HttpCamera
from edge.model.errors import CameraError, ConfigError

SECRET = "hunter2"


def of_broker(path):
    return Mqtt(username="a", password_file=path).password()


def of_camera(path):
    return HttpCamera(id="top", url="http://host/", username="a", password_file=path).login()[1]


either = pytest.mark.parametrize(("password", "error"), [(of_broker, ConfigError), (of_camera, CameraError)])


@pytest.mark.parametrize("password", [of_broker, of_camera])
@pytest.mark.parametrize("saved", ["{}", "{}\n", "\ufeff{}\r\n"])
def test_a_password_is_read_as_any_editor_saves_it(tmp_path, password, saved):
    (tmp_path / "file").write_bytes(saved.format(" pass wörd ").encode())
    assert password(tmp_path / "file") == " pass wörd "


@either
@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        (SECRET, None, "names no file"),
        ("file", SECRET.encode() + b"\xff", "file as UTF-8"),
        ("file", SECRET.encode() * 2000, "file: such a file may be up to"),
    ],
    ids=["typed in place of the path", "not text", "too long"],
)
def test_a_bad_password_file_is_refused_without_showing_the_secret(
    tmp_path, password, error, name, content, advice
):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(error, match=f"password_file.*{advice}") as raised:
        password(tmp_path / name)
    assert (SECRET in str(raised.value), raised.value.__context__) == (False, None)


@pytest.mark.parametrize("address", ["", ":80", "host:0", "host:65536", "host:x", "a host", "a..b", "[::1"])
def test_an_address_that_cannot_be_reached_is_refused(address):
    with pytest.raises(ValueError, match="must look like"):
        Mqtt(url=f"mqtt://{address}")
    with pytest.raises(ValueError, match="must look like"):
        HttpCamera(id="top", url=f"http://{address}/")

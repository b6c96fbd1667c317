import tomllib
from pathlib import Path

import pytest

from edge.config.camera import HttpCamera, RtspCamera
from edge.config.convert import convert
from edge.config.load import parse_config
from edge.model.errors import ConfigError
from tests.support.http_cameras import SECRET

EXAMPLES = sorted(Path(__file__).parents[2].glob("configs/cameras/*.toml"))


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"url": f"rtsp://a:{SECRET}@host/"}, "must look like"),
        ({"url": f"a:{SECRET}@host"}, "must look like"),
        ({"url": f"http://a:{SECRET}/x@host/"}, "%2F"),
        ({"url": f"http://a:12/{SECRET}@host/"}, "%2F"),
        ({"url": f"http://a:12?{SECRET}@host/"}, "%3F"),
        ({"url": f"http://a:[{SECRET}]@host/"}, "%5B"),
        ({"url": f"http://host/?password={SECRET}#1"}, "%23"),
        ({"url": "http://host/?password={password}"}, "needs a password_file"),
        ({"url": f"http://a:{SECRET}@host/", "username": "a"}, "not both"),
        ({"url": f"http://a:{SECRET}@host/", "password_file": "p"}, "not both"),
        ({"url": f"http://a:{SECRET}@host/", "token_file": "t"}, "not both"),
        ({"password_file": "p"}, "needs a username"),
        ({"password": SECRET}, "did you mean password_file"),
        ({"ca_file": "ca.pem"}, "need TLS"),
        ({"fingerprint": "ab"}, "64 hexadecimal"),
        ({"url": "https://host/", "ca_file": "ca.pem", "fingerprint": "ab" * 32}, "not both"),
    ],
)
def test_a_mistake_is_explained_without_the_password(keys, advice):
    with pytest.raises(ConfigError, match=advice) as caught:
        convert({"id": "top", "source": "http", "url": "http://host/"} | keys, HttpCamera, Path())
    assert SECRET not in str(caught.value)


@pytest.mark.parametrize(
    "keys",
    [
        'source = "URL"',
        'source = "v4l2"\ndevice = "URL"',
        'source = "folder"\npath = "URL"',
        'source = "http"\nurl = ["URL"]',
    ],
)
def test_a_url_under_the_wrong_key_is_refused_and_never_shown(keys):
    with pytest.raises(ConfigError) as caught:
        parse_config('[[camera]]\nid = "a"\n' + keys.replace("URL", f"rtsp://a:{SECRET}@host/"), Path("a"))
    assert SECRET not in str(caught.value)


def test_a_typed_login_is_split_off_and_never_shown():
    camera = RtspCamera(id="top", url=f"rtsp://a%40b:{SECRET}@%2F@[::1]:554/live?key={SECRET}")
    assert camera.login() == ("a@b", f"{SECRET}@/")
    assert camera.secret_url() == f"rtsp://[::1]:554/live?key={SECRET}"
    assert SECRET not in f"{camera} {camera!r}"


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_camera_loads(path):
    [keys] = tomllib.loads(path.read_text())["camera"]
    kind = {"http": HttpCamera, "rtsp": RtspCamera}[keys["source"]]
    assert convert(keys, kind, path.parent).url == keys["url"]

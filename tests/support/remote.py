"""Settings of network cameras, and a search of all that they give out for the password."""

import logging
import traceback

import pytest

from edge.config.convert import convert
from edge.model.errors import CameraError
from tests.support.http_cameras import PASSWORD, SECRET, TOKEN, USER

LOGIN = {"username": USER, "password_file": "password"}


@pytest.fixture
def settings(tmp_path, caplog, capfd):
    """Makes settings beside the files `password`, `wrong` and `token`. Afterwards, searches all output."""
    for name, text in {"password": PASSWORD, "wrong": f"{SECRET}-not", "token": TOKEN}.items():
        (tmp_path / name).write_text(f"{text}\n")
    caplog.set_level(logging.DEBUG)
    yield lambda kind, url, **keys: convert({"id": "top", "url": url, "timeout_s": 60} | keys, kind, tmp_path)
    logged = [record.getMessage() for record in caplog.get_records("call")]
    assert SECRET not in "".join([*logged, *capfd.readouterr()])


def refusal(source):
    """Why a source gives no frame, once its error and all behind that are found free of secrets."""
    with pytest.raises(CameraError) as caught:
        source.fetch()()
    assert (caught.value.__cause__, caught.value.__context__) == (None, None)
    assert SECRET not in "".join(traceback.format_exception(caught.value)) + repr(vars(source))
    return str(caught.value)

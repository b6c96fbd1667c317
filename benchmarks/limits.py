"""What it costs to refuse an input that is past a limit. The aim is under 1 s and 100 MiB.

Each input goes to the function that reads it, in a new process that has first read a small valid one.
"""

import json
import os
import resource
import signal
import socket
import struct
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil

from benchmarks.timing import table
from edge.apps.setup.draft import Draft, PageRequest
from edge.apps.setup.session import Session
from edge.capture.pictures import read_picture
from edge.capture.remote.http import HttpSource
from edge.capture.video import probe
from edge.capture.wire import receive_shot
from edge.config.broker import Mqtt
from edge.config.camera import HttpCamera
from edge.config.colours import ColourTable
from edge.config.lens import Lens
from edge.config.load import load_config
from edge.config.network import Network
from edge.model.constants import MB
from edge.model.errors import LeafedgeError
from edge.model.ids import digest
from edge.model.messages import Message
from edge.mqtt.inbox import read_fleet_message
from edge.mqtt.link import Received
from edge.mqtt.requests import RequestReader
from edge.store.records import Record, read_record
from tests.support.commands import save, scene
from tests.support.fuzz import samples
from tests.support.http_cameras import HttpCameras

_AIM_S, _AIM_MIB = 1.0, 100
_GIVE_UP_S, _GIVE_UP_BYTES = 10, 1000 * MB
_CAMERA = b'[[camera]]\nid = "top"\nsource = "v4l2"\n'

type Maker = Callable[[Path], object]


class Reader(NamedTuple):
    """`read` raises if it refuses the file."""

    name: str
    read: Callable[[Path], object]
    valid: bytes
    too_much: dict[str, Maker]


def _holding(content: Callable[[], bytes]) -> Maker:
    return lambda path: path.write_bytes(content())


def _sparse(path: Path) -> None:
    with path.open("wb") as file:
        file.truncate(4000 * MB)


_NO_SMALL_FILE: dict[str, Maker] = {
    "4 GB": _sparse,
    "/dev/zero": lambda path: path.symlink_to("/dev/zero"),
    "a pipe": os.mkfifo,
}
_DEEP_JSON = {"nested 100,000 deep": _holding(lambda: b'{"a":' * 100_000)}


def _camera_with(keys: bytes, repeated: bytes = b"", times: int = 0, end: bytes = b"") -> Maker:
    return _holding(lambda: _CAMERA + keys + repeated * times + end)


def _network_of(layers: list[dict[str, object]]) -> bytes:
    packed = msgspec.msgpack.encode(layers)
    stored = {"leafedge_network": 1, "checksum": digest(packed), "layers": msgspec.Raw(packed)}
    return msgspec.msgpack.encode(stored)


def _png_claiming(side_px: int) -> bytes:
    png: bytes = samples.pngs()[0]
    header = b"IHDR" + struct.pack(">II", side_px, side_px) + png[24:29]
    return png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:]


def _avi_claiming(side_px: int) -> bytes:
    """Its size stands in the container's headers, and in each frame's."""
    avi: bytes = samples.videos()[0]
    avi = avi.replace(struct.pack("<II", 64, 48), struct.pack("<II", side_px, side_px))
    return avi.replace(struct.pack(">HH", 48, 64), struct.pack(">HH", side_px, side_px))


def _record_of(reply: object) -> bytes:
    record = json.dumps(reply).encode()
    return len(record).to_bytes(4) + record


def _state(path: Path) -> None:
    if not read_record(path, Record, 1):
        raise ValueError("it counts as damaged")


def _reply(path: Path) -> None:
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(path.read_bytes())
        receive_shot(ours, time.monotonic() + 2 * _GIVE_UP_S)


def _received(ending: str, path: Path) -> Received:
    return Received(f"leafedge/house1/{ending}", path.read_bytes(), retained=False, mid=1, qos=1)


def _request(path: Path) -> None:
    if isinstance(answer := RequestReader("house1", ["top"]).read(_received("request/pause", path)), Message):
        raise ValueError(json.loads(answer.payload)["error"])


def _draft(path: Path) -> None:
    session = Session(path.with_name("new.toml"), None, save(path.with_name("top.png"), scene().bgr))
    draft = msgspec.json.decode(path.read_bytes(), type=Draft)
    session.save(PageRequest(draft=draft, version=str(session.open(PageRequest())["version"])))


def _http(path: Path) -> None:
    """The file names how the camera behaves."""
    with HttpCameras() as cameras:
        HttpSource(HttpCamera(id="top", url=cameras.url(path.read_text()))).fetch()()


def _readers() -> Iterator[Reader]:
    configs = {
        "a grid of 40,000 pots": _camera_with(b"grid = { rows = 200, columns = 200 }"),
        "2 MB of pots": _camera_with(b"", b'[[camera.pot]]\nname = "a"\nbox = [0, 0, 1, 1]\n', 44_000),
        "2 MB of cameras": _camera_with(b"", _CAMERA, 50_000),
        "74,000 corners": _camera_with(b"area.polygon = [", b"[0,1],", 74_000, b"]"),
        "2 MB of corners": _camera_with(b"area.polygon = [", b"[0,1],", 330_000, b"]"),
        "2 MB of tables": _holding(lambda: b"".join(b"[%x.a.a]\n" % index for index in range(165_000))),
        "nested 100,000 deep": _camera_with(b"area = ", b"[", 100_000),
        "a key of 100,000 parts": _camera_with(b"", b"a.", 100_000, b"a = 1"),
        "frames of 400 megapixels": _camera_with(b"size = [20000, 20000]"),
    }
    yield Reader("config", load_config, _CAMERA, _NO_SMALL_FILE | configs)
    yield Reader(
        "password", lambda path: Mqtt(username="a", password_file=path).password(), b"a", _NO_SMALL_FILE
    )
    yield Reader("lens", Lens.read, samples.lenses()[0], _NO_SMALL_FILE)
    yield Reader("colour table", ColourTable.read, samples.colour_tables()[0], _NO_SMALL_FILE | _DEEP_JSON)
    layer: dict[str, object] = {"name": "a", "kind": "mean", "sources": [], "values": "signed"}
    networks = {
        "700,000 layers": _holding(lambda: _network_of([layer] * 700_000)),
        "30 million sources": _holding(lambda: _network_of([layer | {"sources": [""] * 30_000_000}])),
    }
    yield Reader("network", Network.read, samples.networks()[0], _NO_SMALL_FILE | networks)
    yield Reader("state record", _state, b'{"format": 1}', _NO_SMALL_FILE | _DEEP_JSON)
    huge = {"144 megapixels": _holding(lambda: _png_claiming(12_000))}
    yield Reader("picture", read_picture, samples.pngs()[0], _NO_SMALL_FILE | huge)
    huge = {"144 megapixels": _holding(lambda: _avi_claiming(12_000))}
    yield Reader("video", probe, samples.videos()[0], _NO_SMALL_FILE | huge)
    replies = {
        "4 GB": _holding(lambda: b"\xff" * 4),
        "144 megapixels": _holding(lambda: _record_of([{}, [12_000, 12_000], None, None])),
    }
    yield Reader("camera's reply", _reply, samples.replies()[0], replies)
    yield Reader("request", _request, b"{}", {"20 MB": _holding(lambda: b" " * 20 * MB)})
    [pots] = samples.payloads("top/pots")()
    oversized = {"20 MB": _holding(lambda: b" " * 20 * MB)}
    yield Reader(
        "message to watch", lambda path: read_fleet_message(_received("top/pots", path)), pots, oversized
    )
    quirks = {"an endless body": b"endless", "an endless part": b"endless-part", "1 GB in gzip": b"gzip-bomb"}
    yield Reader(
        "HTTP camera",
        _http,
        b"snapshot",
        {name: _holding(partial(bytes, quirk)) for name, quirk in quirks.items()},
    )
    drafts = {
        "2 MB of pots": _holding(lambda: b'{"settings": {"pot": [%s{}]}}' % (b"{}," * 665_000)),
        "2 MB of corners": _holding(
            lambda: b'{"settings": {"area": {"polygon": [%s[]]}}}' % (b"[0]," * 499_000)
        ),
    }
    yield Reader("set-up request", _draft, b"{}", drafts)


def _in_new_process(work: Callable[[], object]) -> None:
    process = get_context("fork").Process(target=work)
    process.start()
    process.join()


def _peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _measure(reader: Reader, path: Path, result: Path) -> None:
    """Writes no result if the reader hangs."""
    (valid := path.with_name("valid")).write_bytes(reader.valid)
    reader.read(valid)
    cap_bytes = psutil.Process().memory_info().data + _GIVE_UP_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (cap_bytes, cap_bytes))
    signal.alarm(_GIVE_UP_S)
    before_mib, started_s = _peak_mib(), time.perf_counter()
    try:
        reader.read(path)
        outcome = "accepted"
    except (LeafedgeError, ValueError, OSError) as error:
        outcome = "refused: " + str(error).replace(str(path), "FILE")[:70]
    except (MemoryError, RecursionError) as error:
        outcome = type(error).__name__
    result.write_text(json.dumps([outcome, time.perf_counter() - started_s, _peak_mib() - before_mib]))


def _row(reader: Reader, excess: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        path, result = Path(folder, "input"), Path(folder, "result")
        result.write_text(json.dumps(["hung or crashed", _GIVE_UP_S, 0]))
        # Memory that making the input had left free would hide what reading it takes.
        _in_new_process(lambda: reader.too_much[excess](path))
        _in_new_process(lambda: _measure(reader, path, result))
        outcome, taken_s, more_mib = json.loads(result.read_text())
    is_met = outcome.startswith("refused") and taken_s < _AIM_S and more_mib < _AIM_MIB
    return [reader.name, excess, outcome, f"{taken_s:.2f}", round(more_mib), "met" if is_met else "MISSED"]


def main() -> None:
    rows = (_row(reader, excess) for reader in _readers() for excess in reader.too_much)
    table("Input past a limit", ["Input", "Excess", "Outcome", "s", "MiB more", "Aim"], rows)


if __name__ == "__main__":
    main()

"""What is fuzzed. A function here reads an input as leafedge does, and then uses what it has read."""

import contextlib
import io
import json
import socket
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from edge.apps.analyse import tracker_for
from edge.apps.experiment.exclusions import read_exclusions
from edge.apps.experiment.layouts import read_layouts
from edge.apps.replay.plan import Entry
from edge.apps.replay.progress import saved_progress
from edge.apps.setup.server import app_for
from edge.apps.setup.session import Session
from edge.apps.setup.strokes import TableInputs, fit_strokes, zipped_for_teach
from edge.apps.weight import summary_of_weighings
from edge.capture import pictures, times, video
from edge.capture.remote.multipart import parts_of
from edge.capture.series.camera_names import cameras_of
from edge.capture.series.copies import raw_twins, thumbnails
from edge.capture.series.times import Stamps, choose_times
from edge.capture.standalone.protocol import GarbledError
from edge.capture.wire import receive_shot
from edge.config.analysis import Analysis
from edge.config.convert import convert
from edge.config.device import Device
from edge.config.edit import with_camera_keys
from edge.config.load import load_config, parse_config, read_config_text
from edge.config.weighings import Weighings
from edge.experiments.design import design_of
from edge.experiments.groups import group_days
from edge.growth.clock import DAY_S
from edge.growth.tracker import Tracker
from edge.model.constants import RESULTS_MARKER
from edge.model.errors import CameraError, ConfigError, LeafedgeError, PictureError
from edge.model.ids import timestamp
from edge.mqtt.inbox import read_fleet_message
from edge.mqtt.link import Received
from edge.mqtt.requests import Request, RequestReader
from edge.store.outbox import Outbox
from edge.store.results import Results
from edge.store.scale_size import ScaleSize
from edge.store.sequence import SeqCeilings
from edge.vision.survey import survey
from tests.support.commands import save, scene
from tests.support.experiments import camera_with, daily
from tests.support.fuzz import mutations, samples
from tests.support.fuzz.mutations import in_json, in_msgpack, in_png, in_sqlite
from tests.support.fuzz.samples import given
from tests.support.histories import follow, frame, growing


class Parser(NamedTuple):
    samples: Callable[[], list[bytes]]
    read: Callable[[bytes, Path], object]
    """Gets an input and an empty folder."""
    refusals: tuple[type[Exception], ...] = ()
    """The errors that its callers in leafedge handle. Any other is a fault."""
    mutate: Callable[[bytes, Random], bytes] = mutations.in_bytes


class Target(NamedTuple):
    parsers: list[Parser]
    quick_cases: int
    """How many the tests run: about a second's worth."""
    memory_mib: int = 256
    """On top of what the process holds once it has read the valid samples."""


def _written(path, data):
    path.write_bytes(data)
    return path


def config(data, folder):
    """A config is only parsed: nothing that it names is connected to or opened as a camera."""
    path = _written(folder / "leafedge.toml", data)
    for camera in load_config(path).camera:
        camera.fingerprint()
        camera.pots()
        changes = {"grid": {"rows": 1, "columns": 2}, "pot": None, "scale": None}
        parse_config(with_camera_keys(read_config_text(path), camera.id, changes), path)


def file_named_by(key):
    def read(data, folder):
        settings = convert({key: _written(folder / key, data), "mm_per_px": 1}, Analysis, folder)
        settings.fingerprint()
        survey(scene().bgr, settings)

    return read


def history(data, _):
    tracker = Tracker("house1", "top", ZoneInfo("Pacific/Kiritimati"), target_cm2=5000, pot_target_cm2=500)
    tracker.restore(data)
    last_d = tracker.memory.clock.last_d
    later = [outcome for outcome in samples.crop() if _day_of(outcome) > last_d]
    for outcome in (later or samples.crop())[:7]:
        tracker.follow(outcome)
    tracker.finish()
    tracker.save()


def _day_of(outcome):
    return datetime.fromisoformat(outcome.reading.captured_at).timestamp() / DAY_S


def seq_ceilings(data, folder):
    _written(folder / "seq-ceilings.json", data)
    ceilings = SeqCeilings(folder)
    assert 0 <= ceilings.of("top") < 2**53, "no subscriber would take this seq"
    ceilings.cover("top", ceilings.of("top") + 1)


def scale_size(data, folder):
    _written(folder / "scale-size-top.json", data)
    ScaleSize(folder, "top").learn(Analysis(mm_per_px=0.5), (640, 480))


def reply(data, _):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.send(data, socket.MSG_DONTWAIT)
        theirs.close()
        receive_shot(ours, time.monotonic() + 60)


def _in_utc(stamp):
    return stamp and timestamp(times.in_utc(stamp.moment, _ZONE, None))


def name(data, _):
    times.looks_ambiguous(text := data.decode(errors="replace")[:4096])  # no path is longer
    _in_utc(times.stamp_in_name(text))


def series(data, _):
    """Each line is a file's name, and then its EXIF time."""
    lines = [line[:4096].partition("|") for line in data.decode(errors="replace").split("\n")]
    names = [name for name, _, _ in lines]
    stamps = [
        Stamps(times.stamp_in_name(name), times.stamp_in_exif(*exif.partition("|")[::2]))
        for name, _, exif in lines
    ]
    chosen = [choice.stamp for choice in choose_times(stamps, _ZONE)]
    cameras_of(names, [stamp and times.in_utc(stamp.moment, _ZONE, None) for stamp in chosen])
    thumbnails(names)
    raw_twins(names)


def exif_time(data, _):
    taken, _, offset = data.decode(errors="replace").partition("|")
    _in_utc(times.stamp_in_exif(taken, offset))


def time_format(data, _):
    spelling, _, text = data.decode(errors="replace")[:4096].partition("|")
    try:
        chosen = times.TimeFormat(spelling)
    except ValueError:
        return
    _in_utc(chosen.stamp_in(text))


def _received(ending, data):
    return Received(f"leafedge/house1/{ending}", data, retained=False, mid=1, qos=1)


def request(data, _):
    read = RequestReader("house1", ["top", "side"]).read(_received("request/capture", data))
    return read.answer() if isinstance(read, Request) else read


def news_on(ending):
    return lambda data, _: read_fleet_message(_received(ending, data))


def _post(folder, actions, body, **headers):
    """Calls the set-up page's application directly, with no server."""
    session = Session(folder / "leafedge.toml", None, save(folder / "top.png", scene().bgr))
    app = app_for(session, "token", {"localhost"})
    app.catchall = False
    for action in actions:
        request = {"REQUEST_METHOD": "POST", "PATH_INFO": f"/api/{action}", "CONTENT_LENGTH": str(len(body))}
        request |= {"HTTP_HOST": "localhost", "HTTP_X_TOKEN": "token", "wsgi.input": io.BytesIO(body)}
        json.loads(b"".join(app(request | headers, lambda *_: None)))


def draft_for(*actions):
    return lambda data, folder: _post(folder, actions, data)


def strokes_file(data, folder):
    if teaching := TableInputs.read(_written(folder / "top.strokes", data)):
        fit_strokes(teaching)
        zipped_for_teach(teaching)


def headers(data, folder):
    names = "HTTP_HOST", "HTTP_ORIGIN", "HTTP_X_TOKEN", "HTTP_SEC_FETCH_SITE"
    _post(folder, ["open"], b"{}", **dict(zip(names, data.decode("latin-1").split("\n"), strict=False)))


def picture(data, folder):
    pictures.load_picture(path := _written(folder / "picture", data))
    with contextlib.suppress(PictureError):
        pictures.read_header(path)


def frames(data, folder):
    for _ in video.read_frames(_written(folder / "video.mp4", data)):
        pass


def stream(data, _):
    """The first line is the Content-Type, and the rest comes in small pieces."""
    content_type, _, body = data.partition(b"\n")
    pieces = (body[start : start + 37] for start in range(0, len(body), 37))
    list(parts_of(pieces, content_type.decode("latin-1")))


def outbox(data, folder):
    _written(folder / "outbox.sqlite", data)
    with contextlib.closing(Outbox(folder, samples.OUTBOX_QUOTA_BYTES, 0)) as opened:
        for waiting in opened.waiting(0):
            opened.payload(waiting.id)
        opened.note("top/place")
        opened.put(samples.MESSAGES, {"top/place": b"{}"})
        opened.counts()


def ledger(data, folder):
    for file_name, content in (samples.results_files() | {RESULTS_MARKER: data}).items():
        _written(folder / file_name, content)
    with Results(folder, samples.JOB) as results:
        for rows in results.seen, results.readings, results.days, results.events, results.latest_pots:
            list(rows())
        saved_progress(results)
        results.mark_seen("b.png")
        results.commit()
        results.clear()


def layout(data, folder):
    plants = read_layouts({"top": camera_with(_written(folder / "layout.csv", data))}, ["side"])
    days = [daily(plant.pot, area) for area, plant in enumerate(plants)]
    list(group_days(days, design_of(plants).groupings, {"top": "cm2"}))


def weighings(data, folder):
    sheet = Weighings.read(_written(folder / "weighings.csv", data))
    camera = camera_with(None, mm_per_px=1, weighings=sheet, target_g=300, pot_target_g=50)
    summary_of_weighings(camera)
    tracker = tracker_for(Device(), "top", camera)
    follow([frame(day, growing(day)) for day in range(4)], tracker)


def exclusions(data, folder):
    entries = [Entry("day1/a.png", camera="top"), Entry("b.mp4", frames=9, camera="top")]
    read_exclusions(_written(folder / "exclude.csv", data), {"top": camera_with(None)}, entries)


_LAYOUTS = (
    b'\xef\xbb\xbfPot;Line;Water;Notes\r\n1,0;wt;dry;"a;b"\r\n2;wt;dry;\r\n3;m;dry;\r\n4;m;wet;\r\n;;;\r\n',
    b"camera,pot,a,b\n"
    + b"".join(b"top,%d,%d,%d\n" % (n, n % 2, n // 5) for n in range(1, 9))
    + b"side,1,a,b",
)
_WEIGHINGS = (
    b"leaf_area_cm2,fresh_g\n" + b"".join(b"%d.5,%d\n" % (15 * n, n * n + n % 3) for n in range(1, 13)),
    b"Trial;;\r\nPot;Fresh_g;leaf_area_cm2\r\n"
    + b"".join(b"a;%d,5 g;%d cm2\r\n" % (n * n, 15 * n) for n in range(1, 13))
    + b"b;0,9 kg;1.250\r\nc;NA;7\r\nTotal;1 556;2 420\r\n",
)
_EXCLUSIONS = (
    b"camera,pot,frame,from,to,reason\ntop,2,,2027-03-01,2027/3/4,mould\n,,b.mp4#3,,,a hand\n",
    b"# spoilt\n3\nday1/a.png\nb.mp4\n",
)
_NAMES = b"a/2027-03-01/img_8-30-05.jpg", b"20270301T083005.123-0500.png", b"2027-03-01 at 8.30.05 PM.jpg"
_FORMATS = b"%d.%m.%Y %H-%M%z|a 01.03.2027 08-30+01:00.jpg", b"%s|1803900000.jpg", b"%y%j_%I%p|27060_8PM"
_ZONE = ZoneInfo("Europe/Amsterdam")
_SERIES = b"\n".join(
    b"cam%d/PXL_20270301_08%d005%s|2027:03:01 09:%d0:05|+01:00" % (n % 2, n, ending, n)
    for n, ending in enumerate([b".jpg", b".th.jpg", b".dng", b"_small.jpg", b".png"])
)
_SCALE_SIZE = {"format": 2, "mm_per_px": 0.5, "scale": None, "scale_size": [4, 3], "counts": [[[4, 3], 2]]}
_STREAM = (
    b"multipart/x-mixed-replace;boundary=a\n"
    + 3 * b"--a\r\nContent-Length: 4\r\n\r\nJPEG\r\n--a\r\n\r\nJPEG\r\n"
)
_ROWS = "top/stats", "top/pots", "top/daily", "top/events", "health"
_REPLY_ERRORS = CameraError, GarbledError, EOFError, msgspec.ValidationError
_ANY_FRAME_MIB = 2048  # a frame of 120 megapixels is within the limits

TARGETS = {
    "config": Target([Parser(samples.configs, config, (ConfigError,), mutations.in_toml)], 150),
    "camera_files": Target(
        [
            Parser(samples.networks, file_named_by("network"), (ConfigError,), mutations.in_network),
            Parser(samples.colour_tables, file_named_by("colour_table"), (ConfigError,), in_json),
            Parser(samples.lenses, file_named_by("lens"), (ConfigError,), in_json),
        ],
        150,
    ),
    "state": Target(
        [
            Parser(samples.histories, history, (LeafedgeError,), in_msgpack),
            Parser(samples.first_histories, history, (LeafedgeError,), in_msgpack),
            Parser(given({"format": 1, "ceilings": {"top": 999}}), seq_ceilings, (LeafedgeError,), in_json),
            Parser(given(_SCALE_SIZE), scale_size, (LeafedgeError,), in_json),
        ],
        200,
    ),
    "times": Target(
        [
            Parser(given(*_NAMES), name),
            Parser(given(b"2027:03:01 08:30:05|+01:00"), exif_time),
            Parser(given(_SERIES), series),
            Parser(given(*_FORMATS), time_format),
        ],
        500,
    ),
    "messages": Target(
        [
            Parser(given({"camera": "top", "transaction": "a"}, {"transaction": 1}), request, (), in_json),
            *(Parser(samples.payloads(ending), news_on(ending), (ValueError,), in_json) for ending in _ROWS),
            Parser(samples.masks, news_on("top/mask"), (ValueError,), in_png),
            Parser(given(_STREAM), stream, (CameraError,)),
            Parser(samples.replies, reply, _REPLY_ERRORS, mutations.in_record),
        ],
        1000,
        _ANY_FRAME_MIB,
    ),
    "setup": Target(
        [
            Parser(samples.drafts, draft_for("measure", "propose_grid", "marker"), (), in_json),
            Parser(
                samples.drafts,
                draft_for("picture", "export_strokes", "add_board", "calibrate_lens"),
                (),
                in_json,
            ),
            Parser(samples.drafts, draft_for("save", "open"), (), in_json),
            Parser(samples.strokes_files, strokes_file, (LeafedgeError,), in_msgpack),
            Parser(given(b"localhost:80\nhttp://localhost:80\ntoken\nsame-origin"), headers),
        ],
        40,
    ),
    "pictures": Target(
        [Parser(samples.pngs, picture, (), in_png), Parser(samples.other_pictures, picture)],
        400,
        _ANY_FRAME_MIB,
    ),
    "videos": Target([Parser(samples.videos, frames)], 100, _ANY_FRAME_MIB),
    "experiments": Target(
        [
            Parser(given(*_LAYOUTS), layout, (ConfigError,)),
            Parser(given(*_EXCLUSIONS), exclusions, (LeafedgeError,)),
        ],
        500,
    ),
    "weighings": Target([Parser(given(*_WEIGHINGS), weighings)], 500),
    "outbox": Target([Parser(samples.outboxes, outbox, (LeafedgeError,), in_sqlite)], 100),
    "ledger": Target([Parser(samples.ledgers, ledger, (LeafedgeError,), in_sqlite)], 100),
}

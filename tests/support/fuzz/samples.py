"""Valid inputs, the same on every run. Each function returns a list of bytes."""

import contextlib
import functools
import io
import json
import tempfile
from datetime import UTC
from pathlib import Path

import cv2
import msgspec
import numpy as np
import tomlkit
from PIL import ExifTags, Image

from edge.apps.replay.progress import Progress, save_progress
from edge.apps.setup.draft import PLAIN_KEYS, Draft, Stroke
from edge.apps.setup.pictures import Pictures
from edge.apps.setup.strokes import PaintedPicture, TableInputs
from edge.config.analysis import Analysis
from edge.config.colours import BINS, ColourTable
from edge.config.lens import Lens, LensModel
from edge.config.network import LANES, Layer, Network
from edge.config.table import as_typed
from edge.growth.shift import miniature_of
from edge.growth.tracker import Tracker
from edge.model.constants import RESULTS_MARKER
from edge.model.ids import digest
from edge.model.messages import Message, Priority
from edge.model.rows import Health, Outcome
from edge.png import encode_mask, encode_picture
from edge.store.outbox import Outbox
from edge.store.results import Results
from tests.support.commands import scene
from tests.support.histories import frame, growing, tables
from tests.support.samples import origin

_PROJECT = Path(__file__).parents[3]
_BOX = [0.1, 0.1, 0.9, 0.9]
_CORNERS = [[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]]
_POTS = [{"name": "a", "circle": [0.2, 0.2, 0.1]}, {"name": "b", "box": [0.5, 0.5, 0.7, 0.7]}]
_DRAWN = [
    {"method": "kaco", "grid": {"rows": 2, "columns": 3, "box": _BOX}, "pot": _POTS, "mm_per_px": 0.5},
    {"area": {"polygon": _CORNERS}, "scale": {"corners": _CORNERS, "width_mm": 300.0, "height_mm": 200.0}},
    {"ignore": [{"box": _BOX}], "scale": {"points": _CORNERS[:2], "distance_mm": 90.0}, "scale_size": [4, 3]},
    {"pot": _POTS, "scale": {"marker_mm": 50.0, "marker_id": 1}},
]


def given(*values):
    """Samples that are written out: bytes as they are, and anything else as JSON."""
    return lambda: [value if isinstance(value, bytes) else json.dumps(value).encode() for value in values]


def configs():
    folder = {"id": "top", "source": "folder", "path": "~/frames", "kaco": {"rho": 0.2}, "channel": "exg"}
    drawn = [tomlkit.dumps({"camera": [folder | keys]}).encode() for keys in _DRAWN]
    return [path.read_bytes() for path in sorted(_PROJECT.glob("configs/**/*.toml"))] + drawn


def drafts():
    """Requests of the set-up page, which shows `scene` and has a config that does not exist yet."""
    key = Pictures().add("", scene().bgr).key
    saved = Draft({name: as_typed(getattr(Analysis(), name)) for name in PLAIN_KEYS})
    request = {"camera": "top", "version": saved.version(), "picture": key, "index": 0, "boards": [key]}
    drafts = [{"settings": keys, "strokes": _strokes_on(key) if "grid" in keys else []} for keys in _DRAWN]
    return [msgspec.json.encode(request | {"draft": draft}) for draft in drafts]


def strokes_files():
    earlier, painted = ColourTable(1.0, bytes([128]) * BINS**3), PaintedPicture.of("a.png", scene().bgr)
    return [TableInputs(table, _strokes_on("a"), (("a", painted),)).encode() for table in (None, earlier)]


def _strokes_on(key):
    return Stroke(key, True, 0.08, ((0.13, 0.25), (0.2, 0.25))), Stroke(
        key, False, 0.05, ((0, 0.5), (1, 0.5))
    )


def lenses():
    return [Lens(LensModel(1, (160, 120), 150.0, (80.0, 60.0), (0.1, 0.01), 110.0)).encode()]


def colour_tables():
    return [ColourTable(1.0, bytes([128]) * BINS**3).encode()]


def networks():
    """A tiny one, with every kind of layer."""
    random = np.random.default_rng(0)
    gain, bias = np.full(LANES, 0.01, "<f4").tobytes(), bytes(4 * LANES)

    def fitted(name, kind, sources, values, inputs, side=1, stride=1):
        weights = random.bytes(LANES * side**2 * inputs)
        return Layer(name, kind, sources, values, side, stride, weights, gain, bias)

    layers = (
        fitted("half", "convolve", ("picture",), "positive", 4, side=3, stride=2),
        fitted("quarter", "depthwise", ("half",), "positive", 1, side=5, stride=2),
        Layer("mean", "mean", ("quarter",), "positive"),
        Layer("sum", "add", ("quarter", "mean"), "signed", gain=2 * gain),
        fitted("lean", "convolve", ("tone",), "real", 4),
        fitted("rules", "convolve", ("sum", "lean"), "real", LANES),
        fitted("notes", "convolve", ("sum",), "real", LANES),
    )
    return [Network(layers).encode()]


@functools.cache
def crop():
    """Three frames a day. A pot comes up late, one is picked, one is cut, and the clock leaps twice."""
    miniature = miniature_of(scene().bgr)

    def frame_at(day):
        shares = [day > 2, 0.6 if day > 3.9 else 1, 0.1 if day > 4.9 else 1, 1, 1, 1]
        pots = [round(share * area) for share, area in zip(shares, growing(day), strict=True)]
        touching = {"2": "5", "5": "2"}
        return frame(day, pots, touching=touching, miniature=miniature, settings_hash="same", process_ms=1.0)

    return [frame_at(day + part) for day in (*range(7), 10, 11, 15) for part in (-0.2, 0, 0.2)]


def histories():
    tracker, saved = Tracker("house1", "top", UTC), []
    for outcome in crop():
        tracker.follow(outcome)
        saved.append(tracker.save())
    return saved[3::3]


def first_histories():
    return [(_PROJECT / "tests/stored/format1/growth.msgpack").read_bytes()]


def _outcome():
    days, events = tables(crop())
    return Outcome(crop()[0].reading, crop()[0].pots, None, None, days[:2], events[:2])


def payloads(ending):
    """What a device publishes on the topic that has this ending."""

    def samples():
        outcome = _outcome()
        counts = {field.name: 1 for field in msgspec.structs.fields(Health)}
        flags = {"outbox_in_memory": False, "behind": False}
        health = Health(**counts | {"device": "house1", "version": "1", "clock_synced": True} | flags)
        rows = {"top/stats": outcome.reading, "top/pots": outcome.pots, "top/daily": outcome.days}
        return [msgspec.json.encode((rows | {"top/events": outcome.events, "health": health})[ending])]

    return samples


def masks():
    return [encode_mask(scene().mask, "a1")]


def replies():
    capture = {"file": "a.png", "exposure_us": 100, "lux": 1.5}
    frame_record = json.dumps([capture, [4, 2], None, None]).encode()
    missing_record = json.dumps([capture, None, {"status": "dark", "reason": "night"}, None]).encode()
    return [len(record).to_bytes(4) + record + bytes(4 * 2 * 3) for record in (frame_record, missing_record)]


def _picture(kind, mode="RGB", **options):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2027:03:01 12:00:00"
    Image.fromarray(scene().bgr[:24, :32]).convert(mode).save(file, kind, exif=exif.tobytes(), **options)
    return file.getvalue()


def pngs():
    archived = encode_picture(scene().bgr[:24, :32], msgspec.json.encode(origin()).decode())
    deep = encode_picture(scene().bgr[:24, :32].astype(np.uint16) * 16)
    return [archived, deep, _picture("PNG", "RGBA"), _picture("PNG", "P", transparency=0)]


def other_pictures():
    jpegs = [_picture("JPEG"), _picture("JPEG", progressive=True), _picture("JPEG", "CMYK")]
    tiffs = [_picture("TIFF", "RGBA"), _picture("TIFF", "I;16")]
    return [*jpegs, *tiffs, _picture("WEBP"), _picture("BMP"), _picture("AVIF")]


def _video(suffix, codec):
    with tempfile.NamedTemporaryFile(suffix=suffix) as file:
        writer = cv2.VideoWriter(file.name, cv2.VideoWriter.fourcc(*codec), 5, (64, 48))
        for shift in range(4):
            writer.write(scene().bgr[shift:, shift:][:48, :64].copy())
        writer.release()
        return file.read()


def videos():
    """Matroska is left out, since its writer puts a random id in each file."""
    return [_video(".avi", "MJPG"), _video(".mp4", "mp4v")]


_FIRST_OUTBOX = _PROJECT / "tests/stored/format1/outbox.sqlite"
OUTBOX_QUOTA_BYTES = 100_000
MESSAGES = [Message(f"leafedge/house1/top/{each.name}", b"reading " * 300, each) for each in Priority]


def outboxes():
    """Full, so that it has counts of what was dropped."""
    with tempfile.TemporaryDirectory() as name:
        with contextlib.closing(Outbox(Path(name), OUTBOX_QUOTA_BYTES, 0)) as outbox:
            outbox.put(MESSAGES * 10, {"top/place": b'{"seq": 30}'})
        return [path.read_bytes() for path in (Path(name, "outbox.sqlite"), _FIRST_OUTBOX)]


JOB = digest("job")


@functools.cache
def results_files():
    """The files of a results folder, by name."""
    outcome = _outcome()
    with tempfile.TemporaryDirectory() as name:
        with Results(Path(name), JOB) as results:
            results.set_extra_folders(["overlays"])
            results.mark_seen("a.png")
            results.add_reading(outcome.reading, None)
            results.add_pots(outcome.pots)
            results.add_history(outcome.days, outcome.events)
            save_progress(Progress(entry=1, frames=1, seqs={"top": 1}), results)
        return {path.name: path.read_bytes() for path in Path(name).iterdir() if path.is_file()}


def ledgers():
    return [results_files()[RESULTS_MARKER]]

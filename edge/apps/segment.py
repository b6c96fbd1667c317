"""`leafedge segment`: one picture, and pictures of each step."""

from pathlib import Path

import msgspec

from edge.apps.analyse import analyse, log_scale_size
from edge.apps.weight import log_weighings, weigher_for
from edge.capture.finder import printable
from edge.capture.pictures import load_readable
from edge.config.analysis import Analysis
from edge.model.constants import RESULTS_MARKER, SEGMENT_PICTURES
from edge.model.errors import LeafedgeError
from edge.model.frames import Capture, Missing, Origin
from edge.model.ids import digest
from edge.model.pictures import Picture, size_of
from edge.model.rows import PotReading, Reading
from edge.png import encode_labels, encode_picture
from edge.store.tables import csv_header, csv_rows
from edge.vision.cluster.pictures import cluster_picture, membership_picture
from edge.vision.drawing import jpeg, overlay
from edge.vision.survey import Survey

_READING, _POTS = "reading.json", "pots.csv"
_NAMES = _READING, _POTS, *SEGMENT_PICTURES


def segment(path: Path, out: Path, settings: Analysis, device: str, camera: str) -> Reading:
    file = load_readable(path)
    pixels = file.pixels
    _claim(out, path)
    if settings.follows_resolution and not isinstance(pixels, Missing):
        log_scale_size(camera, size_of(pixels))
    origin = Origin(
        frame_id=digest(device, camera, path.name, file.data),
        device=device,
        camera=camera,
        seq=1,
        captured_at=None,
        time_source=None,
        capture=Capture(file=printable(path.name)),
    )
    outcome, found = analyse(pixels, origin, settings)
    if weigher := weigher_for(settings):
        log_weighings({camera: settings})
        outcome = weigher.weigh_frame(outcome)
    files = {_READING: msgspec.json.encode(outcome.reading)}
    if outcome.pots:
        files[_POTS] = csv_header(PotReading) + csv_rows(outcome.pots)
    if outcome.mask_png and not isinstance(pixels, Missing):
        files |= zip(SEGMENT_PICTURES, [outcome.mask_png, *_drawings(pixels, found, settings)], strict=False)
    for name in _NAMES:
        if name in files:
            (out / name).write_bytes(files[name])
        else:
            (out / name).unlink(missing_ok=True)
    return outcome.reading


def _drawings(bgr: Picture, found: Survey, settings: Analysis) -> list[bytes]:
    """Return a measured frame's overlay, cluster and membership pictures, and its labels if it has pots."""
    levels, centres, threshold = found.levels, found.centres, found.threshold
    assert levels is not None and centres is not None and threshold is not None  # noqa: PT018
    labels = found.labels()
    return [
        jpeg(overlay(bgr, found.mask if labels is None else labels, settings.pots(), card=found.card)),
        encode_picture(cluster_picture(levels, centres)),
        encode_picture(membership_picture(levels, centres, threshold, settings.qga_fcm.fuzzifier)),
        *([] if labels is None else [encode_labels(labels)]),
    ]


def _claim(out: Path, picture: Path) -> None:
    """Mark the folder as holding this picture's results.

    Raises if it holds any other results, or the picture.
    """
    marker = out / RESULTS_MARKER
    owner = f"leafedge segment 1 {digest(str(picture.resolve()))}\n".encode()
    if marker.exists() and marker.stat().st_size == len(owner) and marker.read_bytes() == owner:
        return
    holds_results = any((out / name).exists() for name in (*_NAMES, RESULTS_MARKER))
    if holds_results or picture.parent.resolve() == out.resolve():
        raise LeafedgeError(f"{out} holds the picture or other results; choose another folder with --out")
    out.mkdir(parents=True, exist_ok=True)
    marker.write_bytes(owner)

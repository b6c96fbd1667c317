"""`leafedge segment`: one picture, and pictures of each step."""

from pathlib import Path

import msgspec

from edge.apps.analyse import analyse, say_scale_size
from edge.capture.finder import printable
from edge.capture.pictures import read_picture
from edge.config.analysis import Analysis
from edge.model import RESULTS_MARKER, Capture, LeafedgeError, Origin, Reading, digest, size_of
from edge.png import encode_picture
from edge.store.tables import csv_header, csv_rows
from edge.vision.drawing import cluster_picture, jpeg, membership_picture, overlay

_NAMES = "reading.json", "mask.png", "overlay.jpg", "clusters.png", "membership.png", "pots.csv"


def segment(path: Path, out: Path, settings: Analysis, device: str, camera: str) -> Reading:
    bgr = read_picture(path)
    _claim(out, path)
    if settings.follows_resolution:
        say_scale_size(camera, size_of(bgr))
    capture = Capture(file=printable(path.name))
    frame_id = digest(device, camera, path.name, bgr[::16].tobytes())
    origin = Origin(
        frame_id=frame_id,
        device=device,
        camera=camera,
        seq=1,
        captured_at=None,
        time_source=None,
        capture=capture,
    )
    outcome, found = analyse(bgr, origin, settings)
    files = {"reading.json": msgspec.json.encode(outcome.reading)}
    if outcome.pots:
        files["pots.csv"] = csv_header(type(outcome.pots[0])) + csv_rows(outcome.pots)
    if (
        outcome.mask_png
        and found.levels is not None
        and found.centres is not None
        and found.threshold is not None
    ):
        membership = membership_picture(
            found.levels, found.centres, found.threshold, settings.qga_fcm.fuzzifier
        )
        files["mask.png"] = outcome.mask_png
        files["overlay.jpg"] = jpeg(overlay(bgr, found.mask, settings.pots()))
        files["clusters.png"] = encode_picture(cluster_picture(found.levels, found.centres))
        files["membership.png"] = encode_picture(membership)
    for name in _NAMES:
        if name in files:
            (out / name).write_bytes(files[name])
        else:
            (out / name).unlink(missing_ok=True)
    return outcome.reading


def _claim(out: Path, picture: Path) -> None:
    """A folder may be written again for the same picture, and for no other."""
    marker, owner = out / RESULTS_MARKER, f"leafedge segment 1 {digest(str(picture.resolve()))}\n".encode()
    if marker.exists() and marker.stat().st_size == len(owner) and marker.read_bytes() == owner:
        return
    if (
        any((out / name).exists() for name in (*_NAMES, RESULTS_MARKER))
        or picture.parent.resolve() == out.resolve()
    ):
        raise LeafedgeError(f"{out} holds the picture or other results; choose another folder with --out")
    out.mkdir(parents=True, exist_ok=True)
    marker.write_bytes(owner)

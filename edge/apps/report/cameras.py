"""What the page is told of each camera: a line in the overview, and a file that lists its pots and parts."""

import itertools
from collections import defaultdict

import msgspec

from edge.apps.report.attention import not_passed, of_present_plants
from edge.apps.report.data_files import DataFiles
from edge.apps.report.frames import FrameCounts, total_of
from edge.apps.report.parts import CameraIndex, Parts
from edge.apps.report.row_groups import parsed, seconds_of
from edge.model.rows import Daily, Event
from edge.store.results import Results


def renew_cameras(parts: Parts, results: Results) -> None:
    """Bring each camera's latest day, open events and listing up to date, unless it has not changed."""
    stale = {
        (camera.device, camera.name): camera
        for camera in parts.cameras
        if camera.changed or parts.files.size(listing_file(camera)) is None
    }
    judged = {names: camera for names, camera in stale.items() if camera.changed & {"daily", "events"}}
    events: defaultdict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in results.events() if judged else ():
        if (event.device, event.camera) in judged:
            events[event.device, event.camera].append(event)
    for names, camera in judged.items():
        _judge(camera, events[names], parts.files)

    places: defaultdict[tuple[str, str], list[dict[str, object]]] = defaultdict(list)
    for pot in results.latest_pots() if stale else ():
        places[pot.device, pot.camera].append({"name": pot.pot, "x": pot.pot_x, "y": pot.pot_y})
    for names, camera in stale.items():
        spans = {
            table: [{"times": part.times_s, "seqs": part.seqs} for part in of_table]
            for table, of_table in camera.parts.items()
        }
        parts.files.write(listing_file(camera), msgspec.json.encode({"pots": places[names], "parts": spans}))
        camera.changed.clear()


def listing_file(camera: CameraIndex) -> str:
    return f"cameras/{camera.key}"


def counts_of_camera(camera: CameraIndex) -> FrameCounts:
    return total_of([part.tally for part in camera.parts["frames"] if part.tally])


def overview_of(camera: CameraIndex) -> dict[str, object]:
    times_s = [time_s for part in camera.parts["frames"] for time_s in part.times_s]
    return msgspec.structs.asdict(counts_of_camera(camera)) | {
        "key": camera.key,
        "device": camera.device,
        "name": camera.name,
        "times": [min(times_s), max(times_s)] if times_s else None,
        "latest_day": camera.latest_day,
        "open_events": camera.open_events,
    }


def _judge(camera: CameraIndex, events: list[Event], files: DataFiles) -> None:
    """Set the camera's latest day and its open events.

    The latest day is found by date and not by position, since rows that fill a gap come late.
    """
    camera.latest_day, camera.open_events = None, of_present_plants(events)
    ends_s = {number: part.times_s[-1] for number, part in enumerate(camera.parts["daily"]) if part.times_s}
    latest_s = max(ends_s.values(), default=0)
    since_s = min([latest_s, *(seconds_of(event.captured_at) for event in camera.open_events)])
    for number in (number for number, end_s in ends_s.items() if end_s >= since_s):
        rows = parsed(files.read(camera.file("daily", number)), Daily)
        for captured_at, of_day in itertools.groupby(rows, key=lambda row: row.captured_at):
            day = list(of_day)
            camera.open_events = not_passed(camera.open_events, day)
            if seconds_of(captured_at) == latest_s:
                camera.latest_day = next((row for row in day if row.pot is None), None)

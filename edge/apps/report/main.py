"""Brings the report up to date with the tables."""

from datetime import UTC, datetime, tzinfo

import msgspec

from edge import __version__
from edge.apps.report import zone as zones
from edge.apps.report.cameras import overview_of, renew_cameras
from edge.apps.report.data_files import DamagedFileError, pack
from edge.apps.report.embedded import embedded
from edge.apps.report.frames import DOUBTFUL_BELOW
from edge.apps.report.page import page_with
from edge.apps.report.parts import Parts
from edge.apps.report.subject import Recorded, ReportSource
from edge.model.constants import MB
from edge.model.fields import fields_of
from edge.model.frames import FAILURES
from edge.store.files import write_whole
from edge.store.results import REPORT, TABLES, Results

_ROOM_BYTES = 3 * MB
_ROOM_WHILE_RECORDING_BYTES = MB // 4  # this page is written again and again, often to an SD card


def write_report(results: Results, zone: tzinfo | None, subject: ReportSource) -> int:
    """Write the report, and return how many bytes were written."""
    parts = Parts(results)
    try:
        _write(parts, results, zone, subject)
    except DamagedFileError:
        parts.start_again()
        _write(parts, results, zone, subject)
    return parts.files.written_bytes + (results.folder / REPORT).stat().st_size


def catch_up(results: Results) -> bool:
    """Copy one batch of new rows into the report's files, and return whether all are now copied.

    `write_report` copies whatever is left. Calling this first spreads that work over several short steps.
    """
    parts = Parts(results)
    try:
        is_done = parts.copy_batch()
    except DamagedFileError:
        parts.start_again()
        is_done = False
    parts.save()
    return is_done


def _write(parts: Parts, results: Results, zone: tzinfo | None, subject: ReportSource) -> None:
    while not parts.copy_batch():
        pass
    renew_cameras(parts, results)
    parts.save()
    made_s = datetime.now(UTC).timestamp()
    overview = pack(msgspec.json.encode(_overview(parts, zone, subject, made_s)))
    is_renewed = isinstance(subject, Recorded) and subject.is_running
    room_bytes = (_ROOM_WHILE_RECORDING_BYTES if is_renewed else _ROOM_BYTES) - len(overview)
    data = {"overview": overview} | embedded(parts.cameras, parts.files, results.folder, room_bytes)
    write_whole(results.folder / REPORT, page_with(data))
    if isinstance(subject, Recorded):
        parts.files.write("made", msgspec.json.encode(made_s))  # an open page looks here for a newer one


def _overview(parts: Parts, zone: tzinfo | None, subject: ReportSource, made_s: float) -> dict[str, object]:
    cameras = parts.cameras
    spans = (part.times_s for camera in cameras for table in camera.parts.values() for part in table)
    times_s = [made_s, *(time_s for span in spans for time_s in span)]
    return {
        "version": __version__,
        "made": made_s,
        "zone": {"name": zones.name_of(zone), "offsets": zones.offsets_of(zone, min(times_s), max(times_s))},
        "subject": subject,
        "cameras": [overview_of(camera) for camera in cameras],
        "fields": {
            table.removesuffix(".csv"): [field._asdict() for field in fields_of(row_type)]
            for table, row_type in TABLES.items()
        },
        "doubtful_below": DOUBTFUL_BELOW,
        "failures": FAILURES,
    }

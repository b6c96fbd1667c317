"""Runs the frames in time order into a results folder, and goes on from where an earlier run stopped."""

import contextlib
import functools
import logging
import time
from collections import Counter
from pathlib import Path

import msgspec
from tqdm import tqdm

from edge import __version__
from edge.apps.analyse import tracker_for
from edge.apps.replay.backfill import Backfill
from edge.apps.replay.frames import Frames
from edge.apps.replay.work import measure_all
from edge.apps.report import write_report
from edge.config.device import Config
from edge.model import FAILURES, MASKS, LeafedgeError, Outcome, Reading, digest
from edge.mqtt.link import connect, unique_id
from edge.store.results import Results

log = logging.getLogger(__name__)

_CHECKPOINT_S = 2.0
_MOST_NAMED_FAILURES = 10
_LONGEST_NAME_BYTES = 240


class Progress(msgspec.Struct):
    """`frames` of the entry at index `entry` are done, as is all before it. `begun` is their digest."""

    entry: int = 0
    frames: int = 0
    begun: str = ""
    seqs: dict[str, int] = {}
    statuses: dict[str, int] = {}
    histories: dict[str, bytes] = {}


class Replay:
    def __init__(self, frames: Frames, config: Config, results: Results, backfill: Backfill | None) -> None:
        self._frames, self._results, self._backfill = frames, results, backfill
        self._progress = progress = msgspec.msgpack.decode(results.note("progress") or b"\x80", type=Progress)
        begun = frames.entries[: progress.entry + 1] if progress.frames else []
        if progress.begun != functools.reduce(
            lambda before, entry: frames.fingerprint(entry, before), begun, ""
        ):
            _start_again(frames, results)
            self._progress = progress = Progress()
        self._trackers = {
            name: tracker_for(config.device, name, used) for name, used in frames.settings.items()
        }
        for name, saved in progress.histories.items():
            self._trackers[name].restore(saved)

    def run(self, threads: int, dask_address: str | None) -> Counter[str]:
        """Return how many frames have each status."""
        progress, frames = self._progress, self._frames
        jobs = frames.jobs(progress.entry, progress.frames, dict(progress.seqs))
        total, saved_s = sum(entry.frames for entry in frames.entries), time.monotonic()
        with tqdm(total=total, initial=sum(progress.seqs.values()), unit="frame", disable=None) as bar:
            for index, outcome in measure_all(jobs, threads, dask_address):
                self._add(index, outcome)
                bar.update()
                if time.monotonic() - saved_s > _CHECKPOINT_S:
                    self._checkpoint()
                    saved_s = time.monotonic()
        self._checkpoint()
        # The last day is closed after the checkpoint, so that a later run with more frames can reopen it.
        for tracker in self._trackers.values():
            tracker.close_day()
            self._results.add_history(*tracker.collect())
        return Counter(progress.statuses)

    def _add(self, index: int, outcome: Outcome) -> None:
        progress, results, entry = self._progress, self._results, self._frames.entries[index]
        camera = entry.camera or ""
        self._trackers[camera].device = outcome.reading.device
        outcome = self._trackers[camera].follow(outcome)
        reading, mask_file = outcome.reading, None
        if outcome.mask_png:
            mask_file = _mask_file(reading)
            results.add_mask(mask_file, outcome.mask_png)
        results.add_reading(reading, mask_file)
        results.add_pots(outcome.pots)
        results.add_history(outcome.days, outcome.events)
        if self._backfill:
            self._backfill.add(outcome)
        if index != progress.entry or not progress.frames:
            progress.entry, progress.frames = index, 0
            progress.begun = self._frames.fingerprint(entry, progress.begun)
        if reading.status not in FAILURES:
            results.is_new(self._frames.version_of(entry))
        progress.frames += 1
        progress.seqs[camera] = progress.seqs.get(camera, 0) + 1
        count = progress.statuses[reading.status] = progress.statuses.get(reading.status, 0) + 1
        if reading.status in FAILURES and count <= _MOST_NAMED_FAILURES:
            log.warning("%s: %s", reading.file, reading.reason)

    def _checkpoint(self) -> None:
        if self._backfill:
            self._backfill.commit()
        self._progress.histories = {name: tracker.save() for name, tracker in self._trackers.items()}
        self._results.commit(progress=msgspec.msgpack.encode(self._progress))


def replay(
    frames: Frames,
    config: Config,
    out: Path,
    *,
    threads: int,
    dask_address: str | None = None,
    publish: bool = False,
    overwrite: bool = False,
) -> Counter[str]:
    _refuse_mixing(frames, out)
    if publish:
        connect(config.mqtt, unique_id("replay")).close()  # before any results are touched
    settings = sorted(
        f"{name} {used.fingerprint()} {tracker_for(config.device, name, used)}"
        for name, used in frames.settings.items()
    )
    job = digest("replay", __version__, str(publish), str(frames.timing.video_step), *settings)
    with Results(out, job, overwrite=overwrite) as results, contextlib.ExitStack() as stack:
        backfill = stack.enter_context(Backfill(config, out)) if publish else None
        statuses = Replay(frames, config, results, backfill).run(threads, dask_address)
        write_report(results, config.device.timezone, frames.picture_of)
    return statuses


def _start_again(frames: Frames, results: Results) -> None:
    """Frames have come in among those done. That is all right if every result can be made again."""
    present = set(map(frames.version_of, frames.entries))
    if lost := next((version for version in results.seen() if version not in present), None):
        raise results.conflict(f"other frames, such as {lost.rpartition(' ')[0]}, which has gone or changed")
    log.info("The order or times of the frames have changed, so all are measured again.")
    results.clear()


def _refuse_mixing(frames: Frames, out: Path) -> None:
    out = out.resolve()
    for folder in {entry.name.rpartition("/")[0] for entry in frames.entries} | {""}:
        place = (frames.root / folder).resolve()
        among_inputs = place.is_relative_to(out) and out.is_relative_to(frames.root.resolve())
        if among_inputs or place.is_relative_to(out / MASKS):
            raise LeafedgeError(f"{out} holds the frames themselves; give the results a folder of their own")


def _mask_file(reading: Reading) -> str:
    """The whole name is kept, so that a.jpg and a.png get a mask each."""
    folder, slash, name = (reading.file or "").rpartition("/")
    name = name if len(name.encode()) <= _LONGEST_NAME_BYTES else digest(name)
    frame = "" if reading.video_frame is None else f"/{reading.video_frame:06d}"
    return f"{MASKS}/{folder}{slash}{name}{frame}.png"

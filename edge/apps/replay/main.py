"""Runs the frames in time order into a results folder, and goes on from where an earlier run stopped."""

import contextlib
import logging
import os
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from edge.apps import heap
from edge.apps.analyse import tracker_for
from edge.apps.columns import write_columns
from edge.apps.experiment.main import Experiment
from edge.apps.progress_bar import tqdm
from edge.apps.replay.backfill import Backfill
from edge.apps.replay.frames import ReplayFrames
from edge.apps.replay.progress import resume, save_progress, saved_progress
from edge.apps.replay.work import JobResult, measure_all
from edge.apps.report.main import write_report
from edge.apps.report.subject import Replayed, drawn_pots
from edge.apps.targets import log_target_problems
from edge.apps.weight import log_weighings, refuse_unreadable_weighings
from edge.capture.finder import printable
from edge.config.analysis import Analysis
from edge.config.device import Config
from edge.experiments.design import Grouping
from edge.experiments.groups import GroupDay
from edge.growth.tracker import Tracker
from edge.model.constants import LABELS, MASKS, OVERLAYS, REPORT_FILES
from edge.model.errors import ConfigError, LeafedgeError
from edge.model.frames import FAILURES
from edge.model.ids import digest
from edge.model.rows import Reading
from edge.mqtt.link import connect, unique_id
from edge.store.results import Results

log = logging.getLogger(__name__)

_CHECKPOINT_S = 2.0
_MOST_NAMED_FAILURES = 10
_LONGEST_NAME_BYTES = 240


class Replay:
    def __init__(
        self,
        frames: ReplayFrames,
        config: Config,
        results: Results,
        backfill: Backfill | None,
        extras: list[str],
    ) -> None:
        self._frames, self._results, self._backfill = frames, results, backfill
        self._progress = resume(frames, results, extras)
        self._trackers = _trackers_for(frames.settings, config)
        for name, saved in self._progress.histories.items():
            self._trackers[name].restore(saved)
        for name, device in self._progress.devices.items():
            self._trackers[name].device = device

    def run(self, threads: int, dask_address: str | None) -> Counter[str]:
        """Return how many frames have each status."""
        progress, frames = self._progress, self._frames
        jobs = frames.jobs(
            progress.entry, progress.frames, dict(progress.seqs), tuple(self._results.extra_folders())
        )
        total = sum(entry.frames for entry in frames.entries)
        saved_s = time.monotonic()
        with tqdm(total=total, initial=sum(progress.seqs.values()), unit="frame", disable=None) as bar:
            for done in measure_all(jobs, threads, dask_address):
                self._write(frames.entries[done.entry].camera, done)
                self._count(done.entry, done.outcome.reading)
                bar.update()
                if time.monotonic() - saved_s > _CHECKPOINT_S:
                    self._checkpoint()
                    saved_s = time.monotonic()
        self._checkpoint()
        self._close_last_days()
        return Counter(progress.statuses)

    def _close_last_days(self) -> None:
        """Finish each camera's last day.

        This is done after the last checkpoint, so that a later run with more frames can go on with that day.
        """
        for camera, tracker in self._trackers.items():
            tracker.finish()
            days, events = tracker.collect()
            self._results.add_history(days, events)
            if self._backfill:
                self._backfill.add_history(tracker.device, camera, days, events)
        if self._backfill:
            self._backfill.commit()

    def _write(self, camera: str, done: JobResult) -> None:
        tracker, results = self._trackers[camera], self._results
        tracker.device = done.outcome.reading.device  # an archived frame keeps its own
        outcome = tracker.follow(done.outcome)
        for folder, encoded in done.pictures.items():
            results.add_picture(_picture_file(folder, outcome.reading), encoded)
        for name, encoded in done.previews.items():
            results.add_picture(name, encoded)
        results.add_reading(
            outcome.reading, _picture_file(MASKS, outcome.reading) if outcome.mask_png else None
        )
        results.add_pots(outcome.pots)
        results.add_history(outcome.days, outcome.events)
        if self._backfill:
            self._backfill.add(outcome, self._frames.settings[camera])

    def _count(self, index: int, reading: Reading) -> None:
        """Note in the progress that one more frame of this entry is done."""
        progress, entry = self._progress, self._frames.entries[index]
        version = self._frames.version_of(entry)
        if index != progress.entry or not progress.frames:
            progress.entry, progress.frames = index, 0
            progress.begun = self._frames.fingerprint(progress.begun, entry, version)
        if reading.status not in FAILURES:
            self._results.mark_seen(version)
        progress.frames += 1
        progress.seqs[entry.camera] = progress.seqs.get(entry.camera, 0) + 1
        progress.statuses[reading.status] = progress.statuses.get(reading.status, 0) + 1
        if reading.status in FAILURES and progress.statuses[reading.status] <= _MOST_NAMED_FAILURES:
            log.warning("%s: %s", reading.file, reading.reason)

    def _checkpoint(self) -> None:
        if self._backfill:
            self._backfill.commit()
        self._progress.histories = {name: tracker.save() for name, tracker in self._trackers.items()}
        self._progress.devices = {name: tracker.device for name, tracker in self._trackers.items()}
        save_progress(self._progress, self._results)


def replay(
    frames: ReplayFrames,
    config: Config,
    out: Path,
    *,
    threads: int,
    dask_address: str | None = None,
    publish: bool = False,
    overwrite: bool = False,
    overlays: bool = False,
    labels: bool = False,
    exclude: Path | None = None,
) -> Counter[str]:
    extras = [OVERLAYS] * overlays + [LABELS] * labels
    _refuse_mixing(frames, out)
    refuse_unreadable_weighings(frames.settings)
    log_weighings(frames.settings)
    log_target_problems(frames.settings)
    experiment = Experiment(frames, config, out, exclude)
    if publish:
        connect(config.mqtt, unique_id("replay")).close()  # before any results are touched
    job = _job_name(frames, frames.settings, config, publish)

    def job_before(results: Results) -> str | None:
        """Return this job's name as it would be with only the cameras that the saved results have.

        If that is the saved name, then only the set of cameras has changed, and not their settings.
        """
        with contextlib.suppress(ConfigError):
            return _job_name(frames, frames.settings_of(saved_progress(results).histories), config, publish)
        return None

    with contextlib.ExitStack() as stack:
        results = stack.enter_context(
            Results(out, job, overwrite=overwrite, extras=extras, job_before=job_before)
        )
        backfill = stack.enter_context(Backfill(config, out)) if publish else None
        work = Replay(frames, config, results, backfill, extras)
        experiment.remove_old_files()
        write_columns(out)
        heap.keep_free_memory()
        statuses = work.run(threads, dask_address)
        heap.return_free_memory()
        groups = experiment.write(results)
        write_report(results, config.device.timezone, _subject(frames, results, experiment.groupings, groups))
    return statuses


def _subject(
    frames: ReplayFrames, results: Results, groupings: list[Grouping], groups: list[GroupDay]
) -> Replayed:
    root = frames.root.resolve()
    return Replayed(
        name=printable(root.name),
        originals=printable(os.path.relpath(root, results.folder.resolve())),
        has_overlays=OVERLAYS in results.extra_folders(),
        pots=drawn_pots({camera: own.pots() for camera, own in frames.settings.items()}, groupings),
        groups=groups,
    )


def _trackers_for(cameras: Mapping[str, Analysis], config: Config) -> dict[str, Tracker]:
    return {name: tracker_for(config.device, name, settings) for name, settings in cameras.items()}


def _job_name(frames: ReplayFrames, settings: Mapping[str, Analysis], config: Config, publish: bool) -> str:
    """Return a digest of the settings that shape the results, so that unlike results never share a folder.

    Results folders store this name, so it must stay the same from one release to the next.
    """
    cameras = sorted(
        f"{name} {settings[name].typed_fingerprint()} {_targets_of(tracker)}"
        for name, tracker in _trackers_for(settings, config).items()
    )
    shared = config.device.id, config.device.timezone, publish, frames.timing.video_step
    return digest("replay", *map(str, shared), *cameras)


def _targets_of(tracker: Tracker) -> str:
    in_g = (tracker.weigher.target_g, tracker.weigher.pot_target_g) if tracker.weigher else ()
    return " ".join(map(str, [tracker.target_cm2, tracker.pot_target_cm2, *(in_g if any(in_g) else ())]))


def _refuse_mixing(frames: ReplayFrames, out: Path) -> None:
    """Refuse a results folder that holds any of the frames."""
    out = out.resolve()
    for folder in {entry.folder for entry in frames.entries} | {""}:
        place = (frames.root / folder).resolve()
        among_inputs = place.is_relative_to(out) and out.is_relative_to(frames.root.resolve())
        if among_inputs or any(
            place.is_relative_to(out / name) for name in (MASKS, OVERLAYS, LABELS, REPORT_FILES)
        ):
            raise LeafedgeError(f"{out} holds the frames themselves; give the results a folder of their own")


def _picture_file(kind: str, reading: Reading) -> str:
    """Return the path of a frame's mask, overlay or labels.

    It keeps the frame's suffix, so that a.jpg and a.png get a picture each.
    """
    folder, slash, name = (reading.file or "").rpartition("/")
    name = name if len(name.encode()) <= _LONGEST_NAME_BYTES else digest(name)
    frame = "" if reading.video_frame is None else f"/{reading.video_frame:06d}"
    return f"{kind}/{folder}{slash}{name}{frame}.{'jpg' if kind == OVERLAYS else 'png'}"

"""The daily areas that count, once pots and frames are excluded. Nothing is measured again."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from edge.apps.analyse import tracker_for
from edge.apps.experiment.exclusions import ExcludedFrame, ExcludedPot
from edge.config.analysis import Analysis
from edge.config.device import Device
from edge.experiments.design import PlantId
from edge.model.rows import Daily
from edge.store.results import Results

log = logging.getLogger(__name__)


def days_without_frames(
    excluded: list[ExcludedFrame], results: Results, cameras: Mapping[str, Analysis], device: Device
) -> Iterator[Daily]:
    """Yield the daily rows as they would be if the excluded frames had never been taken.

    For each camera with excluded frames, the days are worked out again from its other saved readings.
    """
    trackers = {name: tracker_for(device, name, cameras[name]) for name in {each.camera for each in excluded}}
    yield from (day for day in results.days() if day.camera not in trackers)
    if not trackers:
        return
    dropped = {(frame.file, frame.video_frame) for frame in excluded}
    for outcome in results.outcomes({name: len(settings.pots()) for name, settings in cameras.items()}):
        reading = outcome.reading
        is_kept = dropped.isdisjoint([(reading.file, None), (reading.file, reading.video_frame)])
        if is_kept and reading.camera in trackers:
            yield from trackers[reading.camera].follow(outcome).days
    for tracker in trackers.values():
        tracker.finish()
        yield from tracker.days


def days_without_pots(excluded: list[ExcludedPot], days: Iterable[Daily]) -> Iterator[Daily]:
    """Yield the daily rows that no exclusion covers, and warn of each exclusion that covers none."""
    by_plant: defaultdict[PlantId, list[ExcludedPot]] = defaultdict(list)
    for each in excluded:
        by_plant[each.plant].append(each)
    applied: set[ExcludedPot] = set()
    for day in days:
        spans = by_plant.get(PlantId(day.camera, day.pot or ""), [])
        if covering := [each for each in spans if each.covers(day.date)]:
            applied.update(covering)
        else:
            yield day
    for camera, pot in (each.plant for each in excluded if each not in applied):
        log.warning(
            "An exclusion of pot %s of camera %s covers no measured day. Check its dates.", pot, camera
        )

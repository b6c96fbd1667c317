"""Checks the layouts and exclusions before a replay, and writes `groups.csv` and `methods.md` after it."""

import logging
from pathlib import Path

from edge.apps.experiment.days import days_without_frames, days_without_pots
from edge.apps.experiment.exclusions import ExcludedFrame, ExcludedPot, read_exclusions
from edge.apps.experiment.layouts import read_layouts
from edge.apps.experiment.methods import EXCLUSIONS_OPENING, METHODS_OPENING, methods_text
from edge.apps.experiment.pot_names import plain_spelling
from edge.apps.own_file import OwnFile
from edge.apps.replay.frames import ReplayFrames
from edge.config.device import Config
from edge.config.table import first_repeat
from edge.experiments.design import Design, Layout, design_of, label
from edge.experiments.groups import GroupDay, Unit, group_days
from edge.model.errors import LeafedgeError
from edge.store.results import Results
from edge.store.tables import csv_header, csv_rows

log = logging.getLogger(__name__)

_GROUPS_OPENING = "\ufeffschema,date,grouping,group,reference,".encode()


class Experiment:
    """Without a layout there are no groups, and only the methods are written."""

    def __init__(self, frames: ReplayFrames, config: Config, out: Path, exclude: Path | None) -> None:
        self._cameras, self._device = frames.settings, config.device
        self._groups_file = OwnFile(out / "groups.csv", _GROUPS_OPENING)
        self._methods_file = OwnFile(out / "methods.md", METHODS_OPENING.encode())
        layout = read_layouts(self._cameras, [camera.id for camera in config.camera])
        if exclude and not layout:
            raise LeafedgeError('--exclude applies to groups.csv, so give the camera a layout = "layout.csv"')
        if layout and self._groups_file.is_taken():
            raise LeafedgeError(
                f"{out} already holds a groups.csv of yours; move it, or choose another folder"
            )
        exclusions = read_exclusions(exclude, self._cameras, frames.entries) if exclude else []
        if exclude and not exclusions:
            log.warning("%s names no pots or frames, so nothing is left out.", exclude)
        if layout and not exclude and EXCLUSIONS_OPENING.encode() in self._methods_file.read():
            log.warning(
                "The last replay left pots or frames out of groups.csv, and this one puts them back. "
                "To leave them out, run it again with --exclude."
            )
        self._excluded_pots = [each for each in exclusions if isinstance(each, ExcludedPot)]
        self._excluded_frames = [each for each in exclusions if isinstance(each, ExcludedFrame)]
        self._units: dict[str, Unit] = {
            camera: "cm2" if self._cameras[camera].has_scale else "px" for camera, _ in layout
        }
        self._design = design_of(layout) if layout else Design([], {})
        self.groupings = self._design.groupings
        _log_design(self._design, layout)
        _warn_of_units(self._units)

    def remove_old_files(self) -> None:
        """Remove the last run's files, so that they never stand beside tables that they do not describe."""
        self._groups_file.remove()
        self._methods_file.remove()

    def write(self, results: Results) -> list[GroupDay]:
        """Return the rows of groups.csv."""
        rows = self._group_days(results) if self.groupings else []
        if self.groupings:
            self._groups_file.write(csv_header(GroupDay) + csv_rows(rows))
        text = methods_text(
            results.readings(),
            self._cameras,
            self._device.timezone,
            self._design,
            self._excluded_pots,
            self._excluded_frames,
        )
        self._methods_file.write(text.encode())
        return rows

    def _group_days(self, results: Results) -> list[GroupDay]:
        days = days_without_frames(self._excluded_frames, results, self._cameras, self._device)
        days = days_without_pots(self._excluded_pots, days)
        rows = list(group_days(days, self._design.groupings, self._units))
        if not any(row.plants for row in rows):
            log.warning(
                "groups.csv has no areas. They need measured frames with capture times, plants in the "
                "layout's pots and, if the scale is a marker, that marker in view."
            )
        return rows


def _log_design(design: Design, layout: Layout) -> None:
    for column, why in design.unused.items():
        log.info('The layout\'s column "%s" makes no groups: %s.', column, why)
    for grouping in design.groupings:
        name, sizes = label(grouping.columns), grouping.sizes()
        log.info(
            'By "%s" there are %d group(s); the reference is "%s".',
            name,
            len(sizes),
            label(grouping.reference),
        )
        if len(grouping.columns) > 1:
            continue
        if blank := len(layout) - sizes.total():
            log.info('%d pot(s) of the layout have no "%s", and are in none of those groups.', blank, name)
        # Such spellings are not merged, since genotypes such as AA and Aa differ only in case.
        if alike := first_repeat(plain_spelling(label(group)) for group in sizes):
            log.warning('"%s" has several spellings under "%s", and each is a group.', alike, name)


def _warn_of_units(units: dict[str, Unit]) -> None:
    if len(units) > 1 and (unscaled := [camera for camera, unit in units.items() if unit == "px"]):
        log.warning(
            "Camera %s has no scale. Its pixels are kept apart from cm², but pooled with other cameras' "
            "pixels, which is right only if they see alike. Give each camera a scale.",
            unscaled[0],
        )

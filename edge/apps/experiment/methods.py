"""The text of `methods.md`. It holds no clock time, so the same job always gives the same text."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, tzinfo
from pathlib import Path

import jinja2

from edge import __version__
from edge.apps.experiment.exclusions import ExcludedFrame, ExcludedPot
from edge.apps.weight import law_of
from edge.config.analysis import Analysis
from edge.experiments.design import Design, label
from edge.model.frames import FAILURES
from edge.model.rows import Reading

METHODS_OPENING = "<!-- leafedge writes this file on every replay."
EXCLUSIONS_OPENING = "These were left out of the group statistics"
# This matches whatever could begin emphasis, code, a link, HTML, an entity, a formula or a table's cell.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


@dataclasses.dataclass
class _ReadingCounts:
    """Counts of one camera's readings, from which its paragraph is written."""

    statuses: Counter[str] = dataclasses.field(default_factory=Counter)
    dates: set[str] = dataclasses.field(default_factory=set)
    versions: set[str] = dataclasses.field(default_factory=set)
    sizes: set[str] = dataclasses.field(default_factory=set)
    undated: int = 0
    unscaled: int = 0
    corrected: int = 0
    last: Reading | None = None

    def add(self, reading: Reading, zone: tzinfo | None) -> None:
        self.last = reading
        self.statuses[reading.status] += 1
        self.versions.add(reading.version)
        if reading.captured_at:
            self.dates.add(str(datetime.fromisoformat(reading.captured_at).astimezone(zone).date()))
        if reading.status == "ok":
            self.sizes.add(f"{reading.width} \N{MULTIPLICATION SIGN} {reading.height}")
            self.corrected += reading.colour_card == "corrected"
            self.undated += reading.captured_at is None
            self.unscaled += reading.leaf_area_cm2 is None


def methods_text(
    readings: Iterable[Reading],
    cameras: Mapping[str, Analysis],
    zone: tzinfo | None,
    design: Design,
    excluded_pots: list[ExcludedPot],
    excluded_frames: list[ExcludedFrame],
) -> str:
    tallies: defaultdict[str, _ReadingCounts] = defaultdict(_ReadingCounts)
    for reading in readings:
        tallies[reading.camera].add(reading, zone)
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        finalize=_escaped,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["label"] = label
    return METHODS_OPENING + pages.get_template("methods.md.jinja").render(
        version=__version__,
        zone=zone,
        cameras=[(name, cameras[name], tally) for name, tally in sorted(tallies.items()) if name in cameras],
        laws={name: law for name, settings in sorted(cameras.items()) if (law := law_of(settings))},
        failures=FAILURES,
        design=design,
        exclusions_opening=EXCLUSIONS_OPENING,
        excluded_pots=excluded_pots,
        excluded_frames=excluded_frames,
    )


def _escaped(value: object) -> str:
    """Return the value as plain text on one line, with Markdown's special characters escaped."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))

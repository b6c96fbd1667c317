"""What the report takes from one part of frames.csv: the points of its chart, and counts of its frames."""

import itertools
import statistics
from collections.abc import Sequence

import msgspec

from edge.apps.report.row_groups import seconds_of
from edge.model.frames import FAILURES

DOUBTFUL_BELOW = 0.8  # docs/accuracy.md shows masks below this confidence to be markedly worse
_SAMPLES = 6
_LONGEST_REASON = 300  # Longer reasons are cut in the overview. The frame's own values keep the whole text.


class FrameSummary(msgspec.Struct, frozen=True, gc=False):
    """The fields of a reading that the overview needs."""

    id: str
    seq: int
    captured_at: str | None
    status: str
    reason: str | None
    confidence: float | None
    leaf_area_px: int | None
    leaf_area_cm2: float | None
    width: int | None
    height: int | None
    mask_file: str | None

    def __post_init__(self) -> None:
        if self.reason and len(self.reason) > _LONGEST_REASON:
            msgspec.structs.force_setattr(self, "reason", self.reason[:_LONGEST_REASON] + "…")


class FrameCounts(msgspec.Struct):
    frames: int
    measured: int
    doubtful: int
    failed: int
    undated: int
    latest: FrameSummary | None
    samples: list[FrameSummary]
    """Measured frames from the first to the last, evenly spread."""
    usual_gap_s: float | None


def counts_of(frames: Sequence[FrameSummary]) -> FrameCounts:
    measured = [frame for frame in frames if frame.leaf_area_px is not None]
    times_s = sorted(seconds_of(frame.captured_at) for frame in frames if frame.captured_at)
    gaps_s = [late - early for early, late in itertools.pairwise(times_s)]
    return FrameCounts(
        frames=len(frames),
        measured=len(measured),
        doubtful=sum(each.confidence is not None and each.confidence < DOUBTFUL_BELOW for each in measured),
        failed=sum(frame.status in FAILURES for frame in frames),
        undated=len(frames) - len(times_s),
        latest=max(frames, key=_order, default=None),
        samples=_spread(measured),
        usual_gap_s=statistics.median(gaps_s) if gaps_s else None,
    )


def total_of(tallies: Sequence[FrameCounts]) -> FrameCounts:
    return FrameCounts(
        frames=sum(tally.frames for tally in tallies),
        measured=sum(tally.measured for tally in tallies),
        doubtful=sum(tally.doubtful for tally in tallies),
        failed=sum(tally.failed for tally in tallies),
        undated=sum(tally.undated for tally in tallies),
        latest=max((tally.latest for tally in tallies if tally.latest), key=_order, default=None),
        samples=_spread([frame for tally in tallies for frame in tally.samples]),
        usual_gap_s=next((tally.usual_gap_s for tally in reversed(tallies) if tally.usual_gap_s), None),
    )


def points_of(frames: Sequence[FrameSummary]) -> bytes:
    """Return the chart's points as JSON, with a list for each column.

    A frame's `verdict` is an index into `verdicts`, which lists each pair of a status and a reason once.
    """
    verdicts: dict[tuple[str, str | None], int] = {}
    columns = {
        "time": [frame.captured_at and seconds_of(frame.captured_at) for frame in frames],
        "seq": [frame.seq for frame in frames],
        "px": [frame.leaf_area_px for frame in frames],
        "cm2": [frame.leaf_area_cm2 for frame in frames],
        "confidence": [frame.confidence for frame in frames],
        "verdict": [verdicts.setdefault((frame.status, frame.reason), len(verdicts)) for frame in frames],
    }
    return msgspec.json.encode(columns | {"verdicts": list(verdicts)})


def _order(frame: FrameSummary) -> tuple[float, int]:
    """The key that sorts frames by time, with undated ones first.

    The rows themselves are in order of arrival, which differs where a gap was filled later.
    """
    return seconds_of(frame.captured_at) if frame.captured_at else -1, frame.seq


def _spread(frames: list[FrameSummary]) -> list[FrameSummary]:
    """Return a few of the frames, evenly spread from the first to the last."""
    ordered = sorted([frame for frame in frames if frame.captured_at] or frames, key=_order)
    if len(ordered) <= _SAMPLES:
        return ordered
    return [ordered[round(place * (len(ordered) - 1) / (_SAMPLES - 1))] for place in range(_SAMPLES)]

"""One frame from pixels to leaf area: verdict, channel, histogram, clusters, mask."""

from dataclasses import dataclass, field

import numpy as np

from edge.config.analysis import Analysis
from edge.model import Mask, Picture, Status
from edge.vision.channel import BRIGHTNESS_CHANNELS, channel_of
from edge.vision.cluster import find_centres
from edge.vision.cluster.levels import Floats
from edge.vision.histogram import histogram_of
from edge.vision.mask import leaf_mask, leaf_threshold
from edge.vision.verdict import NO_COLOUR, confidence_of, objection

_MM2_PER_CM2 = 100


@dataclass(frozen=True, eq=False)
class Measurement:
    """The result for one frame. Unless `status` is "ok", `reason` says why and all else is None."""

    status: Status
    reason: str | None = None
    leaf_area_px: int | None = None
    cover: float | None = None
    leaf_area_cm2: float | None = None
    confidence: float | None = None
    threshold: float | None = None
    centres: Floats | None = None
    levels: "Picture | None" = field(default=None, repr=False)
    mask: "Mask | None" = field(default=None, repr=False)


def measure(bgr: Picture, settings: Analysis) -> Measurement:
    """Measure a contiguous BGR frame. The result depends on nothing else, and threads may call this at once."""
    if declined := objection(bgr, needs_colour=settings.channel not in BRIGHTNESS_CHANNELS):
        return Measurement(declined.status, declined.reason)
    channel = channel_of(bgr, settings)
    if channel.colourless:
        return Measurement(NO_COLOUR.status, NO_COLOUR.reason)
    histogram = histogram_of(channel.levels)
    centres = find_centres(histogram, settings)
    threshold = leaf_threshold(centres, channel.anchor)
    if threshold is None:
        return Measurement("no_contrast", "every pixel has the same level, so nothing can be told apart")
    mask = leaf_mask(channel.levels, threshold, channel.sure_level)
    area_px = int(np.count_nonzero(mask))
    return Measurement(
        "ok",
        leaf_area_px=area_px,
        cover=area_px / mask.size,
        leaf_area_cm2=area_px * settings.mm_per_px**2 / _MM2_PER_CM2 if settings.mm_per_px else None,
        confidence=confidence_of(histogram, centres, threshold),
        threshold=threshold,
        centres=centres,
        levels=channel.levels,
        mask=mask,
    )

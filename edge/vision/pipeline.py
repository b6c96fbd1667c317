"""One frame from pixels to leaf area: verdict, channel, histogram, clusters, mask."""

from dataclasses import dataclass, field

import numpy as np

from edge.config.analysis import Analysis
from edge.model import Mask, Picture, Status, size_of
from edge.vision.channel import BRIGHTNESS_CHANNELS, channel_of
from edge.vision.cluster import find_centres
from edge.vision.cluster.levels import Floats
from edge.vision.histogram import histogram_of
from edge.vision.mask import leaf_mask, leaf_threshold
from edge.vision.shapes import region_of
from edge.vision.verdict import NO_COLOUR, confidence_of, objection


@dataclass(frozen=True, eq=False)
class Measurement:
    """The result for one frame. Unless `status` is "ok", `reason` says why and all else is None."""

    status: Status
    reason: str | None = None
    leaf_area_px: int | None = None
    cover: float | None = None
    confidence: float | None = None
    threshold: float | None = None
    centres: Floats | None = None
    levels: "Picture | None" = field(default=None, repr=False)
    mask: "Mask | None" = field(default=None, repr=False)


def measure(bgr: Picture, settings: Analysis) -> Measurement:
    """Measure a contiguous BGR frame."""
    if declined := objection(bgr, needs_colour=settings.channel not in BRIGHTNESS_CHANNELS):
        return Measurement(declined.status, declined.reason)
    channel = channel_of(bgr, settings)
    if channel.colourless:
        return Measurement(NO_COLOUR.status, NO_COLOUR.reason)
    histogram = _histogram_within(channel.levels, region_of(settings.area, settings.ignore, size_of(bgr)))
    if not histogram.any():
        return Measurement("no_contrast", "the ignored areas cover all of the area of interest")
    centres = find_centres(histogram, settings)
    threshold = leaf_threshold(centres, channel.anchor)
    if threshold is None:
        return Measurement("no_contrast", "every pixel has the same level, so nothing can be told apart")
    mask = leaf_mask(channel.levels, threshold, channel.sure_level)
    area_px = int(np.count_nonzero(mask))
    return Measurement(
        "ok",
        leaf_area_px=area_px,
        cover=area_px / float(histogram.sum()),
        confidence=confidence_of(histogram, centres, threshold),
        threshold=threshold,
        centres=centres,
        levels=channel.levels,
        mask=mask,
    )


def _histogram_within(levels: Picture, region: "Mask | None") -> Floats:
    """Count the region's pixels, and set all others to level 0, which is never leaf."""
    if region is None:
        return histogram_of(levels)
    levels *= region
    histogram = histogram_of(levels)
    histogram[0] -= region.size - np.count_nonzero(region)
    return histogram

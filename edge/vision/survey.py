"""One frame from pixels to leaf area: verdict, channel, histogram, clusters, mask, pots and scale."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from edge.config.analysis import Analysis
from edge.config.choices import BRIGHTNESS_CHANNELS
from edge.model.frames import Missing, Status
from edge.model.pictures import Float64s, Labels, Mask, Picture, size_of
from edge.vision.channel import Channel, channel_of
from edge.vision.cluster import find_centres
from edge.vision.confidence import (
    LEAST_CONFIDENCE,
    UNSURE,
    confidence_of,
    doubts_of,
    foreseen_mistakes,
    is_colourless,
    mistakes_near_cut,
)
from edge.vision.histogram import histogram_of
from edge.vision.mask import leaf_pieces, leaf_threshold
from edge.vision.pots.confidence import pot_confidences
from edge.vision.pots.owners import Owned, find_owners
from edge.vision.pots.plants import Plant, plants_of
from edge.vision.runs import Runs, lengths_px, painted
from edge.vision.scale.ground import Ground, NoScale
from edge.vision.verdict import NO_COLOUR, Sample, decline_reason, decline_reason_from_mask
from edge.vision.view import View

if TYPE_CHECKING:
    from edge.vision.card.reading import Card


@dataclass(frozen=True, eq=False)
class Survey:
    """All that one frame tells. Unless `status` is "ok", `reason` says why and all else is None."""

    status: Status
    reason: str | None = None
    leaf_area_px: int | None = None
    leaf_area_cm2: float | None = None
    mm_per_px: float | None = None
    scale_reason: str | None = None
    cover: float | None = None
    confidence: float | None = None
    threshold: float | None = None
    centres: Float64s | None = None
    plants: tuple[Plant, ...] = ()
    card: Card | None = field(default=None, repr=False)
    levels: Picture | None = field(default=None, repr=False)
    mask: Mask | None = field(default=None, repr=False)
    owned: Owned | None = field(default=None, repr=False)

    def labels(self) -> Labels | None:
        """A picture of each pixel's place in `plants`, from 1; 0 is background. None without pots."""
        if self.levels is None or self.owned is None:
            return None
        return painted(self.owned.runs, (self.owned.pots + 1).astype(np.uint16), size_of(self.levels))

    def leaf(self) -> Labels | Mask | None:
        """The labels if there are pots, and else the mask."""
        return self.labels() if self.owned else self.mask


def survey(bgr: Picture, settings: Analysis) -> Survey:
    """Measure a contiguous BGR frame. Only its pixels and the settings count; threads may call this."""
    view = View(bgr, settings)
    sample = Sample(bgr, view)
    if reason := decline_reason(sample, settings):
        return _declined(reason)
    channel, needs_colour = channel_of(bgr, settings), settings.channel not in BRIGHTNESS_CHANNELS
    if needs_colour and channel.notes is not None and is_colourless(channel.notes, _cells(channel, view)):
        return _declined(NO_COLOUR)

    card = _erased_card(bgr, channel) if settings.colour_card else None
    histogram = _histogram_within(channel.levels, view.region(view.size))
    if not histogram.any():
        return Survey("no_contrast", "the ignored areas cover all of the area of interest")
    centres = find_centres(histogram, settings)
    threshold = leaf_threshold(centres, channel.anchor)
    if threshold is None:
        return Survey("no_contrast", "every pixel has the same level, so nothing can be told apart")

    runs, pieces = leaf_pieces(channel.levels, threshold, channel.sure_level)
    whole_cover = int(lengths_px(runs).sum()) / float(histogram.sum())
    owned = find_owners(runs, pieces, view.tray()) if view.pots else None
    if owned:  # leaf that belongs to no pot leaves the mask, so that the pots add up to the frame
        runs = owned.runs
    mask = painted(runs, np.ones(len(runs), np.bool_), view.size)
    if reason := decline_reason_from_mask(sample, mask, settings):
        return _declined(reason)

    if channel.notes is None or settings.colour_table:  # the network knows nothing of a table's corrections
        confidence = confidence_of(whole_cover, mistakes_near_cut(histogram, centres, threshold))
        of_pots = [confidence] * len(view.pots)
    else:
        doubts, cells = doubts_of(channel.notes), _cells(channel, view, card)
        confidence = confidence_of(whole_cover, foreseen_mistakes(doubts, cells))
        of_pots = pot_confidences(doubts, cells, owned, view.tray(), view.size) if owned else []
    if channel.notes is not None and confidence < LEAST_CONFIDENCE:
        return _declined(UNSURE)

    area_px, ground = int(lengths_px(runs).sum()), view.ground()
    *pots_cm2, cm2 = _areas_cm2(ground, runs, owned)
    return Survey(
        "ok",
        leaf_area_px=area_px,
        leaf_area_cm2=None if isinstance(cm2, NoScale) else round(cm2, 6),
        mm_per_px=_mm_per_px(ground, cm2, area_px),
        scale_reason=cm2.reason if isinstance(cm2, NoScale) else None,
        cover=area_px / float(histogram.sum()),
        confidence=confidence,
        threshold=threshold,
        centres=centres,
        plants=plants_of(bgr, owned, settings, ground, pots_cm2, of_pots, card) if owned else (),
        card=card,
        levels=channel.levels,
        mask=mask,
        owned=owned,
    )


def _declined(reason: Missing) -> Survey:
    return Survey(reason.status, reason.reason)


def _erased_card(bgr: Picture, channel: Channel) -> Card:
    """Read the colour card, and take it out of the channel."""
    from edge.vision.card.reading import read_card

    card = read_card(bgr)
    card.erase(channel.levels, channel.anchor, bgr)
    return card


def _areas_cm2(ground: Ground | NoScale, runs: Runs, owned: Owned | None) -> list[float | NoScale]:
    """Of each pot, if there are any, and then of the whole frame."""
    pots = len(owned.touching) if owned else 0
    if isinstance(ground, NoScale):
        return [ground] * (pots + 1)
    return ground.areas_cm2(runs, owned.pots if owned else np.zeros(len(runs), np.int32), pots)


def _mm_per_px(ground: Ground | NoScale, cm2: float | NoScale, area_px: int) -> float | None:
    """The one scale that turns this frame's pixels of leaf into its cm²."""
    if isinstance(ground, NoScale):
        return None
    if ground.is_even or isinstance(cm2, NoScale) or not area_px:
        return round(ground.mm_per_px, 12)
    return math.sqrt(100 * cm2 / area_px)


def _cells(channel: Channel, view: View, card: Card | None = None) -> Mask | None:
    """Which cells of the network's notes lie in the area of interest, and not on the card."""
    assert channel.notes is not None
    size = channel.notes.shape[1], channel.notes.shape[0]
    return card.left_out_of(view.region(size), size) if card else view.region(size)


def _histogram_within(levels: Picture, region: Mask | None) -> Float64s:
    """Count the region's pixels, and set all others to level 0, which is never leaf."""
    if region is None:
        return histogram_of(levels)
    levels *= region
    histogram = histogram_of(levels)
    histogram[0] -= region.size - np.count_nonzero(region)
    return histogram

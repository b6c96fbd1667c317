"""What becomes of the card in one frame: a correction, or the reason why there is none."""

from dataclasses import dataclass

import numpy as np

from edge.model.pictures import Mask, Picture, Size
from edge.model.rows import CardStatus
from edge.vision.card.chart import FOLIAGE, GREEN, YELLOW_GREEN, Placement
from edge.vision.card.correction import Correction, fit_correction
from edge.vision.card.erase import erase_card
from edge.vision.card.patches import Patches, read_patches
from edge.vision.card.search import find_card

# With these many clear, simulated leaves' hues stayed within 2 degrees of what the whole card gave.
_LEAST_PATCHES, _LEAST_GREENS = 12, 2
_BLACK_LEVEL, _CLIPPED_LEVEL = 2, 250
# Real cards had a misfit of up to 9 levels, and simulated pure red and blue LEDs of 28 and more.
_MOST_MISFIT_LEVELS = 18
# Real cards showed up to 0.03. More is a sheen on the card, which the plants do not share.
_MOST_FLARE = 0.04
# Where one of foliage's channels is darker than this, that of a darker leaf is cut off at zero.
_LEAST_FOLIAGE_LEVEL = 12
# Real cards gave up to 2.1, and simulated low-pressure sodium 20.
_MOST_ERROR_GAIN = 3.0

_NOT_FOUND = "the colour card was not found; it may be hidden, too small or out of view"
_HIDDEN = "too much of the colour card is hidden"
_CLIPPED = "too many of the colour card's patches are burnt out or black"
_UNEVEN = "the colour card's patches disagree; look for shadow, dirt or a lamp with too few colours"
_GLARE = "the colour card lies in glare"
_NARROW = "the light has too little of some colours for the colour card to correct"


@dataclass(frozen=True, eq=False)
class Card:
    """There is either a `correction` or a `reason`."""

    status: CardStatus
    reason: str | None = None
    correction: Correction | None = None
    placement: Placement | None = None
    patches: Patches | None = None

    def erase(self, levels: Picture, anchor: float | None, bgr: Picture) -> None:
        """Take the card out of a leaf channel, in place."""
        if self.placement and self.patches:
            erase_card(levels, anchor, bgr, self.placement, self.patches)

    def left_out_of(self, region: Mask | None, size: Size) -> Mask | None:
        """A region, less the card, in a copy of the frame at this size. None is all of the frame."""
        if not self.placement:
            return region
        rest = np.ones(size[::-1], np.uint8) if region is None else region.astype(np.uint8)
        self.placement.fill(rest, 0)
        return rest.view(np.bool_) if rest.any() else region


def read_card(bgr: Picture) -> Card:
    placement = find_card(bgr)
    if placement is None:
        return Card("not_found", _NOT_FOUND)
    patches = read_patches(bgr, placement)
    if not _are_enough(patches.is_clear):
        return Card("hidden", _HIDDEN, None, placement, patches)
    match correction_from(patches):
        case str(reason):
            return Card("poor_light", reason, None, placement, patches)
        case correction:
            return Card("corrected", None, correction, placement, patches)


def correction_from(patches: Patches) -> Correction | str:
    """The correction, or what is wrong with the light."""
    is_usable = patches.is_clear & (
        (patches.colours > _BLACK_LEVEL) & (patches.colours < _CLIPPED_LEVEL)
    ).all(axis=1)
    if not _are_enough(is_usable):
        return _CLIPPED
    correction = fit_correction(patches.colours, is_usable)
    if correction.flare > _MOST_FLARE:
        return _GLARE
    if correction.foliage_levels().min() < _LEAST_FOLIAGE_LEVEL or correction.error_gain() > _MOST_ERROR_GAIN:
        return _NARROW
    if correction.misfit_levels > _MOST_MISFIT_LEVELS:
        return _UNEVEN
    return correction


def _are_enough(patches: Mask) -> bool:
    return bool(
        patches.sum() >= _LEAST_PATCHES and patches[[FOLIAGE, YELLOW_GREEN, GREEN]].sum() >= _LEAST_GREENS
    )

"""Taking the card out of the leaf channel, and leaving the leaves that reach over it."""

import cv2
import numpy as np

from edge.model.pictures import Mask, Picture
from edge.vision.card.chart import COLUMNS, CORNERS, REFERENCE_BGR, ROWS, Numbers, Placement
from edge.vision.card.patches import Patches

# Leaves are judged in a view of the card from straight above, so a large card takes no longer.
_PITCH_PX, _MARGIN_PX = 30, 3
_TO_CARD = np.diag([1 / _PITCH_PX, 1 / _PITCH_PX, 1])
_TO_CARD[:2, 2] = CORNERS[0] + (0.5 - _MARGIN_PX) / _PITCH_PX
_WIDTH, _HEIGHT = (round(side * _PITCH_PX) + 2 * _MARGIN_PX for side in np.ptp(CORNERS, axis=0))
_INSIDE = np.pad(np.ones((_HEIGHT - 2 * _MARGIN_PX, _WIDTH - 2 * _MARGIN_PX), np.bool_), _MARGIN_PX)

# A pixel is the card's if it is this near to its patch's colour: a share of its own length, and levels.
_SAME_SHARE, _SAME_LEVELS = 0.1, 5
_BRIGHTEST_SHARE = 1.25  # of its patch


def erase_card(
    levels: Picture, anchor: float | None, bgr: Picture, placement: Placement, patches: Patches
) -> None:
    """Set the card's levels to 0, which is never leaf. Without an anchor, leaves over the card go too."""
    to_frame = placement.to_frame @ _TO_CARD
    leaves = (
        None
        if anchor is None
        else _leaves_over(_from_above(levels, to_frame) > anchor, _from_above(bgr, to_frame), patches)
    )
    if leaves is None or not leaves.any():
        placement.fill(levels, 0)
        return
    left, top = np.floor(placement.outline().min(axis=0)).astype(int).clip(0)
    right, bottom = np.ceil(placement.outline().max(axis=0)).astype(int) + 1
    window, to_window = (
        levels[top:bottom, left:right],
        np.array([(1, 0, -left), (0, 1, -top), (0, 0, 1)]) @ to_frame,
    )
    # The leaves are widened, so that the channel itself draws their edges.
    bare = _INSIDE & (cv2.dilate(leaves.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)
    window *= (
        cv2.warpPerspective(bare.view(np.uint8), to_window, window.shape[::-1], flags=cv2.INTER_NEAREST) == 0
    )


def _from_above(picture: Picture, to_frame: Numbers) -> Picture:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(picture, to_frame, (_WIDTH, _HEIGHT), flags=flags), np.uint8)


def _leaves_over(is_leaf: Mask, bgr: Picture, patches: Patches) -> Mask:
    """What the channel calls leaf, if it reaches in from outside and has not the card's own colours."""
    is_leaf = _reaching_in(is_leaf)
    rows, columns = np.nonzero(is_leaf & _INSIDE)
    column, row = np.rint(_TO_CARD[:2, :2] @ (columns, rows) + _TO_CARD[:2, 2:]).astype(np.intp)
    expected = _bare_colours(patches)[row.clip(0, ROWS - 1) * COLUMNS + column.clip(0, COLUMNS - 1)]
    seen = bgr[rows, columns].astype(np.float64)
    # Shadow draws a patch's colour towards zero, and blur draws it towards that of the black lines.
    is_card = _lies_between(seen, np.zeros(3), expected) | _lies_between(seen, patches.black, expected)
    is_leaf[rows[is_card], columns[is_card]] = False
    return np.asarray(_reaching_in(is_leaf) & _INSIDE)


def _reaching_in(is_leaf: Mask) -> Mask:
    count, pieces = cv2.connectedComponents(is_leaf.view(np.uint8))
    is_outside = np.bincount(np.asarray(pieces, np.intp)[is_leaf & ~_INSIDE], minlength=count) > 0
    return np.asarray(is_outside.take(np.asarray(pieces, np.intp)))


def _bare_colours(patches: Patches) -> Numbers:
    """What each patch would show if nothing lay over it, going by the clear ones."""
    terms = np.insert(REFERENCE_BGR, 3, 1, axis=1)
    matrix = np.linalg.lstsq(terms[patches.is_clear], patches.colours[patches.is_clear])[0]
    return np.where(patches.is_clear[:, None], patches.colours, (terms @ matrix).clip(0, 255))


def _lies_between(seen: Numbers, dark: Numbers, bright: Numbers) -> Mask:
    span, offset = bright - dark, seen - dark
    share = (np.vecdot(offset, span) / (np.vecdot(span, span) + 1)).clip(0, _BRIGHTEST_SHARE)
    gap = offset - share[:, None] * span
    return np.asarray(
        np.sqrt(np.vecdot(gap, gap)) < _SAME_SHARE * np.sqrt(np.vecdot(seen, seen)) + _SAME_LEVELS
    )

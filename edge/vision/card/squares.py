"""The spots of a picture that could be a card's patches: even, compact, and ringed by a darker line."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model.pictures import Mask, Picture
from edge.vision.card.chart import Numbers
from edge.vision.runs import lengths_px, pieces_of, runs_of

# A pixel is on a dark line if it is below this share of the mean round it, by more than noise.
_LINE_SHARE, _NOISE_LEVELS, _AROUND_PX = 0.94, 2, 5
_LEAST_AREA_PX, _MOST_AREA_SHARE = 9, 1 / 12  # half of a card must fit in the picture
# Area over the root of the covariance's determinant is 12 for any parallelogram, and less for ragged shapes.
_LEAST_COMPACTNESS = 11.3
_MOST_ELONGATION = 2.6  # a square seen 60 degrees aslant has 2, and dark lines take more of its short side
# A patch is much the same at these places, given as x and y in sides from its middle. A grain of grit is not.
_PROBES = 0.28 * np.array([(0, 1, 0, -1, 0), (0, 0, 1, 0, -1)])
_EVEN_SHARE, _EVEN_LEVELS = 0.06, 6
# The largest are kept, which bounds the time that gravel or a mesh can take.
_MOST_PROBED, _MOST_SQUARES = 1500, 400


class Squares(NamedTuple):
    """`to_unit` is the matrix that makes each a square of side 1, whatever its slant."""

    centres: Numbers
    areas_px: Numbers
    to_unit: Numbers
    colours: Numbers


def find_squares(bgr: Picture) -> Squares:
    grey = np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), np.uint8)
    around = cv2.blur(grey, (_AROUND_PX, _AROUND_PX))
    off_lines = grey >= cv2.addWeighted(around, _LINE_SHARE, around, 0, -_NOISE_LEVELS)
    # Thin bridges across a dark line would join two patches.
    spots = cv2.erode(off_lines.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    areas_px, x, y, xx, xy, yy = _moments(np.asarray(spots, np.uint8))

    spread = np.sqrt(xx * yy - xy**2)
    is_square = areas_px >= _LEAST_COMPACTNESS * spread
    is_square &= xx + yy <= (_MOST_ELONGATION + 1 / _MOST_ELONGATION) * spread
    kept = np.flatnonzero(is_square)
    kept = kept[np.argsort(-areas_px[kept], kind="stable")[:_MOST_PROBED]]
    centres, areas_px = np.column_stack([x[kept], y[kept]]), areas_px[kept]
    from_unit = np.linalg.cholesky(12 * np.column_stack([xx, xy, xy, yy])[kept].reshape(-1, 2, 2))

    columns, rows = np.rint(centres[..., None] + from_unit @ _PROBES).astype(np.intp).transpose(1, 2, 0)
    probes = rows.clip(0, bgr.shape[0] - 1), columns.clip(0, bgr.shape[1] - 1)
    kept = np.flatnonzero(is_even(grey[probes], grey[probes][0]))[:_MOST_SQUARES]
    return Squares(
        centres[kept], areas_px[kept], np.linalg.inv(from_unit[kept]), bgr[probes].mean(axis=0)[kept]
    )


def is_even(levels: NDArray[np.number], brightness: NDArray[np.number]) -> Mask:
    """Whether the levels in each column are as much alike as those of one patch of this brightness."""
    return np.asarray(np.ptp(levels, axis=0) < _EVEN_SHARE * brightness + _EVEN_LEVELS)


def _moments(mask: Picture) -> tuple[Numbers, ...]:
    """For each piece of a likely size: its area, its centre's x and y, and its xx, xy and yy covariances."""
    runs = runs_of(mask.view(np.bool_))
    pieces = pieces_of(runs).astype(np.intp)
    areas_px = np.bincount(pieces, lengths_px(runs))
    is_likely = (areas_px >= _LEAST_AREA_PX) & (areas_px <= _MOST_AREA_SHARE * mask.size)
    kept = np.flatnonzero(is_likely[pieces])
    runs, pieces = runs.take(kept, axis=0), (is_likely.cumsum() - 1)[pieces[kept]]
    areas_px, lengths = areas_px[is_likely], lengths_px(runs)

    def mean(values: Numbers) -> Numbers:
        return np.bincount(pieces, lengths * values) / areas_px

    middles, rows = runs[:, 1] + (lengths - 1) / 2, runs[:, 0].astype(np.float64)
    x, y = mean(middles), mean(rows)
    # A run is a bar and not a point, so it has a variance of its own: a twelfth of its size squared.
    xx, yy = mean(middles**2 + lengths**2 / 12) - x**2, mean(rows**2) + 1 / 12 - y**2
    return areas_px, x, y, xx, mean(middles * rows) - x * y, yy

"""Ellipses fitted to many outlines at once, as `cv2.fitEllipse` fits them but several times as fast.

One least-squares conic gives the centre, and a second, held to that centre, gives the axes.
"""

import math

import numpy as np
from numpy.typing import NDArray

from edge.vision.cluster.levels import Floats
from edge.vision.jit import kernel
from edge.vision.pots.outlines import Outlines

_FEWEST_POINTS = 6
# Points on crossing lines fit a dot, and on parallel lines an endless ellipse. So these bound its length, in
# diagonals of the plant's box.
_SHORTEST, _LONGEST = 0.1, 20
# The powers of x and y in a conic's terms: x^2, y^2, xy, x and y.
_POWERS = np.array([(2, 0), (0, 2), (1, 1), (1, 0), (0, 1)])
_ORDERS = 5  # a product of two terms has powers from 0 to 4
_BINOMIALS = np.array([[math.comb(power, kept) for kept in range(_ORDERS)] for power in range(_ORDERS)])
_SHIFT_POWERS = np.subtract.outer(range(_ORDERS), range(_ORDERS)).clip(0)
# Keeps the equations of a straight line solvable, and is far too small to bend any other fit.
_RIDGE = 1e-12


def ellipse_axes(outlines: Outlines) -> Floats:
    """The major and the minor axis for each outline, or NaN where no ellipse is defined."""
    counts, firsts = np.diff(outlines.starts), outlines.starts[:-1]
    means = np.add.reduceat(outlines.points, firsts, dtype=np.int64) / counts[:, None]
    moments = np.zeros((len(means), _ORDERS, _ORDERS))
    _add_moments(*outlines, means, moments)
    conics = _fit(moments, terms=5)
    centred = _moved(moments, _solve(2 * _quadratic_forms(conics), conics[:, 3:]))
    bends = np.abs(np.linalg.eigvalsh(_quadratic_forms(_fit(centred, terms=3))))
    with np.errstate(divide="ignore"):
        axes = 2 / np.sqrt(np.sort(bends))
    diagonals = np.hypot(*np.maximum.reduceat(outlines.points, firsts).T)
    fits = (_SHORTEST * diagonals < axes[:, 0]) & (axes[:, 0] < _LONGEST * diagonals)
    defined = (counts >= _FEWEST_POINTS) & fits
    return np.where(defined[:, None], axes, np.nan)


def _fit(moments: Floats, terms: int) -> Floats:
    """For each outline, the weights that bring the sum of the first few terms nearest to 1."""
    # The normal equations need sums of terms and of their products. A product's powers are its terms' added.
    of_x, of_y = _POWERS[:terms].T
    products = moments[:, np.add.outer(of_x, of_x), np.add.outer(of_y, of_y)]
    return _solve(products, moments[:, of_x, of_y])


def _moved(moments: Floats, shifts: Floats) -> Floats:
    """The moments of the same points with each outline's (x, y) shift added, by the binomial theorem."""
    powers = np.vander(shifts.T.ravel(), _ORDERS, increasing=True)
    of_x, of_y = (_BINOMIALS * powers[:, _SHIFT_POWERS]).reshape(2, -1, _ORDERS, _ORDERS)
    return np.asarray(of_x @ moments @ of_y.swapaxes(1, 2))


def _quadratic_forms(conics: Floats) -> Floats:
    """The matrix of each conic's first three terms."""
    xx, yy, xy = conics[:, :3].T
    return np.stack([xx, xy / 2, xy / 2, yy], axis=1).reshape(-1, 2, 2)


def _solve(matrices: Floats, vectors: Floats) -> Floats:
    ridge = _RIDGE * (np.abs(matrices) + _RIDGE) * np.eye(vectors.shape[1])
    return np.asarray(np.linalg.solve(matrices + ridge, vectors[..., None])[..., 0], np.float64)


@kernel
def _add_moments(
    points: NDArray[np.int32], starts: NDArray[np.int64], origins: Floats, moments: Floats
) -> None:
    """`moments[outline, i, j]` is the sum of x^i y^j, up to the fourth degree."""
    for outline in range(len(origins)):
        sums = moments[outline]
        for n in range(starts[outline], starts[outline + 1]):
            x, y = points[n, 0] - origins[outline, 0], points[n, 1] - origins[outline, 1]
            of_x = 1.0
            for i in range(_ORDERS):
                term = of_x
                for j in range(_ORDERS - i):
                    sums[i, j] += term
                    term *= y
                of_x *= x

"""The plane in which rectangles of known size lie, and how well they fix it.

A plane is five numbers: the logarithm of the millimetres to a pixel at its origin, the stretch that a slant
gives (two), and how fast the distance from the camera changes across the frame (two).
"""

import math
from dataclasses import dataclass, field

import numpy as np

from edge.model.pictures import Float64s
from edge.vision.scale.least_squares import least_squares
from edge.vision.scale.markers import Outline
from edge.vision.scale.straighten import ComplexPoints

_UNIT_PX = 1000  # keeps the five numbers of like size
# Chi-squared passes this in one frame of 500 from a camera that does look straight down.
# A marker with a smaller diagonal still looks square at a tilt of five degrees, which puts areas a tenth off.
_STRAIGHT_DOWN = 17.0
# A smaller diagonal looks square at a tilt of five degrees, which puts areas a tenth off.
_SHOWS_TILT_PX = 64
_MOST_MISFIT = 0.015  # of a rectangle's diagonal
# Ground this many times as far off as the origin is seen too nearly edge on.
_FURTHEST = 4.0


@dataclass(frozen=True, eq=False)
class Plane:
    numbers: Float64s
    origin: complex = 0j
    deviations: Float64s = field(default_factory=lambda: np.zeros((1, 5)))
    """Independent changes to the numbers, each of one standard error."""

    @classmethod
    def straight_down(cls, mm_per_px: float) -> Plane:
        return cls(np.array([math.log(mm_per_px), 0, 0, 0, 0]))

    def in_mm(self, places: ComplexPoints) -> ComplexPoints:
        return _mapped(self.numbers, places - self.origin)

    def mm2_per_px(self, places: ComplexPoints) -> tuple[Float64s, Float64s]:
        """The area of a pixel at each place, and its standard error as a share."""
        offsets = places - self.origin
        log_scale, stretch_x, stretch_y, *_ = self.numbers
        nearness = _nearness(self.numbers, offsets)
        nearness = np.where(nearness > 1 / _FURTHEST, nearness, np.nan)
        areas = math.exp(2 * log_scale) * (1 - stretch_x**2 - stretch_y**2) / nearness**3
        errors = [
            2 * deviation[0] - 3 * (_nearness(deviation, offsets) - 1) / nearness
            for deviation in self.deviations
        ]
        return areas, np.sqrt(np.square(errors).sum(axis=0))


def fit_plane(outlines: list[Outline], width_mm: float, height_mm: float) -> Plane | None:
    """Fit a plane by least squares.

    Return None if no plane makes all the outlines rectangles of this size.
    """
    corners = np.array([outline.corners for outline in outlines])
    origin = complex(corners.mean())
    fit = _Fit(corners - origin, np.array([outline.error_px for outline in outlines]), width_mm, height_mm)
    numbers = Plane.straight_down(float(np.mean(fit.diagonal_mm / fit.diagonals_px))).numbers
    is_square = (fit.misfits(numbers) ** 2).sum() <= _STRAIGHT_DOWN + 8 * (len(outlines) - 1)
    if is_square and fit.diagonals_px.sum() >= _SHOWS_TILT_PX:
        return Plane(numbers, origin)
    with np.errstate(all="ignore"):
        try:
            numbers, normal = least_squares(fit.misfits, numbers)
            deviations = np.linalg.cholesky(np.linalg.inv(normal)).T
        except np.linalg.LinAlgError:
            return None
    misfits = fit.misfits(numbers).reshape(len(outlines), -1)
    fits = np.abs(misfits).max(axis=1) * fit.errors_px <= _MOST_MISFIT * fit.diagonals_px
    if not (fits.all() and math.hypot(*numbers[1:3]) < 1):
        return None
    # Several markers that disagree by more than their errors are each less sure than they seemed.
    return Plane(numbers, origin, deviations * max(1, math.sqrt((misfits**2).sum() / (5 * len(outlines)))))


class _Fit:
    def __init__(
        self, corners: ComplexPoints, errors_px: Float64s, width_mm: float, height_mm: float
    ) -> None:
        self._corners, self.errors_px = corners, errors_px
        self.diagonal_mm = math.hypot(width_mm, height_mm)
        self.diagonals_px = np.abs(corners[:, :2] - corners[:, 2:]).mean(axis=1)
        first, second, third, _ = corners[0]
        handedness = np.sign(((second - first).conj() * (third - second)).imag)
        self._shape = (
            np.array([-1, 1, 1, -1]) * width_mm + 1j * handedness * np.array([-1, -1, 1, 1]) * height_mm
        ) / 2

    def misfits(self, numbers: Float64s) -> Float64s:
        """How far each corner lies from that of a true rectangle laid over it, in standard errors."""
        mapped = _mapped(numbers, self._corners)
        mapped -= mapped.mean(axis=1, keepdims=True)
        laid = np.exp(1j * np.angle(mapped @ self._shape.conj()))[:, None] * self._shape
        in_errors = self.diagonals_px / self.diagonal_mm / self.errors_px
        return np.asarray((mapped - laid) * in_errors[:, None]).view(np.float64).ravel()


def _nearness(numbers: Float64s, offsets: ComplexPoints) -> Float64s:
    """Return the origin's distance from the camera, divided by each place's distance from it."""
    return np.asarray(1 + (numbers[3] * offsets.real + numbers[4] * offsets.imag) / _UNIT_PX)


def _mapped(numbers: Float64s, offsets: ComplexPoints) -> ComplexPoints:
    level = offsets / _nearness(numbers, offsets)
    return np.asarray(np.exp(numbers[0]) * (level + complex(numbers[1], numbers[2]) * level.conj()))

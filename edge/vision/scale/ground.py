"""The true size of what each pixel shows, by whichever scale the settings give."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.config.analysis import Analysis
from edge.config.layout import FramePoint, Scale
from edge.config.lens import Lens
from edge.model.pictures import Float64s, Picture, Size, size_of
from edge.vision.jit import kernel
from edge.vision.runs import Runs
from edge.vision.scale.markers import Outline, find_markers
from edge.vision.scale.plane import Plane, fit_plane
from edge.vision.scale.straighten import ComplexPoints, as_places, straightened, zoom_between

# Pixels share an area within square cells, this many along the frame's longer side.
_CELLS = 128
# An area is given if its standard error from the geometry is under this, so it is nearly always within 5%.
_MOST_ERROR = 0.02
_CORNER_ERROR = 0.0003  # of the frame's longer side: a corner picked with care

_TOO_WEAK = "the marker or corners are too small to fix the scale this far away; use a larger one, or several"
_OUT_OF_REACH = "it lies beyond what the lens's boards covered, or too near the horizon"


class NoScale(NamedTuple):
    """Why there is no area in cm². The reason is None if the settings ask for none."""

    reason: str | None


class Ground:
    def __init__(self, plane: Plane, lens: Lens | None, size: Size) -> None:
        self._plane, self._lens, self._size = plane, lens, size
        self._cell_px = math.ceil(max(size) / _CELLS)
        places, enlargements = _cells(lens, size, self._cell_px)
        mm2, errors = plane.mm2_per_px(places)
        self._mm2_and_errors = np.dstack([mm2, mm2 * errors]) * enlargements[..., None]
        self.mm_per_px = math.sqrt(plane.mm2_per_px(np.array([plane.origin]))[0][0])
        """The scale at the marker, or else at the middle of the frame."""
        self.is_even = lens is None and not plane.numbers[1:].any()
        """Whether every pixel shows the same square of ground."""

    def in_mm(self, places: ComplexPoints) -> ComplexPoints:
        return self._plane.in_mm(straightened(places, self._lens, self._size))

    def areas_cm2(self, runs: Runs, owners: NDArray[np.int32], count: int) -> list[float | NoScale]:
        """The area of each owner's runs, and then that of them all."""
        sums = np.zeros((count + 1, 2))
        _add_areas(runs, owners, self._cell_px, self._mm2_and_errors, sums)
        sums[-1] = sums.sum(axis=0)
        return [_in_cm2(mm2, error_mm2) for mm2, error_mm2 in sums.tolist()]


def _in_cm2(mm2: float, error_mm2: float) -> float | NoScale:
    if math.isnan(mm2):
        return NoScale(_OUT_OF_REACH)
    return mm2 / 100 if error_mm2 <= _MOST_ERROR * mm2 else NoScale(_TOO_WEAK)


def ground_of(bgr: Picture, settings: Analysis) -> Ground | NoScale:
    size, scale, lens = size_of(bgr), settings.scale, settings.lens
    if not settings.has_scale:
        return NoScale(None)
    if lens and not zoom_between(lens.model.size, size):
        return _other_frames("the lens", lens.model.size, size, "calibrate it again")
    if scale and scale.marker_mm:
        if not (markers := find_markers(bgr, settings)):
            return NoScale("the marker is hidden, blurred or too small")
        plane = fit_plane(markers, scale.marker_mm, scale.marker_mm)
        differ = "the markers in view differ in size or height; name one with marker_id"
        return Ground(plane, lens, size) if plane else NoScale(differ)
    return _fixed_ground(scale, settings.mm_per_px, settings.scale_size or size, lens, size)


@functools.lru_cache(maxsize=16)
def _fixed_ground(
    scale: Scale | None, mm_per_px: float | None, scale_size: Size, lens: Lens | None, size: Size
) -> Ground | NoScale:
    is_turned = (size[0] > size[1]) != (scale_size[0] > scale_size[1])  # which does not change the scale
    zoom = zoom_between(scale_size[::-1] if is_turned and not (scale and scale.corners) else scale_size, size)
    if not zoom:
        return _other_frames("the scale", scale_size, size, "measure it again, and set scale_size")
    plane = (
        _plane_by(scale, lens, size[::-1] if is_turned else size)
        if scale
        else Plane.straight_down((mm_per_px or 0) / zoom)
    )
    if plane is None:
        return NoScale(
            "the scale's points lie beyond what the lens's boards covered, or fit no such rectangle"
        )
    return Ground(plane, lens, size)


def _plane_by(scale: Scale, lens: Lens | None, size: Size) -> Plane | None:
    points: tuple[FramePoint, ...] = scale.points or scale.corners or ()
    places = straightened(as_places(np.multiply(points, size) - 0.5), lens, size)
    if np.isnan(places).any():
        return None
    if scale.distance_mm:
        return Plane.straight_down(scale.distance_mm / abs(places[1] - places[0]))
    return fit_plane([Outline(places, _CORNER_ERROR * max(size))], scale.width_mm or 0, scale.height_mm or 0)


def _other_frames(what: str, measured_at: Size, size: Size, advice: str) -> NoScale:
    return NoScale("{} is for {} x {} frames, not {} x {}; {}".format(what, *measured_at, *size, advice))


@functools.lru_cache(maxsize=16)
def _cells(lens: Lens | None, size: Size, cell_px: int) -> tuple[ComplexPoints, Float64s]:
    """The straightened middle of each cell, and how many times straightening enlarges it."""
    xs, ys = (np.arange(0, side, cell_px) + (cell_px - 1) / 2 for side in size)
    middles = xs + 1j * ys[:, None]
    places, right, below = (straightened(middles + step, lens, size) for step in (0, 1, 1j))
    return places, ((right - places).conj() * (below - places)).imag


@kernel
def _add_areas(runs: Runs, owners: NDArray[np.int32], cell_px: int, cells: Float64s, sums: Float64s) -> None:
    for run in range(len(runs)):
        row, start, stop = cells[runs[run, 0] // cell_px], runs[run, 1], runs[run, 2]
        for cell in range(start // cell_px, (stop - 1) // cell_px + 1):
            pixels = min(stop, (cell + 1) * cell_px) - max(start, cell * cell_px)
            sums[owners[run], 0] += pixels * row[cell, 0]
            sums[owners[run], 1] += pixels * row[cell, 1]

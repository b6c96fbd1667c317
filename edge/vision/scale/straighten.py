"""Where a pixel would lie through a perfect lens."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edge.config.lens import Lens
from edge.model.pictures import Size, is_same_shape

type ComplexPoints = NDArray[np.complex128]
"""Points as x + iy. In a frame they are in pixels, with 0 at the middle of the top left one."""

_ANGLES = np.linspace(0, math.radians(80), 4000)


def as_places(points: ArrayLike) -> ComplexPoints:
    """Convert pairs of x and y to complex points."""
    return np.asarray(np.asarray(points, np.float64) @ (1, 1j))


def zoom_between(measured_at: Size, size: Size) -> float | None:
    """How much larger a frame is; None if its proportions differ, as it then shows another field of view."""
    across, down = (now / then for now, then in zip(size, measured_at, strict=True))
    return math.sqrt(across * down) if is_same_shape(measured_at, size) else None


def straightened(places: ComplexPoints, lens: Lens | None, size: Size) -> ComplexPoints:
    """Return the points without the lens's distortion, or NaN where the lens was not measured.

    The frame's middle keeps its place and scale.
    """
    if lens is None:
        return places
    model, zoom = lens.model, size[0] / lens.model.size[0]
    centre = (complex(*model.centre_px) + 0.5 + 0.5j) * zoom - (0.5 + 0.5j)
    radii_px = model.focal_length_px * _ANGLES * np.polyval([*model.distortion[::-1], 1], _ANGLES**2)
    known = np.logical_and.accumulate((np.gradient(radii_px) > 0) & (radii_px <= model.reach_px))
    known[0] = True
    offsets = places - centre
    distances = np.abs(offsets).clip(1e-9)
    angles = np.interp(distances / zoom, radii_px[known], _ANGLES[known], right=np.nan)
    return np.asarray(centre + offsets * (zoom * model.focal_length_px * np.tan(angles) / distances))

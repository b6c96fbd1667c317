"""Pictures as arrays, and their sizes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

type Picture = NDArray[np.uint8]
"""Height x width x 3 in OpenCV's blue, green, red order, or height x width for one channel."""

type Mask = NDArray[np.bool_]
"""Height x width; true where there is leaf."""

type Labels = NDArray[np.uint16]
"""Height x width; each pixel's pot, from 1, and 0 on background."""

type Float64s = NDArray[np.float64]
"""An array of any shape, in double precision."""

type Size = tuple[int, int]
"""Width and height in pixels."""


def size_of(picture: Picture) -> Size:
    return picture.shape[1], picture.shape[0]


def is_same_shape(first: Size, second: Size) -> bool:
    """Whether two sizes have the same proportions.

    Up to 1% of difference is allowed, since cameras round sizes to even numbers.
    """
    return abs(second[0] * first[1] / (second[1] * first[0]) - 1) <= 0.01

"""The ColorChecker's layout and colours, and where one lies in a frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model.pictures import Picture, Size, size_of

type Numbers = NDArray[np.float64]

COLUMNS, ROWS = 6, 4

# X-Rite's published sRGB values, which PlantCV also corrects to.
_REFERENCE_RGB = [
    [(115, 82, 68), (194, 150, 130), (98, 122, 157), (87, 108, 67), (133, 128, 177), (103, 189, 170)],
    [(214, 126, 44), (80, 91, 166), (193, 90, 99), (94, 60, 108), (157, 188, 64), (224, 163, 46)],
    [(56, 61, 150), (70, 148, 73), (175, 54, 60), (231, 199, 31), (187, 86, 149), (8, 133, 161)],
    [(243, 243, 242), (200, 200, 200), (160, 160, 160), (122, 122, 121), (85, 85, 85), (52, 52, 52)],
]
REFERENCE_BGR: Numbers = np.array(_REFERENCE_RGB, np.float64).reshape(-1, 3)[:, ::-1]
"""Row by row, from dark skin to black."""

FOLIAGE, YELLOW_GREEN, GREEN, CYAN, BLACK = 3, 10, 13, 17, 23

CENTRES: Numbers = np.array([(column, row) for row in range(ROWS) for column in range(COLUMNS)], np.float64)
"""Of the patches. Places on the card are in pitches: the distance from one patch to the next."""

# The Classic's black border ends about this far beyond the middle of its outer patches.
_BORDER = 0.8
CORNERS: Numbers = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (CENTRES[-1] + 2 * _BORDER) - _BORDER


@dataclass(frozen=True, eq=False)
class Placement:
    """`to_frame` is the homography from places on the card to the pixels of a frame of this size."""

    to_frame: Numbers
    size: Size

    def outline(self) -> Numbers:
        """The four corners of the card's border, in pixels."""
        return projected(CORNERS, self.to_frame)

    def corners_at(self, size: Size) -> NDArray[np.int32]:
        """The outline in whole pixels of a copy of the frame at this size."""
        return np.asarray(np.rint((self.outline() + 0.5) * size / self.size - 0.5), np.int32)

    def fill(self, picture: Picture, level: int) -> None:
        """Paint the card's place in a picture of the frame, which may be smaller than the frame."""
        cv2.fillConvexPoly(picture, self.corners_at(size_of(picture)), [level])


def projected(points: Numbers, homography: Numbers) -> Numbers:
    return np.reshape(cv2.perspectiveTransform(points.reshape(1, -1, 2), homography), points.shape)

"""The default channel, corrected by a camera's colour table."""

import cv2
import numpy as np

from edge.config.colours import BINS, ColourTable
from edge.model.pictures import Picture
from edge.vision.jit import kernel
from edge.vision.network.colour_rule import EVEN_ODDS_LEVEL

TAUGHT_SURE_LEVEL = 192

BIN_LEVELS = 256 // BINS
LEVELS_PER_STEP, NO_OPINION = 3, 128  # of a stored offset


def taught_levels(bgr: Picture, levels: Picture, table: ColourTable) -> Picture:
    taught = np.empty_like(levels)
    offsets = np.frombuffer(table.offsets, np.uint8)
    _correct(bgr.ravel(), levels.ravel(), offsets, np.float32(table.trust), taught.ravel())
    return np.asarray(cv2.blur(taught, (3, 3)), np.uint8)  # a table has steps, which noise would cross


@kernel
def _correct(bgr: Picture, levels: Picture, offsets: Picture, trust: np.float32, taught: Picture) -> None:
    for i in range(len(levels)):
        b, g, r = bgr[3 * i] // BIN_LEVELS, bgr[3 * i + 1] // BIN_LEVELS, bgr[3 * i + 2] // BIN_LEVELS
        offset = LEVELS_PER_STEP * (np.int64(offsets[np.uint64((b * BINS + g) * BINS + r)]) - NO_OPINION)
        level = int(EVEN_ODDS_LEVEL + trust * (np.float32(levels[i]) - EVEN_ODDS_LEVEL) + offset)
        taught[i] = min(max(level, 0), 255)

"""What the network's two outputs mean, for the runtime and for fitting alike.

`rules` holds a colour rule for every 2 x 2 pixels of the thumbnail, four to a cell. A rule is four numbers.
With a pixel's terms, which are its brightness, two colour differences and 1, its log odds of being leaf are

    sum(rule * terms) / (brightness + SHADOW_FLOOR)

Rules change smoothly across the frame while pixels do not, so edges come out as sharp as the frame's own.
"""

from enum import IntEnum

import numpy as np

from edge.vision.network.thumbnail import Float32s, Tone

CELL_PX = 4
RULE_TERMS = 4
SHADOW_FLOOR = 0.25  # of white; dividing by less would make the noise in shadows decisive

# The differences are small and matter most, so they are scaled up.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3, 0], [0, 5, -5, 0], [-3, 3, 0, 0], [0, 0, 0, 1]], np.float32)


class Note(IntEnum):
    """The features of `notes`, for each cell of 4 x 4 pixels. They are log odds."""

    MISSED = 0  # the share of the cell that is leaf, and that the rules leave out
    EXTRA = 1  # the share that is not leaf, and that the rules take in
    COLOURLESS = 2  # the light shows no surface's own colour, as in a camera's infrared night mode


def terms_matrix(tone: Tone) -> Float32s:
    """Takes a pixel's (blue, green, red, 1) to its terms."""
    return np.asarray((_OPPONENTS[..., None] * tone.balance()).sum(axis=1), np.float32)

"""Colour rules applied to every pixel of a frame.

A rule is four numbers. With blue, green and red as shares of white, a pixel's log odds of being leaf are

    (rule[0] * blue + rule[1] * green + rule[2] * red + rule[3]) / (brightness + SHADOW_FLOOR)

Rules change smoothly across the frame while pixels do not, so edges come out as sharp as the frame's own.
"""

import cv2
import numpy as np

from edge.model import Picture
from edge.vision.jit import kernel
from edge.vision.layers import Singles

SHADOW_FLOOR = 0.25  # of white; dividing by less would make the noise in shadows decisive
EVEN_ODDS_LEVEL = 127.5
# The slope of 255 x the logistic curve at even odds, so that a level reads as a chance of leaf.
LEVELS_PER_LOG_ODDS = 64.0

# Vivid green is leaf whatever the rules say, since they can doubt the middle of a large plain leaf or card.
# A film of algae lets the ground through and stays under this ratio; the margin keeps out tinted shadows.
VIVID_RATIO = 1.5
VIVID_MARGIN_LEVELS = 20.0
VIVID_SLOPE = 16.0  # sure eight levels past the margin


def leaf_levels(bgr: Picture, rules: Singles, white: Singles) -> Picture:
    """The leaf channel, from a (row, column, term) grid of rules that is stretched over the frame."""
    height, width = bgr.shape[:2]
    rows, columns, terms = rules.shape
    per_level = np.array([*(1 / white), 1], np.float32)
    scaled = np.multiply(rules.transpose(0, 2, 1), LEVELS_PER_LOG_ODDS * per_level[:, None], order="C")
    wide = cv2.resize(scaled.reshape(-1, columns), (width, rows * terms), interpolation=cv2.INTER_LINEAR)
    levels = np.empty((height, width), np.uint8)
    _apply(bgr.reshape(height, -1), np.reshape(wide, (rows, terms, width)), per_level / np.float32(3), levels)
    return levels


@kernel
def _apply(bgr: Picture, rules: Singles, brightness: Singles, levels: Picture) -> None:
    height, width = levels.shape
    of_blue, of_green, of_red = brightness[0], brightness[1], brightness[2]
    for y in range(height):
        place = max((y + 0.5) * len(rules) / height - 0.5, 0.0)
        above, below = rules[int(place)], rules[min(int(place) + 1, len(rules) - 1)]
        share, pixels, row = np.float32(place - int(place)), bgr[y], levels[y]
        for x in range(width):
            b, g, r = np.float32(pixels[3 * x]), np.float32(pixels[3 * x + 1]), np.float32(pixels[3 * x + 2])
            upper = above[0, x] * b + above[1, x] * g + above[2, x] * r + above[3, x]
            lower = below[0, x] * b + below[1, x] * g + below[2, x] * r + below[3, x]
            light = of_blue * b + of_green * g + of_red * r + np.float32(SHADOW_FLOOR)
            level = (upper + share * (lower - upper)) / light + np.float32(EVEN_ODDS_LEVEL + 0.5)
            lead = g - np.float32(VIVID_RATIO) * max(r, b) - np.float32(VIVID_MARGIN_LEVELS)
            level = max(level, np.float32(EVEN_ODDS_LEVEL) + np.float32(VIVID_SLOPE) * lead)
            row[x] = np.uint8(min(max(level, np.float32(0)), np.float32(255)))

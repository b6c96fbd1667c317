"""Colour rules applied to every pixel of a frame.

A rule is four numbers. With blue, green and red as shares of white, a pixel's log odds of being leaf are

    (rule[0] * blue + rule[1] * green + rule[2] * red + rule[3]) / (brightness + SHADOW_FLOOR)

Rules change smoothly across the frame while pixels do not, so edges come out as sharp as the frame's own.
"""

import math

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

_THREE = np.float32(3)


def leaf_levels(bgr: Picture, rules: Singles, white: Singles) -> Picture:
    """The leaf channel, from a (row, column, term) grid of rules that is stretched over the frame."""
    height, width = bgr.shape[:2]
    levels = np.empty((height, width), np.uint8)
    per_level = np.array([*(1 / white), 1], np.float32)
    stretched = np.empty((2, len(per_level), width), np.float32)
    _apply(bgr.reshape(height, -1), rules, per_level, stretched, levels)
    return levels


@kernel
def _stretch(cells: Singles, per_level: Singles, row: Singles) -> None:
    """Interpolate a row of rules to (term, x), and scale them to turn a pixel's levels into the channel's."""
    count, width = len(cells), row.shape[1]
    cells_per_px, start = count / width, 0
    # A rule holds at the middle of its cell. Each stretch of pixels lies from one middle to the next.
    for cell in range(-1, count):
        left, right = max(cell, 0), min(cell + 1, count - 1)
        stop = min(math.ceil((cell + 1.5) / cells_per_px - 0.5), width)
        past_left = (start + 0.5) * cells_per_px - (cell + 0.5)
        for term in range(len(row)):
            gain = LEVELS_PER_LOG_ODDS * per_level[term]
            rise = gain * (cells[right, term] - cells[left, term])
            first = np.float32(gain * cells[left, term] + rise * past_left)
            slope = np.float32(rise * cells_per_px)
            for step in range(stop - start):
                row[term, np.uint64(start + step)] = first + slope * np.float32(np.int32(step))
        start = stop


@kernel
def _apply(bgr: Picture, rules: Singles, per_level: Singles, stretched: Singles, levels: Picture) -> None:
    """`stretched` holds the two rows of rules that a row of pixels lies between: one even, and one odd."""
    height, width = levels.shape
    of_blue, of_green, of_red = per_level[0] / _THREE, per_level[1] / _THREE, per_level[2] / _THREE
    reached = 0
    for y in range(height):
        place = max((y + 0.5) * len(rules) / height - 0.5, 0.0)
        first, second = int(place), min(int(place) + 1, len(rules) - 1)
        for index in range(max(first, reached), second + 1):
            _stretch(rules[index], per_level, stretched[index & 1])
        reached = second + 1
        above, below = stretched[first & 1], stretched[second & 1]
        share, pixels, row = np.float32(place - first), bgr[y], levels[y]
        for x in range(width):
            b, g, r = np.float32(pixels[3 * x]), np.float32(pixels[3 * x + 1]), np.float32(pixels[3 * x + 2])
            upper = above[0, x] * b + above[1, x] * g + above[2, x] * r + above[3, x]
            lower = below[0, x] * b + below[1, x] * g + below[2, x] * r + below[3, x]
            light = of_blue * b + of_green * g + of_red * r + np.float32(SHADOW_FLOOR)
            level = (upper + share * (lower - upper)) / light + np.float32(EVEN_ODDS_LEVEL + 0.5)
            lead = g - np.float32(VIVID_RATIO) * max(r, b) - np.float32(VIVID_MARGIN_LEVELS)
            level = max(level, np.float32(EVEN_ODDS_LEVEL) + np.float32(VIVID_SLOPE) * lead)
            row[x] = np.uint8(min(max(level, np.float32(0)), np.float32(255)))

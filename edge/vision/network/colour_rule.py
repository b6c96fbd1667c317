"""A grid of colour rules, applied to every pixel of a frame. `outputs` says what a rule is."""

import math

import cv2
import numpy as np

from edge.model.pictures import Picture
from edge.vision.jit import kernel
from edge.vision.network.outputs import RULE_TERMS, SHADOW_FLOOR, terms_matrix
from edge.vision.network.thumbnail import Float32s, Tone

EVEN_ODDS_LEVEL = 127.5
# The slope of 255 x the logistic curve at even odds, so that a level reads as a chance of leaf.
LEVELS_PER_LOG_ODDS = 64.0


def leaf_levels(bgr: Picture, rules: Float32s, tone: Tone) -> Picture:
    """The leaf channel, from a (row, column, term) grid of rules that is stretched over the frame."""
    height, width = bgr.shape[:2]
    terms = terms_matrix(tone)
    on_levels = np.asarray(cv2.transform(rules, LEVELS_PER_LOG_ODDS * terms.T), np.float32)
    levels = np.empty((height, width), np.uint8)
    stretched = np.empty((2, RULE_TERMS, width), np.float32)
    _apply(bgr.reshape(height, -1), on_levels, terms[0], stretched, np.empty((3, width), np.uint8), levels)
    return levels


@kernel
def _stretch(cells: Float32s, row: Float32s) -> None:
    """Interpolate a row of rules to (term, x)."""
    count, width = len(cells), row.shape[1]
    cells_per_px, start = count / width, 0
    # A rule holds at the middle of its cell. Each stretch of pixels lies from one middle to the next.
    for cell in range(-1, count):
        left, right = max(cell, 0), min(cell + 1, count - 1)
        stop = min(math.ceil((cell + 1.5) / cells_per_px - 0.5), width)
        past_left = (start + 0.5) * cells_per_px - (cell + 0.5)
        for term in range(len(row)):
            rise = cells[right, term] - cells[left, term]
            first = np.float32(cells[left, term] + rise * past_left)
            slope = np.float32(rise * cells_per_px)
            for step in range(stop - start):
                row[term, np.uint64(start + step)] = first + slope * np.float32(np.int32(step))
        start = stop


@kernel
def _apply(
    bgr: Picture, rules: Float32s, brightness: Float32s, stretched: Float32s, planes: Picture, levels: Picture
) -> None:
    """`stretched` holds the two rows of rules that a row of pixels lies between: one even, and one odd.

    `planes` holds that row's three colours. Parting them in a loop of their own is quicker.
    """
    height, width = levels.shape
    of_blue, of_green, of_red, at_black = brightness[0], brightness[1], brightness[2], brightness[3]
    reached = 0
    for y in range(height):
        place = max((y + 0.5) * len(rules) / height - 0.5, 0.0)
        first, second = int(place), min(int(place) + 1, len(rules) - 1)
        for index in range(max(first, reached), second + 1):
            _stretch(rules[index], stretched[index & 1])
        reached = second + 1
        above, below = stretched[first & 1], stretched[second & 1]
        share, pixels, row = np.float32(place - first), bgr[y], levels[y]
        for x in range(width):
            planes[0, x], planes[1, x], planes[2, x] = pixels[3 * x], pixels[3 * x + 1], pixels[3 * x + 2]
        for x in range(width):
            b, g, r = np.float32(planes[0, x]), np.float32(planes[1, x]), np.float32(planes[2, x])
            upper = above[0, x] * b + above[1, x] * g + above[2, x] * r + above[3, x]
            lower = below[0, x] * b + below[1, x] * g + below[2, x] * r + below[3, x]
            light = max(of_blue * b + of_green * g + of_red * r + at_black, np.float32(0))
            lead = (upper + share * (lower - upper)) / (light + np.float32(SHADOW_FLOOR))
            row[x] = min(max(np.int32(lead + np.float32(EVEN_ODDS_LEVEL + 0.5)), np.int32(0)), np.int32(255))

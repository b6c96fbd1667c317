"""How far to trust a mask."""

from edge.vision.cluster.levels import LEVELS, Floats
from edge.vision.jit import kernel

# Of the frame. Doubt about less than this does not count much against an empty tray.
_TRIFLING_SHARE = 0.002
# A channel is also wrong where it has no doubt. This power fits confidence to Dice on peanut and wheat.
_OPTIMISM = 2.5


@kernel
def confidence_of(histogram: Floats, centres: Floats, threshold: float) -> float:
    """From 0 to 1: the Dice to expect if the chance of leaf rises from the lowest centre to the highest."""
    below, above = max(threshold - centres[0], 1.0), max(centres[-1] - threshold, 1.0)
    pixels = found = expected = both = 0.0
    for level in range(LEVELS):
        is_found = level > threshold
        chance = min(max(0.5 + 0.5 * (level - threshold) / (above if is_found else below), 0.0), 1.0)
        pixels += histogram[level]
        found += histogram[level] * is_found
        expected += histogram[level] * chance
        both += histogram[level] * chance * is_found
    trifle = _TRIFLING_SHARE * pixels
    return float(min((2 * both + trifle) / (found + expected + trifle), 1.0) ** _OPTIMISM)

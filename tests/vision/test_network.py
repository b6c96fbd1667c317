"""The compiled layers and colour rules against plain numpy."""

import cv2
import numpy as np
import pytest

from edge.vision.colour_rule import (
    EVEN_ODDS_LEVEL,
    LEVELS_PER_LOG_ODDS,
    SHADOW_FLOOR,
    VIVID_MARGIN_LEVELS,
    VIVID_RATIO,
    VIVID_SLOPE,
    leaf_levels,
)
from edge.vision.layers import add_doubled, blank_map, convolve


def random_map(rng, rows, columns, features):
    cells = blank_map(rows, columns, features)
    cells[1:-1, 1:-1] = rng.normal(size=(rows, columns, features))
    return cells


@pytest.mark.parametrize("columns", [2, 6, 14])
@pytest.mark.parametrize(("side", "stride"), [(3, 1), (3, 2), (1, 1)])
def test_convolution(columns, side, stride):
    rng = np.random.default_rng(0)
    source = random_map(rng, 4, columns, 5)
    weights, bias = rng.standard_normal((side, side, 5, 32), np.float32), rng.standard_normal(32, np.float32)

    reach = source if side == 3 else source[1:-1, 1:-1]
    windows = np.lib.stride_tricks.sliding_window_view(reach, (side, side), (0, 1))[::stride, ::stride]
    expected = np.maximum(np.einsum("yxiab,abio->yxo", windows, weights) + bias, 0)
    bordered = np.pad(expected, ((1, 1), (1, 1), (0, 0)))
    assert convolve(source, weights, bias, stride) == pytest.approx(bordered, abs=1e-4)


def test_doubling():
    rng = np.random.default_rng(0)
    fine, coarse = random_map(rng, 4, 6, 3), random_map(rng, 2, 3, 3)
    expected = fine.copy()
    expected[1:-1, 1:-1] += coarse[1:-1, 1:-1].repeat(2, 0).repeat(2, 1)
    assert np.array_equal(add_doubled(fine, coarse), expected)


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (50, 77)])
def test_colour_rules(shape):
    rng = np.random.default_rng(0)
    bgr, rules = (
        rng.integers(256, size=(*shape, 3), dtype=np.uint8),
        rng.standard_normal((4, 8, 4), np.float32),
    )
    white = np.array([180, 220, 250], np.float32)

    stretched, shares = cv2.resize(rules, shape[::-1]), bgr / white
    odds = ((stretched[..., :3] * shares).sum(2) + stretched[..., 3]) / (shares.mean(2) + SHADOW_FLOOR)
    lead = bgr[..., 1] - VIVID_RATIO * bgr[..., ::2].max(2) - VIVID_MARGIN_LEVELS
    expected = np.clip(EVEN_ODDS_LEVEL + np.maximum(LEVELS_PER_LOG_ODDS * odds, VIVID_SLOPE * lead), 0, 255)
    assert leaf_levels(bgr, rules, white) == pytest.approx(expected, abs=0.51)

"""The compiled layers and colour rules against plain numpy."""

import os
import subprocess
import sys

import cv2
import llvmlite.binding
import numpy as np
import pytest

from edge.model import NO_KERNEL_CACHE
from edge.vision.colour_rule import (
    EVEN_ODDS_LEVEL,
    LEVELS_PER_LOG_ODDS,
    SHADOW_FLOOR,
    VIVID_MARGIN_LEVELS,
    VIVID_RATIO,
    VIVID_SLOPE,
    leaf_levels,
)
from edge.vision.layers import add, convolve, filters_of, read_out
from edge.vision.thumbnail import FEATURE_STEPS, FEATURE_ZEROS, features_of


def random_map(rng, rows, columns, features):
    return np.pad(rng.integers(128, size=(rows, columns, features), dtype=np.int8), ((1, 1), (1, 1), (0, 0)))


def sums_of(source, weights, stride):
    reach = source if len(weights) == 3 else source[1:-1, 1:-1]
    windows = np.lib.stride_tricks.sliding_window_view(reach.astype(int), weights.shape[:2], (0, 1))
    return np.einsum("yxiab,abio->yxo", windows[::stride, ::stride], weights.astype(int))


@pytest.mark.parametrize("columns", [2, 10, 26])
@pytest.mark.parametrize(("side", "stride"), [(3, 1), (3, 2), (1, 1)])
def test_convolution(columns, side, stride):
    rng = np.random.default_rng(0)
    source, weights = random_map(rng, 4, columns, 8), rng.integers(-127, 128, (side, side, 8, 32), np.int8)
    gain, bias = rng.random(32, np.float32) / 100, 30 * rng.standard_normal(32, np.float32)

    expected = np.clip(sums_of(source, weights, stride) * gain + bias, 0, 127)
    bordered = np.pad(expected, ((1, 1), (1, 1), (0, 0)))
    assert convolve(source, filters_of(weights, gain, bias), stride) == pytest.approx(bordered, abs=0.501)


def test_sums_are_exact_up_to_the_largest_factors():
    rng = np.random.default_rng(0)
    source, weights = random_map(rng, 4, 13, 64), rng.integers(-127, 128, (3, 3, 64, 16), np.int8)
    source[:4, :4], weights[..., 0], weights[..., 1] = 127, 127, -127
    filters = filters_of(weights, np.ones(16, np.float32), np.zeros(16, np.float32))
    assert np.array_equal(read_out(source, filters), sums_of(source, weights, 1))


@pytest.mark.parametrize("feature", ["avx2", "ssse3", "sse2"])
def test_older_processors_get_the_same_sums(feature):
    if not llvmlite.binding.get_host_cpu_features().get(feature):
        pytest.skip(f"this processor has no {feature}")
    older = os.environ | {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": f"+{feature}",
        NO_KERNEL_CACHE: "1",
    }
    tests = [sys.executable, "-m", "pytest", __file__, "-k", "convolution or exact"]
    done = subprocess.run(tests, env=older, capture_output=True, text=True, check=False)
    assert "10 passed" in done.stdout, done.stdout + done.stderr


def test_maps_are_added_up_to_the_top_of_the_range():
    rng = np.random.default_rng(0)
    fine, coarse = random_map(rng, 4, 6, 16), random_map(rng, 2, 3, 16)
    expected = fine.astype(int)
    expected[1:-1, 1:-1] += coarse[1:-1, 1:-1].repeat(2, 0).repeat(2, 1)
    assert np.array_equal(add(fine.copy(), coarse), expected.clip(max=127))
    assert np.array_equal(add(fine.copy(), fine), (2 * fine.astype(int)).clip(max=127))


@pytest.mark.parametrize("white", [(8, 8, 8), (40, 200, 330)])
def test_features_are_logarithms_in_steps(white):
    thumbnail = np.random.default_rng(0).integers(256, size=(16, 48, 3), dtype=np.uint8)
    blue, green, red = np.log(thumbnail / white + 0.04 + 6 / np.mean(white)).transpose(2, 0, 1)
    logs = np.pad(np.dstack([(blue + green + red) / 3, green - red, green - blue]), ((1, 1), (1, 1), (0, 0)))
    features = features_of(thumbnail, np.float32(white))
    assert features[..., :3] == pytest.approx((logs * FEATURE_STEPS + FEATURE_ZEROS).clip(0, 127), abs=0.6)


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (2, 8), (16, 32), (50, 77), (3, 3000)])
def test_colour_rules(shape):
    rng = np.random.default_rng(0)
    bgr = rng.integers(256, size=(*shape, 3), dtype=np.uint8)
    rules = rng.standard_normal((4, 8, 4), np.float32)
    white = np.array([180, 220, 250], np.float32)

    stretched, shares = cv2.resize(rules, shape[::-1]), bgr / white
    odds = ((stretched[..., :3] * shares).sum(2) + stretched[..., 3]) / (shares.mean(2) + SHADOW_FLOOR)
    lead = bgr[..., 1] - VIVID_RATIO * bgr[..., ::2].max(2) - VIVID_MARGIN_LEVELS
    expected = np.clip(EVEN_ODDS_LEVEL + np.maximum(LEVELS_PER_LOG_ODDS * odds, VIVID_SLOPE * lead), 0, 255)
    assert leaf_levels(bgr, rules, white) == pytest.approx(expected, abs=0.51)

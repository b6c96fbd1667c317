"""The compiled layers and colour rules against plain numpy, and the whole runtime against PyTorch."""

import os
import subprocess
import sys

import cv2
import llvmlite.binding
import numpy as np
import pytest

from edge.config.network import Layer, MapShape, shipped
from edge.model.constants import NO_KERNEL_CACHE
from edge.vision.network.colour_rule import EVEN_ODDS_LEVEL, LEVELS_PER_LOG_ODDS, leaf_levels
from edge.vision.network.layers import step_of
from edge.vision.network.outputs import SHADOW_FLOOR
from edge.vision.network.runtime import predict, run
from edge.vision.network.thumbnail import Tone, inputs_of, shrink, tone_of
from tests.support import need_teach
from tests.support.commands import scene

ZEROS = {"positive": 0, "signed": 64, "real": 0}


def random_map(rng, rows, columns, features):
    return rng.integers(128, size=(rows, columns, features), dtype=np.uint8)


def convolution(kind, weights, gain, bias, stride, takes, gives):
    layer = Layer(
        "it", kind, ("a",), gives, weights.shape[1], stride, *(x.tobytes() for x in (weights, gain, bias))
    )
    return step_of(layer, [MapShape(len(weights) if kind == "depthwise" else weights.shape[3], 1, takes)])


def sums_of(values, weights, stride):
    edge = weights.shape[1] // 2
    padded = np.pad(values, ((edge, edge), (edge, edge), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape[1:3], (0, 1))[::stride, ::stride]
    return np.einsum(
        "yxoab,oabi->yxo" if weights.shape[3] == 1 else "yxiab,oabi->yxo", windows, weights.astype(int)
    )


@pytest.mark.parametrize(("columns", "values"), [(2, "signed"), (26, "positive")])
@pytest.mark.parametrize(
    ("kind", "side", "stride"),
    [
        ("convolve", 3, 1),
        ("convolve", 3, 2),
        ("convolve", 1, 1),
        ("convolve", 1, 2),
        ("depthwise", 3, 1),
        ("depthwise", 5, 2),
    ],
)
def test_convolution(columns, values, kind, side, stride):
    rng, zero = np.random.default_rng(0), ZEROS[values]
    source = random_map(rng, 4, columns, 32)
    weights = rng.integers(-127, 128, (32, side, side, 1 if kind == "depthwise" else 32), np.int8)
    gain, bias = rng.random(32, np.float32) / 200, 30 * rng.standard_normal(32, np.float32)
    expected = np.clip(sums_of(source.astype(int) - zero, weights, stride) * gain + bias + zero, 0, 127)
    assert convolution(kind, weights, gain, bias, stride, values, values)(source) == pytest.approx(
        expected, abs=0.501
    )


def test_sums_are_exact_up_to_the_largest_factors():
    rng = np.random.default_rng(0)
    source, weights = random_map(rng, 4, 13, 64), rng.integers(-127, 128, (16, 3, 3, 64), np.int8)
    source[:4, :4], weights[0], weights[1] = 127, 127, -127
    step = convolution(
        "convolve", weights, np.ones(16, np.float32), np.zeros(16, np.float32), 1, "positive", "real"
    )
    assert np.array_equal(step(source), sums_of(source.astype(int), weights, 1))


@pytest.mark.parametrize("feature", ["avx2", "ssse3", "sse2"])
def test_older_processors_get_the_same_sums(feature):
    if not llvmlite.binding.get_host_cpu_features().get(feature):
        pytest.skip(f"this processor has no {feature}")
    older = os.environ | {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": f"+{feature}",
        NO_KERNEL_CACHE: "1",
    }
    tests = [sys.executable, "-m", "pytest", __file__, "-k", "test_convolution or exact"]
    done = subprocess.run(tests, env=older, capture_output=True, text=True, check=False)
    assert "13 passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("shape", [(4, 6), (2, 3), (1, 1)])
def test_a_second_map_is_stretched_and_added(shape):
    rng = np.random.default_rng(0)
    first, second, gains = (
        random_map(rng, 4, 6, 16),
        random_map(rng, *shape, 16),
        rng.random((2, 16), np.float32),
    )
    layer = Layer("it", "add", ("a", "b"), "positive", gain=gains.tobytes())
    step = step_of(layer, [MapShape(16, 1, "positive"), MapShape(16, 2, "signed")])
    stretched = second.repeat(4 // shape[0], 0).repeat(6 // shape[1], 1) - 64.0
    assert step(first, second) == pytest.approx(
        (first * gains[0] + stretched * gains[1]).clip(0, 127), abs=0.501
    )
    with pytest.raises(ValueError, match="cannot take"):
        step(first, random_map(rng, 3, 6, 16))


@pytest.mark.parametrize("wrong", [np.s_[..., :3], np.s_[:31], np.s_[:, :48], np.s_[:, ::2]], ids=str)
def test_maps_of_the_wrong_shape_are_refused_and_not_read_past(wrong):
    thumbnail = shrink(scene().bgr)
    inputs = inputs_of(thumbnail, tone_of(thumbnail))
    with pytest.raises(ValueError, match="cannot take"):
        run(shipped("default"), inputs | {"colours": inputs["colours"][wrong]})


@pytest.mark.parametrize(
    ("gains", "veil"), [((0.5, 0.5, 0.5), 0), ((0.6, 1, 0.62), 0), ((0.5, 0.5, 0.5), 110)]
)
def test_exposure_cast_and_haze_are_mostly_taken_out_of_the_picture(gains, veil):
    clear = shrink(scene().bgr)
    spoilt = (clear * gains + veil).round().astype(np.uint8)
    first, second = (inputs_of(each, tone_of(each))["picture"].astype(int) for each in (clear, spoilt))
    assert np.abs(first - second).mean() < (20 if veil else 1)


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (2, 8), (16, 32), (50, 77), (3, 3000), (700, 900)])
@pytest.mark.parametrize("bias", [0, 40, -40])
def test_colour_rules(shape, bias):
    rng = np.random.default_rng(0)
    bgr = rng.integers(256, size=(*shape, 3), dtype=np.uint8)
    rules = rng.standard_normal((4, 8, 4), np.float32)
    rules[:, :5, 3] += bias
    tone = Tone(np.float32([20, 25, 30]), np.float32([180, 220, 250]), 1.0)

    blue, green, red = ((bgr - tone.black) / tone.white).transpose(2, 0, 1)
    terms = np.dstack([(blue + green + red) / 3, 5 * (green - red), 3 * (green - blue), np.ones(shape)])
    odds = (cv2.resize(rules, shape[::-1]) * terms).sum(2) / (terms[..., 0].clip(0) + SHADOW_FLOOR)
    expected = np.clip(EVEN_ODDS_LEVEL + LEVELS_PER_LOG_ODDS * odds, 0, 255)
    assert np.abs(leaf_levels(bgr, rules, tone) - expected).max() < 0.55


def test_every_layer_gives_what_pytorch_gives():
    need_teach()
    from edge.vision.network.tensors import as_tensor
    from edge.vision.teaching.trainable import limited, torch_step_of

    network, thumbnail = shipped("default"), shrink(scene().bgr)
    maps = inputs_of(thumbnail, tone_of(thumbnail))

    def tensor(name):
        if (values := network.shapes[name].values) == "real":
            return pytest.importorskip("torch").tensor(maps[name]).permute(2, 0, 1)[None]
        return as_tensor([maps[name]], values).float()

    for layer in network.layers:
        step = step_of(layer, [network.shapes[name] for name in layer.sources])
        maps[layer.name] = step(*(maps[name] for name in layer.sources))
        expected = limited(torch_step_of(layer)(*map(tensor, layer.sources)), layer.values).detach()
        errors = (tensor(layer.name) - expected).abs()
        assert errors.max() <= (1e-2 if layer.values == "real" else 1), layer.name
        assert errors.mean() < 0.02, layer.name


def test_what_is_fitted_is_the_channel_and_storing_loses_nothing():
    need_teach()
    from edge.vision.teaching.loss import TrainingView, batch_of, log_odds
    from edge.vision.teaching.trainable import Trainable

    bgr, model = scene(width=832, height=640).bgr, Trainable(shipped("default"))
    batch = batch_of(
        [TrainingView(shrink(bgr), bgr, np.zeros(bgr.shape[:2], np.float32))],
        shipped("default"),
        np.random.default_rng(0),
    )
    odds = log_odds(model({name: each.float() for name, each in batch.inputs.items()})["rules"], batch)
    tone, rules, _ = predict(bgr, model.stored())
    levels = leaf_levels(bgr, rules, tone)[batch.corner[0] :: 2, batch.corner[1] :: 2]
    assert np.mean((odds[0] > 0).numpy() != (levels > EVEN_ODDS_LEVEL)) < 0.001

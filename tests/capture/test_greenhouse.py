from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.capture.greenhouse import Greenhouse

SMALL = Greenhouse(width=320, height=240)
NOON = 14.5


def areas(scene):
    return np.bincount(scene.labels.ravel(), minlength=13)[1:]


def test_a_moment_always_looks_the_same_and_seeds_differ():
    assert np.array_equal(SMALL.render(NOON).bgr, SMALL.render(NOON).bgr)
    assert not np.array_equal(SMALL.render(NOON).mask, replace(SMALL, seed=1).render(NOON).mask)


def test_noise_differs_from_one_second_to_the_next():
    assert not np.array_equal(SMALL.render(NOON).bgr, SMALL.render(NOON + 1 / 86_400).bgr)


@pytest.mark.parametrize(("width", "height"), [(64, 48), (333, 517), (2000, 1500)])
def test_every_size_gives_matching_arrays(width, height):
    scene = Greenhouse(width=width, height=height).render(NOON)
    assert (scene.bgr.shape, scene.bgr.dtype) == ((height, width, 3), np.uint8)
    assert (scene.labels.shape, scene.labels.dtype) == ((height, width), np.uint16)
    assert np.array_equal(scene.mask, scene.labels > 0)
    assert areas(scene).all()


def test_cover_does_not_depend_on_size():
    large = Greenhouse(width=1600, height=1200).render(NOON)
    assert large.mask.mean() == pytest.approx(SMALL.render(NOON).mask.mean(), rel=0.02)


def test_plants_are_numbered_row_by_row():
    assert SMALL.render(NOON).labels[40::80, 40::80].ravel().tolist() == list(range(1, 13))


def test_the_mask_lies_on_the_green_pixels():
    scene = SMALL.render(NOON)
    green = scene.bgr[..., 1] > scene.bgr[..., 2]
    assert (green == scene.mask).mean() > 0.97


def test_the_crop_grows_from_seedlings_to_touching_heads():
    masks = [SMALL.render(day + 0.5).mask for day in range(0, 31, 5)]
    covers = [mask.mean() for mask in masks]
    assert covers == sorted(covers)
    assert 0 < covers[0] < 0.01
    assert cv2.connectedComponents(masks[-1].astype(np.uint8))[0] - 1 < 6


@pytest.mark.parametrize("hour", [0, 5.9, 20.1])
def test_night_is_nearly_black(hour):
    assert SMALL.render(14 + hour / 24).bgr.mean() < 4


def test_empty_tray_and_closed_canopy():
    assert not replace(SMALL, sown=False).render(NOON).mask.any()
    assert replace(SMALL, spread=2).render(30.5).mask.mean() > 0.97


@pytest.mark.parametrize(
    "change",
    [
        {"lamp": "magenta"},
        {"lamp": "sodium"},
        {"lamp": "infrared"},
        {"ground": "raft"},
        {"ground": "terracotta"},
        {"ground": "wood"},
        {"algae": 1.0},
        {"banding": 0.4},
        {"clouds": 0.3},
    ],
    ids=str,
)
def test_surroundings_change_the_picture_and_not_the_truth(change):
    usual, changed = SMALL.render(NOON), replace(SMALL, **change).render(NOON)
    assert np.array_equal(usual.labels, changed.labels)
    assert cv2.absdiff(usual.bgr, changed.bgr).mean() > 1


def test_cultivars_repeat_across_the_columns():
    scene = replace(SMALL, cultivars=("green", "red")).render(NOON)
    colours = [scene.bgr[scene.labels == plant].mean(axis=0) for plant in range(1, 9)]
    assert [red > green for _, green, red in colours] == [False, True] * 4


def test_single_plants_stall_lag_and_go_missing():
    eventful = replace(SMALL, stalled={1: 10}, pace={2: 0.7}, missing={3: 12})
    before, after = areas(eventful.render(10.5)), areas(eventful.render(NOON))
    usual = areas(SMALL.render(NOON))
    assert after[0] == before[0]
    assert before[1] < after[1] < usual[1]
    assert after[2] == 0 < before[2]
    assert np.array_equal(after[3:], usual[3:])

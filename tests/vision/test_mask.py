import numpy as np
import pytest

from edge.vision.mask import leaf_pieces, leaf_threshold
from edge.vision.runs import painted


def leaf_mask(levels, threshold, sure_level=0):
    runs, pieces = leaf_pieces(levels, threshold, sure_level)
    assert set(pieces) == set(range(pieces.max() + 1))
    return painted(runs, np.ones(len(runs), bool), levels.shape[::-1])


@pytest.mark.parametrize(
    ("centres", "anchor", "threshold"),
    [
        ([20, 200], 128, 110),
        ([10, 60, 220], 128, 140),
        ([10, 160, 220], 128, 85),
        ([5, 40], 128, 128),
        ([180, 250], 128, 128),
        ([10, 60, 220], None, 140),
        ([90], None, None),
    ],
)
def test_the_cut_lies_between_the_centres_either_side_of_the_anchor(centres, anchor, threshold):
    assert leaf_threshold(np.array(centres, float), anchor) == threshold


def test_leaf_is_strictly_above_the_threshold():
    levels = np.array([[99, 100, 101]], np.uint8)
    assert leaf_mask(levels, 100.5).tolist() == [[False, False, True]]


@pytest.mark.parametrize(("side_px", "kept"), [(200, [4, 20]), (2000, [20])])
def test_what_counts_as_a_speck_grows_with_the_frame(side_px, kept):
    levels = np.zeros((side_px, side_px), np.uint8)
    for size_px in (2, 4, 20):
        levels[5 * size_px : 6 * size_px, :size_px] = 255
    assert leaf_mask(levels, 128).sum() == sum(size_px**2 for size_px in kept)


def test_a_piece_is_kept_whole_if_any_of_it_is_sure():
    levels = np.zeros((100, 100), np.uint8)
    levels[10:30, 10:30] = levels[60:80, 60:80] = 180
    levels[29, 29] = 250
    mask = leaf_mask(levels, 128, sure_level=250)
    assert mask[10:30, 10:30].all()
    assert mask.sum() == 400

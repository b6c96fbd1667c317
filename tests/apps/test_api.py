"""What the Python API takes and refuses."""

import numpy as np
import pytest

import edge
from tests.support.commands import scene


@pytest.mark.parametrize(
    "picture", [np.zeros((4, 4, 3)), np.zeros((0, 4), np.uint8), np.zeros((4, 4, 4), np.uint8), None]
)
def test_the_api_refuses_what_is_not_a_picture(picture):
    with pytest.raises(edge.LeafedgeError, match="picture must"):
        edge.segment(picture)


def test_the_api_takes_views_and_leaves_them_unchanged():
    view = scene().bgr[::-1, ::2]
    frozen = view.copy()
    frozen.flags.writeable = False
    assert np.array_equal(edge.segment(view).mask, edge.segment(frozen).mask)
    with pytest.raises(edge.LeafedgeError, match="kaco"):
        edge.segment(view, method="otsu")


def test_numpy_numbers_serve_as_settings():
    grid = {"rows": np.int64(2), "columns": 2, "box": np.array([0, 0, 1, 0.5])}
    found = edge.segment(scene().bgr, mm_per_px=np.float32(0.5), grid=grid)
    plain = edge.segment(scene().bgr, mm_per_px=0.5, grid={"rows": 2, "columns": 2, "box": [0, 0, 1, 0.5]})
    assert (found.leaf_area_cm2, found.plants) == (plain.leaf_area_cm2, plain.plants)


@pytest.mark.parametrize("histogram", ["x", None, [[1], [1, 2]], [1e308] * 256, [np.nan] * 256, ["1"] * 256])
def test_what_is_not_a_histogram_is_refused(histogram):
    with pytest.raises(edge.LeafedgeError, match="must"):
        edge.cluster(histogram)


def test_confidence_never_passes_one():
    greens = (np.full((70, width, 3), (40, 160, 60), np.uint8) for width in range(60, 90))
    assert max(edge.segment(green).confidence for green in greens) <= 1

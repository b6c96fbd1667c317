import cv2
import numpy as np
import pytest

from edge.vision.runs import lengths_px, pieces_of, runs_of


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 9), (9, 1), (7, 8), (40, 16), (61, 83), (3, 63), (3, 64), (3, 65), (5, 128)]
)
@pytest.mark.parametrize("share", [0, 0.1, 0.4, 0.7, 1])
def test_pieces_are_opencvs_connected_components(shape, share):
    mask = np.random.default_rng(0).random(shape) < share
    runs = runs_of(mask)
    pieces = pieces_of(runs)

    painted = np.zeros(shape, np.int32)
    for (row, start, stop), piece in zip(runs, pieces, strict=True):
        painted[row, start:stop] = piece + 1
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    assert np.array_equal(painted > 0, mask)
    assert painted.max() == len(set(zip(painted[mask], labels[mask], strict=True))) == count - 1
    assert np.array_equal(np.bincount(pieces, lengths_px(runs)), np.bincount(painted.ravel())[1:])

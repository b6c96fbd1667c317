"""Teaching and scoring, through their commands."""

import json
from statistics import mean

import cv2
import numpy as np
import pytest

from tests.support.commands import leafedge, save, scene


def silver_crop_among_weeds(day, seed):
    """A site that defeats any default: the crop is blue-grey, and green weeds are not wanted."""
    crop, weeds = scene(day, 480, 360, seed=seed), scene(day, 480, 360, seed=seed + 50, rows=3, columns=4)
    bgr = np.where(weeds.mask[..., None], weeds.bgr, crop.bgr)
    bgr[crop.mask] = crop.bgr[crop.mask][:, [1]] * (1.0, 0.85, 0.75)
    return bgr, crop.mask


def strokes_on(bgr, mask):
    lines = np.zeros(mask.shape, bool)
    lines[np.arange(len(mask)) % 45 < 5] = True
    painted, clear = bgr.copy(), np.ones((5, 5), np.uint8)
    painted[lines & (cv2.erode(mask.view(np.uint8), clear) > 0)] = 0, 255, 0
    painted[lines & (cv2.dilate(mask.view(np.uint8), clear) == 0)] = 0, 0, 255
    return painted


@pytest.mark.parametrize("kind", ["masks", "strokes"])
def test_three_frames_teach_a_site_where_the_default_fails(tmp_path, kind):
    for seed, day in enumerate((14.5, 17.4, 20.6, 15.45, 19.55, 22.5)):
        (bgr, mask), part = silver_crop_among_weeds(day, seed), "seen" if seed < 3 else "unseen"
        save(tmp_path / f"{part}/{seed}.png", bgr)
        save(tmp_path / f"masks/{seed}.png", mask.view(np.uint8))
        save(tmp_path / f"strokes/{seed}.png", strokes_on(bgr, mask))

    def dice(*options):
        return mean(
            each["dice"]
            for each in json.loads(
                leafedge("score", "unseen", "masks", "--json", *options, cwd=tmp_path).stdout
            )
        )

    leafedge("teach", "seen", f"--{kind}", kind, "--out", "top.colours", cwd=tmp_path)
    assert dice() < 0.8
    for method in ("qga-fcm", "kaco"):
        assert dice("--colour-table", "top.colours", "--method", method) >= 0.95


def test_scoring_lists_the_worst_frame_first_and_bad_labels_are_named(tmp_path):
    for name, day in (("day", 16.5), ("night", 16.95)):
        save(tmp_path / f"pictures/{name}.jpg", scene(day).bgr)
        save(tmp_path / f"masks/{name}.png", scene(day).mask.astype(np.uint16))
    printed = leafedge("score", "pictures", "masks", cwd=tmp_path).stdout.splitlines()
    assert printed[0] == "2 frame(s), 1 declined"
    assert printed[-2].split() == ["0.000", "dark", "-", "night.jpg"]
    assert float(printed[-1].split()[0]) > 0.85

    teach = "teach", "pictures", "--strokes", "masks", "--out"
    assert "pure green" in leafedge(*teach, "t", cwd=tmp_path, expect=1).stderr
    assert "not a colour table" in leafedge(*teach, "masks/day.png", cwd=tmp_path, expect=1).stderr
    save(tmp_path / "masks/day.png", np.zeros((5, 5), np.uint8))
    assert "not the size" in leafedge("score", "pictures", "masks", cwd=tmp_path, expect=1).stderr

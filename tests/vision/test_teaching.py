"""Teaching and scoring, through their commands."""

import json
import os
import re
from statistics import mean

import cv2
import numpy as np
import pytest

from edge.config.analysis import Analysis
from edge.model.errors import LeafedgeError
from edge.vision.channel import channel_of
from edge.vision.survey import survey
from edge.vision.teaching.colour_table import checked_table
from edge.vision.teaching.lesson import Lesson
from tests.support import need_teach
from tests.support.commands import leafedge, rows_of, save, scene


def silver_crop_among_weeds(day, seed):
    """A site that defeats any default: the crop is blue-grey, and green weeds are not wanted."""
    crop, weeds = scene(day, 480, 360, seed=seed), scene(day, 480, 360, seed=seed + 50, rows=3, columns=4)
    bgr = np.where(weeds.mask[..., None], weeds.bgr, crop.bgr)
    bgr[crop.mask] = crop.bgr[crop.mask][:, [1]] * (1.0, 0.85, 0.75)
    return bgr, crop.mask


def lines_on(mask):
    """Strokes across the picture that keep clear of every edge: those on leaf, and those off it."""
    lines, clear = np.zeros(mask.shape, bool), np.ones((5, 5), np.uint8)
    lines[np.arange(len(mask)) % 45 < 5] = True
    return lines & (cv2.erode(mask.view(np.uint8), clear) > 0), lines & (
        cv2.dilate(mask.view(np.uint8), clear) == 0
    )


def painted(bgr, leaf, background):
    return np.where(leaf[..., None], (0, 255, 0), np.where(background[..., None], (0, 0, 255), bgr)).astype(
        np.uint8
    )


@pytest.fixture
def site(tmp_path):
    for seed, day in enumerate((14.5, 17.4, 20.6, 15.45, 19.55, 22.5)):
        (bgr, mask), part = silver_crop_among_weeds(day, seed), "seen" if seed < 3 else "unseen"
        save(tmp_path / f"{part}/{seed}.png", bgr)
        save(tmp_path / f"masks/{seed}.png", mask.view(np.uint8))
        save(tmp_path / f"strokes/{seed}.png", painted(bgr, *lines_on(mask)))
    return tmp_path


def dice(site, *options, **how):
    scores = json.loads(leafedge("score", "unseen", "masks", "--json", *options, cwd=site, **how).stdout)
    return mean(each["dice"] for each in scores)


def before_and_after(printed):
    return tuple(map(float, re.search(r"out of the fit: (\S+) before, (\S+) after", printed).groups()))


def without_torch(folder):
    """The environment of a Pi, which has not got the extra."""
    (folder / "hidden").mkdir(exist_ok=True)
    for module in "torch", "timm", "huggingface_hub":
        (folder / f"hidden/{module}.py").write_text("raise ImportError")
    return os.environ | {"PYTHONPATH": str(folder / "hidden")}


@pytest.mark.parametrize("kind", ["masks", "strokes"])
def test_a_colour_table_from_three_frames_cures_a_site_where_the_default_fails(site, kind):
    done = leafedge(
        "teach", "seen", f"--{kind}", kind, "--out", "top.colours", cwd=site, env=without_torch(site)
    )
    before, after = before_and_after(done.stdout)
    assert max(before, dice(site)) < 0.8 < after
    for method in ("qga-fcm", "kaco"):
        assert dice(site, "--colour-table", "top.colours", "--method", method) >= 0.95


@pytest.mark.timeout(900)
@pytest.mark.parametrize("kind", ["masks", "strokes"])
def test_a_network_from_three_frames_does_too_and_runs_without_the_extra(site, kind):
    need_teach()
    done = leafedge("teach", "seen", f"--{kind}", kind, "--out", "top.network", "--steps", 100, cwd=site)
    before, after = before_and_after(done.stdout)
    assert before < 0.8 < after
    assert "Fitting: 100%" in done.stderr
    assert dice(site, "--network", "top.network", env=without_torch(site)) >= 0.95


@pytest.mark.timeout(900)
def test_with_no_labels_the_network_learns_the_large_models_masks(tmp_path):
    need_teach()
    for seed, day in enumerate((9.5, 14.5, 16.95, 17.4, 20.6)):  # the third is a night
        crop = scene(day, 480, 360, ground="terracotta", cultivars=("green", "red"), algae=0.6)
        save(tmp_path / f"{'unseen' if seed == 3 else 'seen'}/{seed}.png", crop.bgr)
        save(tmp_path / f"masks/{seed}.png", crop.mask.view(np.uint8))
    done = leafedge("teach", "seen", "--out", "top.network", "--steps", 60, cwd=tmp_path)
    assert before_and_after(done.stdout)[1] > 0.95
    assert dice(tmp_path, "--network", "top.network") > dice(tmp_path, "--channel", "large") - 0.01 > 0.93
    leafedge("replay", "unseen", "--out", "out", "--network", "top.network", cwd=tmp_path)
    assert rows_of(tmp_path / "out")[0]["channel"] == "taught"


@pytest.mark.parametrize("out", ["top.colours", "top.network"])
def test_teaching_that_makes_the_masks_worse_is_refused(tmp_path, out):
    if out.endswith("network"):
        need_teach()
    for seed in range(3):
        crop = scene(16.5, 480, 360, seed=seed)
        save(tmp_path / f"seen/{seed}.png", crop.bgr)
        save(tmp_path / f"masks/{seed}.png", (crop.mask if seed == 1 else ~crop.mask).view(np.uint8))
    done = leafedge("teach", "seen", "--masks", "masks", "--out", out, "--steps", 80, cwd=tmp_path, expect=1)
    assert "worse" in done.stderr
    assert not (tmp_path / out).exists()


def cover_after(bgr, leaf, background):
    table, _ = checked_table([Lesson.from_strokes(bgr, channel_of(bgr, Analysis()).levels, leaf, background)])
    return survey(bgr, Analysis(colour_table=table)).cover


@pytest.mark.parametrize("slip_px", [4, 10])
@pytest.mark.parametrize("ground", ["soil", "terracotta", "wood"])
def test_a_stroke_that_starts_off_the_leaf_does_not_teach_the_ground(ground, slip_px):
    crop = scene(14.5, 960, 720, ground=ground)
    leaf, background = np.zeros((2, 720, 960), bool)
    start = crop.mask[180].argmax()
    leaf[176:184, start - slip_px : start + 90], background[350:358, 20:80] = True, True
    assert cover_after(crop.bgr, leaf, background) == pytest.approx(crop.mask.mean(), rel=0.05)


def test_strokes_on_a_burnt_out_leaf_do_not_teach_the_white_raft():
    crop = scene(16.5, 480, 360, ground="raft")
    bgr, (leaf, _) = cv2.convertScaleAbs(crop.bgr, alpha=1.3), lines_on(crop.mask)
    bgr[:, :160][crop.mask[:, :160]] = 250, 255, 252
    try:
        cover = cover_after(
            bgr, leaf, (crop.bgr.max(axis=2) < 50) & ~crop.mask | (np.indices(leaf.shape).sum(0) < 9)
        )
    except LeafedgeError:
        cover = survey(bgr, Analysis()).cover
    assert cover < 1.1 * crop.mask.mean()


def test_a_missing_extra_or_model_is_named_and_stops_the_command(tmp_path):
    save(tmp_path / "seen/a.png", scene().bgr)
    large = "replay", "seen", "--out", "out", "--channel", "large"
    for command in large, ("teach", "seen", "--out", "top.network"):
        assert "'.[teach]'" in leafedge(*command, cwd=tmp_path, env=without_torch(tmp_path), expect=1).stderr
    need_teach()
    offline = os.environ | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert "--model-folder" in leafedge(*large, cwd=tmp_path, env=offline, expect=1).stderr
    assert "cannot read" in leafedge(*large, "--model-folder", "seen", cwd=tmp_path, expect=78).stderr
    (tmp_path / "seen/model.safetensors").write_bytes(b"other weights")
    assert "damaged" in leafedge(*large, "--model-folder", "seen", cwd=tmp_path, expect=78).stderr


def test_the_large_model_loads_from_a_folder_with_no_hub(tmp_path):
    need_teach()
    from huggingface_hub import hf_hub_download

    from edge.vision.network.advice import MODEL

    hf_hub_download(MODEL, "model.safetensors", local_dir=tmp_path / "model")
    crop = scene(16.5, 480, 360)
    save(tmp_path / "unseen/a.png", crop.bgr)
    save(tmp_path / "masks/a.png", crop.mask.view(np.uint8))
    offline = os.environ | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert dice(tmp_path, "--channel", "large", "--model-folder", "model", env=offline) > 0.95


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

"""`colour_card` through the commands."""

import json

import cv2
import numpy as np
import pytest

import edge
from edge.model.errors import ConfigError
from tests.support import wait_for
from tests.support.cards import pose, relit, with_card
from tests.support.commands import ONCE, leafedge, rows_of, save, scene, table_of, write_config

CAMERA = {"colour_card": True, "grid": {"rows": 2, "columns": 3}}


def write_frames(folder):
    """The card by day, the card under a warm lamp, and that lamp with no card."""
    bare = scene(8.5, 480, 360).bgr
    carded, warm = with_card(bare, pose((160, 180), 14))[0], (0.45, 0.8, 1.1)
    frames = carded, relit(carded, warm), relit(bare, warm)
    return [save(folder / f"frame{number}.png", frame) for number, frame in enumerate(frames, 1)]


def test_live_and_replayed_frames_are_corrected_alike(tmp_path, port, subscribe, daemon):
    write_frames(tmp_path / "frames")
    heard, running = subscribe(port), daemon(port, ONCE | CAMERA)
    wait_for(lambda: len(heard.readings()) == 3)
    running.stop()
    out = tmp_path / "out"
    leafedge("replay", tmp_path / "frames", "--out", out, "--config", tmp_path / "leafedge.toml")
    for readings in heard.json("/stats"), rows_of(out):
        assert [each["colour_card"] for each in readings] == ["corrected", "corrected", "not_found"]

    day, warm, bare = (row for row in table_of(out / "pots.csv") if row["pot"] == "3")
    assert float(warm["hue_circular_mean"]) == pytest.approx(float(day["hue_circular_mean"]), abs=2)
    assert (bare["hue_circular_mean"], warm["colour_reason"]) == ("", "")
    assert "not found" in bare["colour_reason"]
    assert int(bare["leaf_area_px"]) == pytest.approx(int(warm["leaf_area_px"]), rel=0.03)
    assert "Corrected to sRGB in 2 of the measured frames" in (out / "methods.md").read_text()


def test_segment_outlines_the_card(tmp_path):
    picture, out = write_frames(tmp_path / "frames")[0], tmp_path / "out"
    leafedge(
        "segment", picture, "--out", out, "--config", write_config(tmp_path, 1883, {"colour_card": True})
    )
    assert json.loads((out / "reading.json").read_text())["colour_card"] == "corrected"
    x, y = np.rint(edge.segment(edge.read_picture(picture), colour_card=True).card.placement.outline()[0])
    assert cv2.imread(out / "overlay.jpg")[int(y), int(x) + 20].min() > 200


@pytest.mark.parametrize(
    ("kept", "said"), [(0, "corrected by the card"), (2, "FIX   camera top: no colours")]
)
def test_check_says_what_became_of_the_card(tmp_path, mosquitto, kept, said):
    for number, path in enumerate(write_frames(tmp_path / "frames")):
        if number != kept:
            path.unlink()
    config = write_config(tmp_path, mosquitto.start().port, CAMERA)
    assert said in leafedge("check", "--config", config, expect=int("FIX" in said)).stdout


def test_a_monochrome_camera_cannot_use_a_card():
    with pytest.raises(ConfigError, match="colour_card needs a camera that sees colour"):
        edge.segment(scene().bgr, channel="noir", colour_card=True)

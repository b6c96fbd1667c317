"""Zooming, and choosing cameras and pictures, on the set-up page."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.commands import save, scene
from tests.support.setup_page import CAMERA, near, saved_camera, tray

STEPS = "Pots", "Area", "Scale", "Lens", "Teach", "Options"


@pytest.mark.parametrize("presses", [[], ["Circle"], ["Outline"], ["Scale"], ["Teach"]], ids=str)
def test_zooming_changes_nothing_whatever_tool_is_in_hand(sit_down, presses):
    user = sit_down("grid = { rows = 2, columns = 3, box = [0.3, 0.3, 0.9, 0.9] }\n")
    user.press(*presses)
    if presses == ["Scale"]:
        user.choose_scale("points")
    before, [corner] = user.picture_box(), user.points((0.3, 0.3))
    user.zoom((0.3, 0.3))
    assert user.picture_box()["width"] == pytest.approx(3 * before["width"], rel=0.05)
    assert user.points((0.3, 0.3))[0] == pytest.approx(corner, abs=3)
    if presses == ["Scale"]:
        user.press("Undo")
    expect(user.button("Undo")).to_be_disabled()
    expect(user.page.locator(".save-state")).to_have_text("No unsaved changes")


def test_a_zoomed_picture_pans_and_is_drawn_on_in_the_right_place(sit_down, config):
    user = sit_down()
    fitted = user.picture_box()
    user.zoom((0.5, 0.5))
    [held] = user.points((0.45, 0.45))
    user.drag((0.55, 0.55), (0.45, 0.45))
    assert user.points((0.55, 0.55))[0] == pytest.approx(held, abs=1)
    user.press("Box")
    user.drag((0.55, 0.55), (0.62, 0.65))
    user.press("Show the whole picture")
    assert user.picture_box() == pytest.approx(fitted)
    user.save()
    assert saved_camera(config)["pot"][0]["box"] == near(0.55, 0.55, 0.62, 0.65)


def test_a_portrait_picture_and_every_step_fit_the_window(sit_down, config, screen):
    save(config.parent / "frames/1.png", np.rot90(scene(width=640, height=240).bgr))
    user = sit_down(f'pot = [{{ name = "{"W" * 64}", circle = [0.5, 0.5, 0.2] }}]\n')
    for step in STEPS:
        user.press(step)
        expect(user.page.locator("image.plain")).to_be_in_viewport(ratio=0.999)
        expect(user.button("Save")).to_be_in_viewport(ratio=1)
        scrolled = user.page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
        assert scrolled == [screen.width, screen.height]
        assert user.page.locator(".panel").evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    box = user.picture_box()
    assert box["height"] / box["width"] == pytest.approx(640 / 240)


def test_each_camera_keeps_its_own_unsaved_work(sit_down, config):
    user = sit_down('[[camera]]\nid = "bench"\nsource = "simulated"\nsize = [320, 240]\n')
    user.press("Add a grid")
    user.field("Camera").select_option("bench")
    expect(user.page.locator(".caption")).to_contain_text("Taken")
    user.press("Take a new picture", "Options")
    user.page.get_by_role("radio", name="KACO").check()
    user.press("Save")
    expect(user.notice).to_contain_text("Still unsaved: top.")
    assert (saved_camera(config, 1)["method"], "grid" in saved_camera(config)) == ("kaco", False)
    user.field("Camera").select_option("top")
    user.save()
    assert (saved_camera(config)["grid"]["rows"], "method" in saved_camera(config)) == (2, False)


def test_a_series_is_stepped_through_past_dark_and_damaged_pictures(sit_down, config):
    (config.parent / "frames/2.png").write_bytes(b"not a picture")
    save(config.parent / "frames/3.png", tray(16.95).bgr)
    save(config.parent / "frames/4.png", tray(20.5).bgr)
    user = sit_down()
    newest_px = user.leaf_area()
    user.press("Earlier picture")
    expect(user.verdict).to_contain_text("Declined: dark")
    user.press("Earlier picture")
    expect(user.page.locator(".placard")).to_contain_text("2.png")
    expect(user.verdict).to_have_text("No picture")
    user.press("Earlier picture")
    expect(user.page.locator(".caption")).to_have_text("1.png")
    assert user.leaf_area() == pytest.approx(np.count_nonzero(tray().mask), rel=0.1)
    user.press("Newest picture")
    expect(user.page.locator(".caption")).to_have_text("4.png")
    assert user.leaf_area() == newest_px


def test_aiming_takes_one_picture_after_another(sit_down, config):
    config.write_text(CAMERA.replace('"folder"\npath = "frames"', '"simulated"\nsize = [160, 120]'))
    user = sit_down()
    user.press("Keep taking pictures, to aim")
    for _ in range(2):
        with user.page.expect_response("**/api/picture") as taken:
            pass
        assert taken.value.json()["size"] == [160, 120]
    user.tap((0.5, 0.5))
    expect(user.button("Keep taking pictures, to aim")).to_have_attribute("aria-pressed", "false")

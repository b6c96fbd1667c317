"""The scale, the lens and the colour card on the set-up page."""

import pytest
from playwright.sync_api import expect

from edge.capture.greenhouse import Optics
from edge.config.load import load_config
from tests.support import benches, cards
from tests.support.commands import save
from tests.support.setup_page import near, saved_camera, tray

POINTS = "scale = { points = [[0.25, 0.5], [0.75, 0.5]], distance_mm = 240 }\nscale_size = [480, 360]\n"


def test_each_point_shows_at_once_and_a_stray_tap_moves_none(sit_down, config):
    user = sit_down()
    area_px = user.leaf_area()
    user.choose_scale("points")
    user.tap((0.25, 0.5))
    expect(user.page.locator(".handle")).to_be_in_viewport()
    user.type("Distance", "240")
    user.fail_to_save("Place 1 more point")
    user.tap((0.75, 0.5), (0.5, 0.9))
    expect(user.page.locator(".handle")).to_have_count(2)
    assert user.leaf_area() == pytest.approx(area_px / 100, rel=0.01)
    user.save()
    assert saved_camera(config)["scale"] == {"points": [near(0.25, 0.5), near(0.75, 0.5)], "distance_mm": 240}
    assert saved_camera(config)["scale_size"] == [480, 360]


def test_a_point_is_magnified_while_dragged_and_nudged_by_one_pixel(sit_down, config):
    user = sit_down(POINTS)
    user.press("Scale")
    user.hold((0.75, 0.5), (0.6, 0.5))
    magnified = user.page.locator(".magnifier image")
    assert float(magnified.get_attribute("width")) == pytest.approx(4 * user.picture_box()["width"])
    user.release()
    user.tap((0.25, 0.5))
    user.nudge("right", 3)
    user.nudge("up")
    user.save()
    first, second = saved_camera(config)["scale"]["points"]
    assert first == pytest.approx([0.25 + 3 / 480, 0.5 - 1 / 360], abs=0.0002)
    assert second == near(0.6, 0.5)


def test_a_typed_distance_is_written_or_refused(sit_down, config):
    user = sit_down(POINTS)
    user.press("Scale")
    for typed, written in ("300", 300), ("12,5", 12.5), (" 41.50", 41.5):
        user.type("Distance", typed)
        user.save()
        assert saved_camera(config)["scale"]["distance_mm"] == written
    for typed in "", "0", "-3", "1,200", "12 cm":
        user.type("Distance", typed)
        user.fail_to_save("the distance between the points")
        expect(user.verdict).not_to_contain_text("cm²")
    assert saved_camera(config)["scale"]["distance_mm"] == 41.5


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ("scale = { marker_mm = 50 }\n", "marker is hidden"),
        ("mm_per_px = 1\nscale_size = [1920, 1080]\n", "for 1920 x 1080 frames"),
    ],
)
def test_a_scale_that_fails_on_this_picture_says_why(sit_down, keys, why):
    user = sit_down(keys)
    expect(user.verdict).to_contain_text("the scale fails on this picture")
    user.press("Scale")
    expect(user.page.locator(".problem")).to_contain_text(why)


def test_four_corners_must_go_round_and_replace_another_scale(sit_down, config):
    user = sit_down("mm_per_px = 2\n")
    area_cm2 = user.leaf_area()
    user.choose_scale("corners")
    user.type("Width", "384")
    user.type("Height", "288")
    user.tap((0.1, 0.1), (0.9, 0.1), (0.1, 0.9), (0.9, 0.9))
    user.fail_to_save("round the rectangle in order")
    user.press("Place again")
    user.tap((0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9))
    assert user.leaf_area() == pytest.approx(area_cm2 / 4, rel=0.02)
    user.save()
    assert saved_camera(config).keys() == {"id", "source", "path", "scale", "scale_size"}


def test_a_marker_is_outlined_and_can_be_printed(sit_down, config):
    bgr, _, true_cm2 = benches.bench(Optics(), side_px=150)
    save(config.parent / "frames/1.png", bgr)
    user = sit_down()
    user.choose_scale("marker")
    user.type("Black square", "120")
    assert user.leaf_area() == pytest.approx(true_cm2.sum(), rel=0.1)
    expect(user.page.locator(".line.marker")).to_have_count(1)
    with user.page.expect_download() as download:
        user.press("Get one to print")
    assert 'width="160.000mm"' in download.value.path().read_text()
    user.save()
    assert saved_camera(config)["scale"] == {"marker_mm": 120}


def test_a_lens_is_calibrated_from_boards_and_removed_again(sit_down, config):
    for number, board in enumerate(list(benches.boards(**benches.WIDE))[::2], 2):
        save(config.parent / f"frames/{number}.png", board)
    user = sit_down()
    user.press("Lens")
    for count in range(1, 6):
        user.press("Add this board")
        expect(user.page.locator(".board")).to_have_count(count)
        user.press("Earlier picture")
        user.settle()
    user.press("Add this board")
    expect(user.notice).to_contain_text("No checkerboard was found")
    user.press("Calibrate")
    expect(user.page.locator(".outcome")).to_contain_text("Calibrated on")
    user.save()
    assert load_config(config).camera[0].lens.model.focal_length_px == pytest.approx(0.62 * 1280, rel=0.1)

    [own] = config.parent.glob("*.lens")
    own.copy(config.with_name("wide.lens"))
    user.field("Lens file").focus()
    user.field("Lens file").select_option("wide.lens")
    user.save()
    assert saved_camera(config)["lens"] == "wide.lens"
    user.field("Lens file").select_option("")
    user.save()
    assert ("lens" in saved_camera(config), own.exists()) == (False, False)
    assert config.with_name("wide.lens").exists()


def test_the_colour_card_is_ticked_and_says_whether_it_is_found(sit_down, config):
    save(config.parent / "frames/2.png", cards.with_card(tray().bgr, cards.pose((240, 180), 20))[0])
    user = sit_down()
    user.press("Options")
    user.field("A colour card is in view").check()
    expect(user.page.locator(".outcome")).to_have_text("The card was found.")
    user.press("Earlier picture")
    expect(user.page.locator(".problem")).to_contain_text("gives no colours")
    user.save()
    assert saved_camera(config)["colour_card"] is True
    user.field("A colour card is in view").uncheck()
    user.save()
    assert "colour_card" not in saved_camera(config)

"""Drawing, moving and naming pots and areas on the set-up page."""

import pytest
from playwright.sync_api import expect

from tests.support.setup_page import near, saved_camera

BASIL = 'pot = [{ name = "basil", circle = [0.17, 0.25, 0.12] }]\n'
GRID = "grid = { rows = 2, columns = 3, box = [0.1, 0.1, 0.9, 0.9] }\n"


def test_a_pot_is_moved_resized_renamed_and_nudged(sit_down, config):
    user = sit_down(BASIL)
    user.press("Circle")  # even with a tool in hand, a drag on a pot draws no second one
    user.drag((0.17, 0.25), (0.3, 0.4), (0.5, 0.75))
    user.nudge("right", 6)
    user.drag((0.6325, 0.75), (0.6725, 0.75))
    user.type("Name", '<b>"red oak"')
    expect(user.page.locator(".pot-list")).to_contain_text('<b>"red oak"')
    user.save()
    assert saved_camera(config)["pot"] == [
        {"name": '<b>"red oak"', "circle": near(0.5 + 6 / 480, 0.75, 0.16)}
    ]


def test_every_edit_can_be_undone_and_redone(sit_down, config):
    user, untouched = sit_down(BASIL), config.read_text()
    user.drag((0.17, 0.25), (0.5, 0.25))
    user.type("Name", "mint")
    user.press("Remove", "Add a grid")
    user.press("Undo", "Undo", "Undo", "Undo")
    expect(user.button("Undo")).to_be_disabled()
    user.save()
    assert config.read_text() == untouched
    user.press("Redo", "Redo")
    user.save()
    assert saved_camera(config)["pot"] == [{"name": "mint", "circle": near(0.5, 0.25, 0.12)}]
    assert "grid" not in saved_camera(config)


def test_a_grids_corner_resizes_it_and_cannot_make_a_speck(sit_down, config):
    user = sit_down(GRID)
    user.drag((0.9, 0.9), (0.98, 0.96))
    user.save()
    assert saved_camera(config)["grid"] == {"rows": 2, "columns": 3, "box": near(0.1, 0.1, 0.98, 0.96)}
    user.drag((0.98, 0.96), (0.5, 0.5), (0.02, 0.02))
    user.save()
    assert saved_camera(config)["grid"]["box"] == near(0.1, 0.1, 0.2, 0.2)


def test_each_pot_shows_a_colour_and_an_area_of_its_own(sit_down):
    user = sit_down()
    user.press("Find the grid")
    expect(user.field("Columns")).to_have_value("3")
    total_px = user.leaf_area()
    figures = user.page.locator(".pot-list .figure").all_inner_texts()
    assert sum(int(figure.removesuffix(" px").replace(",", "")) for figure in figures) == total_px
    labels = user.page.locator(".chip").all_text_contents()
    assert [figure in label for figure, label in zip(figures, labels, strict=True)] == [True] * 6
    listed, drawn = (
        user.page.locator(parts).evaluate_all(f"parts => parts.map(part => getComputedStyle(part).{colour})")
        for parts, colour in [(".pot-list .swatch", "backgroundColor"), (".line.cell .core", "stroke")]
    )
    assert listed == drawn
    assert len(set(listed)) == 6


def test_a_cell_of_the_grid_can_be_given_a_name(sit_down, config):
    user = sit_down(GRID)
    user.tap((0.5, 0.7))
    expect(user.field("Name")).to_have_value("5")
    user.type("Name", "control")
    expect(user.page.locator(".pot-list .name")).to_have_text(["1", "2", "3", "4", "6", "control"])
    user.save()
    assert [pot["name"] for pot in saved_camera(config)["pot"]] == ["control"]


def test_a_tap_adds_a_pot_as_large_as_the_last(sit_down, config):
    user = sit_down()
    user.press("Box")
    user.drag((0.3, 0.45), (0.04, 0.05))
    user.tap((0.83, 0.75))
    user.save()
    assert saved_camera(config)["pot"] == [
        {"name": "P1", "box": near(0.04, 0.05, 0.3, 0.45)},
        {"name": "P2", "box": near(0.7, 0.55, 0.96, 0.95)},
    ]


def test_a_small_outline_stays_open_until_it_is_finished(sit_down, config):
    user, corners = sit_down(), [(0.5, 0.5), (0.53, 0.5), (0.53, 0.53), (0.51, 0.54), (0.5, 0.51)]
    user.press("Outline")
    user.tap(*corners)
    expect(user.page.locator(".corner")).to_have_count(5)
    user.fail_to_save("Finish or cancel the outline")
    user.press("Finish")
    user.save()
    assert saved_camera(config)["pot"][0]["polygon"] == [near(*corner) for corner in corners]


def test_an_outline_gains_and_loses_corners(sit_down, config):
    user = sit_down('pot = [{ name = "a", polygon = [[0.2, 0.2], [0.8, 0.2], [0.5, 0.8]] }]\n')
    user.tap((0.5, 0.4))
    user.drag((0.5, 0.2), (0.5, 0.1))
    user.tap((0.2, 0.2))
    user.press("Remove")
    user.save()
    assert saved_camera(config)["pot"][0]["polygon"] == [near(0.5, 0.1), [0.8, 0.2], [0.5, 0.8]]


def test_an_area_and_ignored_places_leave_plants_out(sit_down, config):
    user = sit_down()
    whole_px = user.leaf_area()
    user.press("Area")
    user.press("Box", within="Draw the area")
    user.drag((0.01, 0.01), (0.99, 0.5))
    assert user.leaf_area() == pytest.approx(whole_px / 2, rel=0.2)
    user.press("Circle", within="Draw a place to ignore")
    user.drag((0.5, 0.25), (0.66, 0.25))
    assert user.leaf_area() == pytest.approx(whole_px / 3, rel=0.2)
    user.save()
    assert saved_camera(config)["area"] == {"box": near(0.01, 0.01, 0.99, 0.5)}
    assert saved_camera(config)["ignore"] == [{"circle": near(0.5, 0.25, 0.16)}]


def test_the_keyboard_alone_draws_names_moves_and_saves_a_pot(sit_down, config):
    user = sit_down()
    keys = user.page.keyboard
    user.button("Circle").press("Enter")
    user.page.locator(".surface").press("Space")
    keys.press("Shift+ArrowUp")
    keys.press("F2")
    keys.type("dill\n")
    keys.press("Tab")  # to the pot's handle
    keys.press("Shift+ArrowRight")
    keys.press("Escape")
    keys.press("Control+z")
    keys.press("Control+Shift+z")
    keys.press("Control+s")
    expect(user.notice).to_contain_text("Saved to")
    assert saved_camera(config)["pot"] == [
        {"name": "dill", "circle": near(0.5, 0.5 - 10 / 360, 0.07 + 10 / 480)}
    ]

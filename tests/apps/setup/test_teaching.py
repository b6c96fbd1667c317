"""Teaching on the set-up page: the saved table is always that of the strokes that are shown."""

import zipfile

import pytest
from playwright.sync_api import expect

from edge.apps.setup.config_file import own_name
from edge.apps.setup.draft import PageRequest, Stroke
from edge.apps.setup.session import Session
from edge.apps.setup.strokes import PaintedPicture, TableInputs, fit_strokes
from edge.config.analysis import Analysis
from edge.config.colours import BINS, ColourTable
from edge.config.load import load_config
from edge.vision.survey import survey
from edge.vision.teaching.lesson import dice_of
from tests.support.commands import leafedge, save
from tests.support.samples import other_network
from tests.support.setup_page import BLUE_GREY, YELLOW, crop_mask, saved_camera, tray, with_weeds


@pytest.fixture(autouse=True)
def _weeds(config):
    save(config.parent / "frames/1.png", with_weeds(BLUE_GREY))


def dice(config, tint):
    return dice_with(load_config(config).camera[0].colour_table, tint)


def dice_with(table, tint):
    mask = survey(with_weeds(tint), Analysis(colour_table=table)).mask
    return 0 if mask is None else dice_of(mask, crop_mask())


def taught_files(config):
    return sorted(path.suffix for path in config.parent.glob("top-*"))


def table_of(config):
    return (config.parent / saved_camera(config)["colour_table"]).read_bytes()


def test_strokes_are_learnt_and_saved_with_no_further_step(sit_down, config):
    assert dice(config, BLUE_GREY) < 0.8
    user = sit_down()
    user.paint_the_crop()
    user.save()
    assert dice(config, BLUE_GREY) > 0.9
    assert user.leaf_area() == survey(with_weeds(BLUE_GREY), load_config(config).camera[0]).leaf_area_px


def test_a_tap_shows_as_a_dot_and_undo_or_the_eraser_takes_it_from_the_table(sit_down, config):
    user = sit_down()
    user.paint_the_crop()
    user.save()
    good, strokes = table_of(config), user.page.locator(".stroke")
    count = strokes.count()
    user.press("Leaf")
    for take_back in (lambda: user.press("Undo")), (lambda: (user.press("Erase"), user.tap((0.5, 0.17)))):
        user.tap((0.5, 0.17))
        expect(strokes).to_have_count(count + 1)
        assert float(strokes.last.get_attribute("stroke-width")) == pytest.approx(12, abs=1)
        user.save()
        assert table_of(config) != good
        take_back()
        expect(strokes).to_have_count(count)
        user.save()
        assert table_of(config) == good


@pytest.mark.parametrize("discard", ["Remove all teaching", "reload"])
def test_discarded_strokes_never_come_back(sit_down, config, discard):
    user = sit_down()
    user.paint_the_crop()
    user.save()
    good = table_of(config)
    user.press("Remove all teaching")
    user.save()
    assert ("colour_table" in saved_camera(config), taught_files(config)) == (False, [])
    user.press("Leaf")
    user.drag((0.02, 0.96), (0.98, 0.96))
    user.settle()
    user.reload() if discard == "reload" else user.press(discard)
    user.paint_the_crop()
    user.save()
    assert table_of(config) == good


@pytest.mark.parametrize("are_strokes_kept", [True, False], ids=["strokes", "a table alone"])
def test_a_later_sitting_adds_to_the_earlier_and_leaves_no_old_files(sit_down, config, are_strokes_kept):
    save(config.parent / "frames/1.png", with_weeds(YELLOW))
    user = sit_down()
    user.paint_the_crop()
    user.save()
    first_table = table_of(config)
    if not are_strokes_kept:  # as with a table from `leafedge teach`
        next(config.parent.glob("*.strokes")).unlink()
    save(config.parent / "frames/1.png", with_weeds(BLUE_GREY))

    user = sit_down()
    user.paint_the_crop()
    expect(user.page.locator(".painted-list li")).to_have_count(1 + are_strokes_kept)
    user.save()
    assert table_of(config) != first_table
    assert min(dice(config, YELLOW), dice(config, BLUE_GREY)) > 0.9
    assert taught_files(config) == [".colours", ".strokes"]


def test_saving_removes_the_pages_old_files_and_none_of_the_users(config):
    table = ColourTable(1.0, bytes(BINS**3))
    old = config.with_name(own_name("top", table, ".colours"))
    names = "mine.colours", "top-20260515.colours", "top-20260515.strokes", "top-20260516.lens"
    users = [config.with_name(name) for name in names]
    for path in old, old.with_suffix(".strokes"), *users:
        path.write_bytes(table.encode())
    session = Session(config, None, None)
    opened = session.open(PageRequest())
    assert session.save(PageRequest(draft=opened["draft"], version=opened["version"]))["is_saved"]
    assert {path for path in config.parent.iterdir() if path.is_file()} == {config, *users}


def test_a_table_that_is_added_to_learns_what_the_first_strokes_alone_do_not():
    def taught(tint, earlier=None):
        leaf = [Stroke("a", True, 0.02, ((x - 0.04, 0.25), (x + 0.04, 0.25))) for x in (1 / 6, 3 / 6, 5 / 6)]
        strokes = *leaf, Stroke("a", False, 0.02, ((0.02, 0.75), (0.98, 0.75)))
        return fit_strokes(
            TableInputs(earlier, strokes, (("a", PaintedPicture.of("a", with_weeds(tint))),))
        ).table

    first = taught(BLUE_GREY)
    assert dice_with(first, YELLOW) < 0.8
    assert min(dice_with(taught(YELLOW, first), tint) for tint in (BLUE_GREY, YELLOW)) > 0.9


def test_earlier_strokes_are_shown_on_their_own_picture(sit_down, config):
    user = sit_down()
    user.paint_the_crop()
    user.save()
    count, area_px = user.page.locator(".stroke").count(), user.leaf_area()
    save(config.parent / "frames/1.png", tray(20.5).bgr)
    user = sit_down()
    user.press("Teach")
    expect(user.page.locator(".stroke")).to_have_count(0)
    user.activate(user.page.locator(".painted-list .item"))
    expect(user.page.locator(".stroke")).to_have_count(count)
    assert user.leaf_area() == area_px


def test_strokes_that_cannot_be_learnt_stop_the_save(sit_down, config):
    user = sit_down()
    user.press("Teach", "Not leaf")
    user.drag((0.02, 0.5), (0.98, 0.5))
    user.fail_to_save("Mark some leaf and some background")
    expect(user.page.locator(".stroke")).to_have_count(1)
    user.press("Remove the new strokes")
    user.save()
    assert taught_files(config) == []


def test_a_failed_save_leaves_no_table_behind_and_keeps_the_strokes(sit_down, config):
    user = sit_down()
    user.paint_the_crop()
    (in_the_way := config.with_name(".leafedge.toml.draft")).mkdir()
    user.fail_to_save("Is a directory")
    assert taught_files(config) == []
    in_the_way.rmdir()
    user.save()
    assert dice(config, BLUE_GREY) > 0.9


def test_strokes_are_exported_for_teach_and_outlast_the_choice_of_a_network(sit_down, config, tmp_path):
    user = sit_down()
    user.paint_the_crop()
    user.save()
    table = table_of(config)
    with user.page.expect_download() as download:
        user.press("Export the strokes")
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "unzipped")
    leafedge("teach", "pictures", "--strokes", "painted", "--out", "a.colours", cwd=tmp_path / "unzipped")
    assert (tmp_path / "unzipped/a.colours").read_bytes() == table

    config.with_name("top.network").write_bytes(other_network().encode())
    user.field("Network").focus()
    user.field("Network").select_option("top.network")
    user.save()
    assert (saved_camera(config)["network"], taught_files(config)) == ("top.network", [".strokes"])
    user = sit_down()
    user.press("Teach")
    user.field("Network").select_option("")
    user.save()
    assert table_of(config) == table

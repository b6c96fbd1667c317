"""Save on the set-up page writes what is shown, and loses nothing."""

import pytest
from playwright.sync_api import expect

from tests.support.setup_page import SetupPage, near, saved_camera

POTS = """\
pot = [
    { name = "basil", circle = [0.17, 0.25, 0.12] },
    { name = "mint", circle = [0.5, 0.25, 0.12] },
]
"""
COMMENTED = """\
# By the door
[[camera]]
id = "top"
source = "folder"   # for now
path = "frames"

# Sown on Monday
[[camera.pot]]
name = "basil"
circle = [0.17, 0.25, 0.12]   # x, y and radius

# Sown on Friday
[[camera.pot]]
name = "mint"
circle = [0.5, 0.25, 0.12]

# The broker in the shed
[mqtt]
url = "mqtt://127.0.0.1"
"""


def edit_by_hand(config, old, new):
    assert old in config.read_text()
    config.write_text(config.read_text().replace(old, new))


def names(config):
    return [pot["name"] for pot in saved_camera(config)["pot"]]


def test_after_a_failed_write_the_next_save_writes_all_the_work(sit_down, config):
    user, untouched = sit_down(), config.read_text()
    user.press("Add a grid")
    (in_the_way := config.with_name(".leafedge.toml.draft")).mkdir()  # which stops even root
    user.fail_to_save("leafedge.toml: Is a directory")
    user.fail_to_save("leafedge.toml: Is a directory")
    assert config.read_text() == untouched
    in_the_way.rmdir()
    user.save()
    assert saved_camera(config)["grid"]["columns"] == 3


@pytest.mark.parametrize("is_reply_lost", [False, True])
def test_a_save_that_gets_no_answer_can_be_repeated(sit_down, config, is_reply_lost):
    def cut_off(route):
        if is_reply_lost:
            route.fetch()
        route.abort()

    user = sit_down(POTS)
    user.press("Circle")
    user.tap((0.83, 0.75))
    user.page.route("**/api/save", cut_off, times=1)
    user.fail_to_save("no answer")
    user.save()
    assert names(config) == ["basil", "mint", "P1"]


def test_a_hand_edit_outlasts_saves_and_undo(sit_down, config):
    user = sit_down(POTS)
    user.press("Add a grid")
    user.save()
    edit_by_hand(config, '"mint"', '"sage"')
    edit_by_hand(config, "rows = 2", "rows = 4")
    edit_by_hand(config, 'path = "frames"', 'path = "frames"\ninterval_s = 60  # by hand')
    user.drag((0.17, 0.25), (0.17, 0.7))
    user.save()
    expect(user.field("Rows")).to_have_value("4")
    assert saved_camera(config)["pot"][0]["circle"] == near(0.17, 0.7, 0.12)
    user.press("Undo")
    user.save()
    assert saved_camera(config)["pot"][0]["circle"] == [0.17, 0.25, 0.12]
    assert (names(config), saved_camera(config)["grid"]["rows"]) == (["basil", "sage"], 4)
    assert "interval_s = 60  # by hand" in config.read_text()


def test_two_tabs_each_keep_the_others_work(sit_down, config, open_page):
    first = sit_down(POTS)
    second = SetupPage(open_page(first.page.url), touch=first.touch)
    first.tap((0.17, 0.25))
    first.type("Name", "dill")
    first.choose_scale("known")
    first.type("Size of a pixel", "0.5")
    first.save()
    second.press("Circle")
    second.tap((0.83, 0.75))
    second.save()
    assert (names(config), saved_camera(config)["mm_per_px"]) == (["dill", "mint", "P1"], 0.5)
    expect(second.verdict).to_contain_text("cm²")


@pytest.mark.parametrize(("answer", "rows"), [("Keep mine", 3), ("Keep the file's", 5)])
def test_the_user_chooses_when_both_changed_one_thing(sit_down, config, answer, rows):
    user = sit_down("grid = { rows = 2, columns = 3 }\n")
    user.type("Rows", "3")
    user.press("Circle")
    user.tap((0.5, 0.5))
    edit_by_hand(config, "rows = 2", "rows = 5")
    by_hand = config.read_text()
    user.press("Save")
    expect(user.page.get_by_role("dialog")).to_contain_text("changed the grid")
    expect(user.button("Keep mine")).to_be_in_viewport(ratio=1)
    user.press("Cancel")
    expect(user.notice).to_contain_text("Not saved")
    assert config.read_text() == by_hand
    user.press("Save", answer)
    expect(user.notice).to_contain_text("Saved to")
    expect(user.field("Rows")).to_have_value(str(rows))
    assert (saved_camera(config)["grid"]["rows"], names(config)) == (rows, ["P1"])


def test_a_config_that_is_broken_meanwhile_is_left_alone(sit_down, config):
    user = sit_down()
    edit_by_hand(config, '"frames"', '"frames')
    user.press("Add a grid")
    user.fail_to_save("not valid TOML")
    expect(user.verdict).to_contain_text("not valid TOML")
    edit_by_hand(config, '"frames', '"frames"')
    user.save()
    expect(user.verdict).to_contain_text("of leaf")
    assert saved_camera(config)["grid"]["rows"] == 2


def test_comments_and_line_endings_stay_where_they_were(sit_down, config):
    config.write_text(COMMENTED, "utf-8-sig", newline="\r\n")
    user = sit_down()
    user.press("Add a grid")
    user.tap((0.17, 0.25))
    user.nudge("down", 9)
    user.type("Name", "dill")
    user.save()
    grid = "grid = { rows = 2, columns = 3, box = [0.1, 0.1, 0.9, 0.9] }"
    expected = COMMENTED.replace("basil", "dill").replace("0.17, 0.25", "0.17, 0.2752")
    expected = expected.replace('"frames"\n', f'"frames"\n{grid}\n').replace("\n", "\r\n")
    assert config.read_bytes() == expected.encode("utf-8-sig")


def test_an_error_is_in_the_pages_words_and_has_no_measurement_beside_it(sit_down):
    user = sit_down(POTS)
    user.tap((0.5, 0.25))
    user.type("Name", "basil")
    expect(user.verdict).to_have_text('Not measuredTwo pots are named "basil". Rename one.')
    expect(user.page.locator(".pot-list .figure")).to_have_text(["\N{EN DASH}"] * 2)
    expect(user.page.locator("image.mask")).to_have_count(0)
    user.press("Teach")
    user.page.locator(".panel").evaluate("panel => panel.scrollTo(0, panel.scrollHeight)")
    user.fail_to_save("Two pots are named")
    user.press("Add a grid")
    user.tap((0.5, 0.25))
    user.type("Name", "6")  # only the server knows which cells a named pot replaces
    expect(user.verdict).to_have_text('Not measuredTwo pots are named "6".')
    expect(user.page.locator("image.mask")).to_have_count(0)


def test_names_that_differ_only_by_a_space_at_the_end_are_not_saved(sit_down):
    user = sit_down(POTS)
    user.tap((0.5, 0.25))
    user.type("Name", "basil ")
    user.fail_to_save('Two pots are named "basil"')


def test_leaving_with_unsaved_work_asks_first(sit_down):
    user = sit_down()
    user.press("Add a grid")
    asked = []
    user.page.on("dialog", lambda dialog: asked.append(dialog.type))
    user.reload()
    assert asked == ["beforeunload"]


@pytest.mark.parametrize("given", ["frames", "frames/1.png"])
def test_pots_drawn_on_a_picture_make_a_new_config_that_reads_its_folder(sit_down, config, given):
    config.unlink()
    user = sit_down(picture=config.parent / given)
    user.press("Circle")
    user.drag((0.17, 0.25), (0.3, 0.25))
    user.save()
    pots = [{"name": "P1", "circle": near(0.17, 0.25, 0.13)}]
    assert saved_camera(config) == {"id": "top", "source": "folder", "path": "frames", "pot": pots}

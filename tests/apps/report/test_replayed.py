"""The reports of real replays: their pictures, wherever the results go, and their groups."""

import io
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.commands import leafedge, save, scene, table_of, write_config

GRID = {"grid": {"rows": 2, "columns": 3}, "mm_per_px": 2, "layout": "layout.csv"}


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replayed")
    for day in range(10, 18):
        save(folder / f"frames/#1 50%/2027-03-{day}_1200.png", scene(day + 0.5).bgr)
    save(folder / "frames/#1 50%/2027-03-12_2300.png", scene(12.95).bgr)
    (folder / "layout.csv").write_text(
        "pot,water,line\n1,control,a\n2,control,b\n3,control,a\n4,dry,b\n5,dry,a\n6,dry,b\n"
    )
    config = write_config(folder, 1, GRID, device={"timezone": "UTC"})
    leafedge("replay", folder / "frames", "--out", folder / "out", "--config", config)
    return folder / "out"


def test_each_column_of_a_layout_is_in_the_tray_table_whatever_its_title(tmp_path, read):
    save(tmp_path / "frames/2027-03-16_1200.png", scene(16.5).bgr)
    (tmp_path / "layout.csv").write_text("pot,constructor,n / p\n1,a,low\n2,b,low\n3,a,high\n4,b,high\n")
    config = write_config(tmp_path, 1, GRID, device={"timezone": "UTC"})
    leafedge("replay", tmp_path / "frames", "--out", tmp_path / "out", "--config", config)
    reader = read(tmp_path / "out")
    expect(reader['.tray [data-title="constructor"]']).to_have_text(["a", "b", "a", "b", "", ""])
    expect(reader['.tray [data-title="n / p"]']).to_have_text(["low", "low", "high", "high", "", ""])
    expect(reader['.tray [data-title="constructor / n / p"]']).to_have_count(0)


def shown_picture(reader, size=(160, 120)):
    """As it is on the screen, in OpenCV's colours."""
    shot = Image.open(io.BytesIO(reader[".viewer .frame .picture"].screenshot()))
    return np.asarray(shot.convert("RGB").resize(size, Image.Resampling.BOX))[..., ::-1].astype(int)


def assert_shows(reader, day):
    """The frame of that day, and then its overlay, which dims the background and leaves the leaf."""
    truth = scene(day)
    overlaid = shown_picture(reader)
    reader.press("Overlay")
    plain = shown_picture(reader)
    errors = {other: np.abs(plain - scene(other).bgr).mean() for other in (day - 1, day, day + 1)}
    assert min(errors, key=errors.get) == day
    left = overlaid.sum(axis=2) / np.maximum(plain.sum(axis=2), 1)
    assert np.median(left[~truth.mask]) == pytest.approx(0.45, abs=0.05)
    assert np.median(left[truth.mask]) == pytest.approx(1, abs=0.05)


def test_every_frame_has_its_picture_after_the_results_are_moved(tmp_path, replayed, read):
    reader = read(shutil.copytree(replayed, tmp_path / "elsewhere"))
    reader[".slider input"].fill("5")  # which is not among the samples that the page holds
    expect(reader[".viewer h3"]).to_have_text("15 Mar 2027, 12:00")
    assert_shows(reader, 15.5)
    with reader.opened_frame() as frame:
        expect(frame.get_by_role("link")).to_have_text(["Mask"])


def test_the_mask_and_the_original_are_linked_while_they_are_there(replayed, read):
    reader = read(replayed)
    with reader.opened_frame() as frame:
        expect(frame.get_by_role("link")).to_have_text(["Mask", "Original"])
        addresses = frame.get_by_role("link").evaluate_all("links => links.map(link => link.href)")
    name = "#1 50%/2027-03-17_1200.png"
    assert addresses == [
        (replayed / f"masks/{name}.png").as_uri(),
        (replayed.parent / "frames" / name).as_uri(),
    ]


def test_samples_show_the_pots_and_a_declined_frame_shows_its_picture(replayed, read):
    reader = read(replayed)
    expect(reader[".samples .picture"].last.locator("span")).to_have_text(list("123456"))
    expect(reader[".samples .picture"].last.locator("rect")).to_have_count(6)
    reader.press(reader[".declined summary"])
    reader.choose_frame(reader[".declined button"])
    expect(reader[".viewer h3"]).to_have_text("12 Mar 2027, 23:00")
    expect(reader[".viewer img"]).to_have_class(["frame"])


def test_the_page_alone_has_its_charts_and_samples_and_says_what_it_lacks(tmp_path, replayed, read):
    shutil.copy(replayed / "report.html", tmp_path)
    reader = read(tmp_path)
    expect(reader[".samples img.frame"]).to_have_count(6)
    expect(reader[".tray tbody tr"]).to_have_count(6)
    assert len(reader.points(".view .dots.plain")) == 8
    reader[".slider input"].fill("5")
    expect(reader[".viewer .picture"]).to_contain_text("Keep the folder report-files beside this page")


def test_groups_are_compared_as_in_their_table(replayed, read):
    reader = read(replayed)
    row = next(
        row
        for row in table_of(replayed / "groups.csv")
        if (row["date"], row["group"]) == ("2027-03-13", "dry")
    )
    reader[".slider input"].fill("3")
    expect(reader[".groups caption"]).to_contain_text("On 13 Mar 2027")
    expect(reader[".groups tbody th"]).to_have_text(["control", "dry"])
    mean, low, high = (float(row[f"mean_area{end}"]) for end in ("", "_low", "_high"))
    expect(reader[".groups tbody tr"].last).to_contain_text(
        f"{mean:#.3g} ({low:#.3g} to {high:#.3g})".replace(". ", " ").replace(".)", ")")
    )
    expect(reader[".groups tbody tr"].last).to_contain_text(f"{float(row['ratio']) - 1:+.1%}")
    expect(reader[".groups .band"]).to_have_count(2)
    reader[".groups select"].select_option("line")
    expect(reader[".groups tbody th"]).to_have_text(["a", "b"])
    assert reader.sticks_out() == []


def test_a_frame_of_a_video_has_its_picture(tmp_path, read):
    video = cv2.VideoWriter(str(tmp_path / "film.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 1, (160, 120))
    for day in range(10, 18):
        video.write(scene(day + 0.5).bgr)
    video.release()
    leafedge("replay", tmp_path / "film.avi", "--out", tmp_path / "out")
    (tmp_path / "film.avi").unlink()
    reader = read(tmp_path / "out")
    reader.pick("view", reader.points(".view .dots")[5])
    expect(reader[".viewer .source"]).to_contain_text("film.avi, frame 5")
    assert_shows(reader, 15.5)

"""The lists of frames, and that all is whole on a phone and on paper."""

import pytest
from playwright.sync_api import expect

from tests.support.reports import UNMEASURED, hours, made_up, report_of

MARKUP = '<img src=x onerror=alert(1)></script>"a",\n=b'


def test_every_doubtful_frame_is_listed_and_leads_to_its_overlay(tmp_path, read):
    frames = [made_up(number / 24, 1000, confidence=0.66 + number / 1000 + 1e-6) for number in range(6, 200)]
    reader = read(report_of(tmp_path, frames))
    expect(reader.page.locator(".notice b")).to_have_text("134 doubtful frames")
    reader.press("List them")
    expect(reader[".card.doubtful"]).to_be_in_viewport()
    reader.press("Show all", reader[".card.doubtful"])
    expect(reader[".doubtful button"]).to_have_count(134)
    expect(reader[".doubtful button"].first).to_have_text("1 Mar 2027, 06:00 · confidence 0.66")
    reader.choose_frame(reader[".doubtful button"].last)
    expect(reader[".viewer h3"]).to_have_text("6 Mar 2027, 19:00")
    expect(reader[".viewer img.overlay"]).to_be_visible()


def test_each_reason_under_a_status_has_its_own_line_and_frames(tmp_path, read):
    reasons = "it is cut short", "it is a raw file", "it is cut short"
    lost = [made_up(day, 0, status="unreadable", reason=why, **UNMEASURED) for day, why in enumerate(reasons)]
    reader = read(report_of(tmp_path, [*lost, made_up(4, 900)]))
    lines = (
        "Unreadable 2 frames, 1 Mar to 3 Mar 2027it is cut short",
        "Unreadable 1 frame, 2 Mar 2027it is a raw file",
    )
    expect(reader[".declined summary"]).to_have_text(list(lines))
    reader.press(reader[".declined summary"].last)
    reader.choose_frame(reader[".declined button"])
    expect(reader[".viewer"]).to_contain_text("it is a raw file")


def test_frames_with_no_time_are_charted_by_number_or_else_listed(tmp_path, read):
    undated = [made_up(None, [100 * seq, 50], seq=seq) for seq in range(1, 5)]
    reader = read(report_of(tmp_path / "all", undated))
    reader.pick("view", reader.points(".view .dots.plain")[1])
    expect(reader[".view .readout"]).to_contain_text("Frame 2 2.50 cm²")
    expect(reader[".map span"]).to_have_text(["2", "0.500"])

    reader = read(report_of(tmp_path / "some", [made_up(0.5, [900, 900]), *undated]))
    expect(reader[".view"]).to_contain_text("no place for 4 frames with no time")
    reader.choose_frame(reader[".undated button"].last)
    expect(reader[".viewer .values"]).to_contain_text("4.50 cm²")
    expect(reader[".viewer .values"]).not_to_contain_text("Over the day")


def test_pots_whose_names_look_like_guarded_formulas_each_show_once(tmp_path, read):
    names = {"-a": 900, "'-a": 800, "''-a": 700, "'a": 600}
    reader = read(report_of(tmp_path, [made_up(day, names) for day in hours([0, 1])]))
    expect(reader[".tray tbody th"]).to_have_text(list(names))
    expect(reader[".map span"]).to_have_text(["9", "8", "7", "6"])


def test_text_stays_text(tmp_path, read):
    names = {"=1+1": 900, '<b onclick="x">,': 800, "__proto__": 700}
    frames = [made_up(day, names, file=MARKUP) for day in hours([0, 1])]
    reader = read(report_of(tmp_path, [made_up(0, 0, status="dark", reason=MARKUP, **UNMEASURED), *frames]))
    expect(reader[".tray tbody th"]).to_have_text(list(names))
    expect(reader[".map span"]).to_have_text(["9", "8", "7"])
    assert reader[".declined summary .note"].text_content() == MARKUP
    assert reader[".viewer .source span"].text_content() == MARKUP


@pytest.mark.parametrize("media", ["screen", "print"])
def test_nothing_is_clipped(tmp_path, read, media):
    pots = {f"{'Lactuca' * 8}{number}": 900 + number for number in range(30)}
    lost = made_up(0, 0, status="unreadable", reason="x" * 200, **UNMEASURED)
    frames = [made_up(day, pots, traits={"confidence": 0.9}, file="f" * 200) for day in hours(range(4))]
    reader = read(report_of(tmp_path, [lost, *frames]))
    expect(reader[".tray tbody tr"]).to_have_count(24)
    if media == "print":
        reader.page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
        reader.page.emulate_media(media="print")
        expect(reader[".tray tbody tr"]).to_have_count(30)
    assert reader.sticks_out() == []
    is_within_cell = "name => name.parentElement.scrollHeight <= name.parentElement.offsetHeight"
    assert reader[".map b"].first.evaluate(is_within_cell)


def test_on_paper_a_tables_titles_are_plain_text_which_repeats_on_each_sheet(crop, read):
    reader = read(crop)
    expect(reader[".tray thead"]).to_contain_text("Growth a day")
    reader.page.emulate_media(media="print")
    assert "Growth a day" in reader[".tray thead"].inner_text()
    assert reader[".tray thead button"].evaluate_all("all => all.flatMap(b => [...b.getClientRects()])") == []


def test_printing_takes_in_every_camera(tmp_path, read):
    reader = read(report_of(tmp_path, [made_up(0.5, 900, camera=f"c{number}") for number in range(17)]))
    expect(reader.page.locator(".on-paper")).to_contain_text("leaves out the curves of 16 cameras")
    reader.page.evaluate(
        "() => { print = () => { printed = document.querySelectorAll('.samples img.frame').length } }"
    )
    reader.press("Print")
    assert reader.page.wait_for_function("() => window.printed").json_value() == 17
    reader.page.emulate_media(media="print")
    expect(reader.page.locator(".plot:visible")).to_have_count(17)
    expect(reader.page.locator(".on-paper")).to_be_empty()

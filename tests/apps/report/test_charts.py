"""Reading, zooming and saving the report's charts."""

import io
from xml.etree import ElementTree

from PIL import Image
from playwright.sync_api import expect

from tests.support.reports import UNMEASURED, hours, made_up, report_of


def ticks(reader, chart="view"):
    return reader[f".{chart} .x-axis text"].all_text_contents()


def test_a_dot_gives_its_values_and_leads_to_its_frame(tmp_path, read):
    frames = [made_up(day, 40_000 if day == 2.5 else 10_000 + day) for day in hours(range(5), each_day=4)]
    reader = read(report_of(tmp_path, frames))
    reader.pick("view", min(reader.points(".view .dots.plain"), key=lambda place: place[1]))
    expect(reader[".view .readout"]).to_contain_text("3 Mar 2027, 12:00 400 cm², confidence 0.95")
    with reader.opened_frame() as frame:
        expect(frame.locator("h3")).to_have_text("3 Mar 2027, 12:00")
        expect(frame.get_by_alt_text("The frame")).to_be_visible()
        expect(frame.get_by_alt_text("Its overlay")).to_be_visible()
        expect(frame).to_contain_text("400 cm²")


def test_a_curve_names_its_pot_and_its_day(crop, read):
    reader = read(crop)
    reader.pick("pots", reader.points('.pots [data-name="2"] .curve')[12])
    expect(reader[".pots .readout"]).to_contain_text("Pot 2, 13 Mar 2027 44.6 cm², 0.0% a day, from 3 frames")
    with reader.opened_frame("pots") as frame:
        expect(frame.locator("h3")).to_have_text("13 Mar 2027, 11:00")
        expect(frame).to_contain_text("Pot 2 in this frame")


def test_curves_have_colours_and_labels_of_their_own_and_whole_names(tmp_path, read):
    names = "1", "2", "Lollo Rossa from the north bench", "Lollo Rossa from the south bench"
    frames = [
        made_up(day, {name: 1000 * place + 50 * day for place, name in enumerate(names, 1)})
        for day in hours(range(3))
    ]
    reader = read(report_of(tmp_path, frames))
    colours = reader[".pots .curve"].evaluate_all("lines => lines.map(line => getComputedStyle(line).stroke)")
    assert len(set(colours)) == 4
    assert set(reader[".pots text.name"].all_text_contents()) == {"1", "2"}
    for place in ".pots .legend button", ".map b", ".tray tbody th":
        expect(reader[place]).to_have_text(list(names))


def test_an_event_sits_on_its_curve_and_shows_the_pictures_before_and_after(crop, read):
    reader = read(crop)
    [mark] = reader.points(".pots .mark")
    assert mark in reader.points('.pots [data-name="2"] .curve')
    assert reader.points(".view .mark")[0] in reader.points(".view .curve")
    reader.pick("pots", mark)
    expect(reader[".pots .readout"]).to_contain_text("Stalled: Pot 2, 11 Mar 2027")
    with reader.opened_frame("pots") as frame:
        expect(frame.locator(".pair .note")).to_have_text(["Before 8 Mar, 11:00", "After 11 Mar, 11:00"])
        expect(frame.locator(".pair img.frame")).to_have_count(2)


def test_no_frame_is_dropped_from_a_long_series(tmp_path, read):
    outliers = {701: 30_000, 1303: 20_000, 1999: 1000}
    frames = [made_up(number / 144, outliers.get(number, 10_000)) for number in range(2000)]
    reader = read(report_of(tmp_path, frames))
    places = sorted(reader.points(".view .dots.plain"), key=lambda place: place[1])
    for place, area in zip([*places[:2], places[-1]], ["300", "200", "10"], strict=True):
        reader.pick("view", place)
        expect(reader[".view .readout"]).to_contain_text(f" {area} cm²")


def test_frames_with_no_scale_are_marked_and_can_be_seen_in_pixels(tmp_path, read):
    frames = [
        made_up(day, 1000 + 500 * day, **{"leaf_area_cm2": None} if day < 2 else {})
        for day in hours(range(6))
    ]
    reader = read(report_of(tmp_path / "most", frames))
    expect(reader[".view"]).to_contain_text("6 measured frames had no scale")
    reader.pick("view", reader.points(".view .dots.unknown")[0])
    expect(reader[".view .readout"]).to_contain_text("1,188 px, with no scale")
    reader.press("px")
    assert len(reader.points(".view .dots.plain")) == 18

    reader = read(report_of(tmp_path / "one", frames[:7]))
    assert len(reader.points(".view .dots.plain")) == 7


def test_a_declined_frame_is_a_tick_that_says_why(tmp_path, read):
    night = made_up(1.9, 0, status="dark", reason="too little light", **UNMEASURED)
    reader = read(report_of(tmp_path, [made_up(0.5, 900), night, made_up(3.5, 1000)]))
    reader.pick("view", reader.points(".view .dots.unknown")[0])
    expect(reader[".view .readout"]).to_contain_text("2 Mar 2027, 21:36 Dark: too little light")


def test_a_short_series_has_dates_and_the_charts_share_their_axis(tmp_path, read):
    reader = read(report_of(tmp_path, [made_up(day, [900, 1000]) for day in hours([0, 1])]))
    assert {"1 Mar", "2 Mar"} <= set(ticks(reader))
    places = "labels => labels.map(label => [label.textContent, label.getBoundingClientRect().x])"
    reader.points(".view .curve")
    assert reader[".view .x-axis text"].evaluate_all(places) == reader[".pots .x-axis text"].evaluate_all(
        places
    )


def test_charts_zoom_together_by_a_pinch_or_a_sweep(crop, read):
    reader = read(crop)
    whole, dots = ticks(reader), len(reader.points(".view .dots.plain"))
    box, page = reader[".view .stage"].bounding_box(), reader.page
    x, y = box["x"] + box["width"] / 2, box["y"] + 100
    if reader.screen.touch:
        session = page.context.new_cdp_session(page)
        for kind, apart in ("Start", 20), ("Move", 40), ("Move", 70), ("Move", 100), ("End", None):
            fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1) if apart]
            session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    else:
        page.mouse.move(x - 80, y)
        page.mouse.down()
        page.mouse.move(x + 80, y, steps=3)
        page.mouse.up()
    expect(reader[".view .x-axis text"]).not_to_have_text(whole)
    assert 0 < len(reader.points(".view .dots.plain")) < dots / 2
    assert ticks(reader) == ticks(reader, "pots")
    reader.press("Show the whole span")
    expect(reader[".pots .x-axis text"]).to_have_text(whole)


def test_a_keyboard_reads_zooms_and_opens(crop, read):
    reader = read(crop)
    whole, stage = ticks(reader), reader[".pots .stage"]
    for key in "Home", "ArrowRight", "ArrowDown", "ArrowDown", "+":
        stage.press(key)
    expect(reader[".pots .readout"]).to_contain_text("Pot 3, 2 Mar 2027")
    assert ticks(reader) != whole
    stage.press("Enter")
    expect(reader["dialog[open]"]).to_contain_text("Pot 3 in this frame")
    reader.page.keyboard.press("Escape")
    expect(stage).to_be_focused()


def test_steady_growth_is_straight_on_the_logarithmic_axis(crop, read):
    reader = read(crop)
    reader.press("Log")
    first, middle, last = (y for _, y in reader.points('.pots [data-name="1"] .curve')[::6])
    assert first - middle > 30
    assert abs((first - middle) - (middle - last)) < 1


def test_an_empty_pot_reads_zero_on_the_logarithmic_axis(tmp_path, read):
    reader = read(report_of(tmp_path, [made_up(day, [0, 900 + 100 * day]) for day in hours(range(4))]))
    reader.press("Log")
    zero = reader[".pots .plot text"].get_by_text("0", exact=True)
    expect(zero).to_be_visible()
    empty, smallest = (reader.points(f'.pots [data-name="{pot}"] .curve')[0][1] for pot in (1, 2))
    top, height = zero.evaluate("label => [label.getBBox().y, label.getBBox().height]")
    assert smallest < top < empty < top + height


def test_a_chart_is_saved_on_white_with_its_title_and_legend(crop, read):
    reader, saved = read(crop, color_scheme="dark"), {}
    for kind in "SVG", "PNG":
        with reader.page.expect_download() as download:
            reader.press(f"Save as {kind}", reader[".pots"])
        assert download.value.suggested_filename == f"top-each-pot-s-leaf-area-cm².{kind.lower()}"
        saved[kind] = download.value.path().read_bytes()
    assert {"Each pot's leaf area, cm²", "● 6"} <= set(ElementTree.fromstring(saved["SVG"]).itertext())
    assert b"var(" not in saved["SVG"]
    colours = {
        colour: count
        for count, colour in Image.open(io.BytesIO(saved["PNG"])).convert("RGB").getcolors(10**6)
    }
    assert max(colours, key=colours.get) == (255, 255, 255)
    assert colours[0xC9, 0x6A, 0x00] > 1000  # pot 2

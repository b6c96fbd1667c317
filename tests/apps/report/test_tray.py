"""The tray map and the table of pots, and the slider that moves them."""

from playwright.sync_api import expect

from tests.support.reports import hours, made_up, report_of


def test_map_table_and_curves_select_together(crop, read):
    reader = read(crop)
    ways = {
        "3": lambda: reader.press(reader[".map button"].nth(2)),
        "5": lambda: reader.press(reader[".tray tbody tr"].nth(4)),
        "2": lambda: reader.pick("pots", reader.points('.pots [data-name="2"] .curve')[-1]),
    }
    for pot, choose in ways.items():
        choose()
        expect(reader['.map [aria-pressed="true"] b']).to_have_text(pot)
        expect(reader[".tray tr.chosen th"]).to_have_text(pot)
        expect(reader[".pots .line.chosen"]).to_have_attribute("data-name", pot)
        expect(reader[".viewer"]).to_contain_text(f"Pot {pot} in this frame")
    expect(reader[".pots .dots.own"]).to_be_attached()
    assert len(reader.points(".pots .dots.own")) == 42


def test_a_row_gives_one_day_and_dates_it(tmp_path, read):
    frames = [made_up(day, [1000 * int(day + 1), 500]) for day in hours(range(5))]
    reader = read(report_of(tmp_path, [*frames, made_up(4.7, [77, 500])]))
    expect(reader[".tray caption"]).to_contain_text("Area and growth are over the day of 5 Mar 2027")
    expect(reader[".tray tbody tr"].first.locator("td").first).to_have_text("50")
    reader.pick("pots", reader.points('.pots [data-name="1"] .curve')[-1])
    expect(reader[".pots .readout"]).to_contain_text("5 Mar 2027 50 cm²")


def test_the_slider_runs_through_the_life_of_the_crop(crop, read):
    reader = read(crop)
    expect(reader[".tray .tag"]).to_have_text("Stalled 11 Mar")
    reader[".slider input"].fill("4")
    expect(reader[".viewer h3"]).to_have_text("2 Mar 2027, 11:00")
    expect(reader[".tray caption"]).to_contain_text("the day of 2 Mar 2027")
    expect(reader[".map span"].first).to_have_text("12.2")
    expect(reader[".tray .tag"]).to_have_count(0)
    reader.press("The frame before")
    expect(reader[".viewer h3"]).to_have_text("2 Mar 2027, 09:00")
    reader[".slider input"].fill("38")
    reader.press("Play")
    expect(reader[".viewer h3"]).to_have_text("14 Mar 2027, 13:00")
    expect(reader[".slider > button"]).to_have_text("Play")


def test_a_map_of_96_pots_has_their_numbers(tmp_path, read):
    reader = read(
        report_of(tmp_path, [made_up(day, [500 + pot for pot in range(96)]) for day in hours([0, 1])])
    )
    expect(reader[".map b"]).to_have_text([str(pot) for pot in range(1, 97)])
    assert reader[".map b"].evaluate_all(
        "names => names.every(name => name.offsetHeight > 9 && name.offsetHeight < 18)"
    )
    expect(reader[".tray .more"]).to_contain_text("24 of 96 are shown")
    reader.press(reader[".map button"].last)
    expect(reader[".tray tr.chosen th"]).to_have_text("96")
    expect(reader[".pots text.name"]).to_have_text("96")


def test_the_table_sorts_by_a_column(crop, read):
    reader = read(crop)
    reader.press("Area, cm²")
    expect(reader[".tray tbody th"]).to_have_text(list("654312"))


def test_a_trait_shows_with_its_unit_only_where_it_has_values(tmp_path, read):
    reader = read(
        report_of(tmp_path, [made_up(0.5, [900, 800], traits={"confidence": 0.5, "width_mm": 12.5})])
    )
    expect(reader['.tray [data-title="Confidence"]']).to_have_text(["0.50"] * 2)
    reader.press(reader[".map button"].first)
    expect(reader[".viewer .values"]).to_contain_text("Confidence0.50")
    reader.press(reader[".viewer summary"])
    expect(reader[".viewer details"]).to_contain_text("width_mm12.5")
    reader = read(report_of(tmp_path / "none", [made_up(0.5, [900], traits={"confidence": None})]))
    expect(reader[".tray tbody tr"]).to_have_count(1)
    expect(reader[".tray"]).not_to_contain_text("Confidence")


def test_a_row_gives_a_weight_with_its_interval_and_says_what_touches(tmp_path, read):
    traits = {"fresh_g": 52.5, "fresh_g_low": 40.1, "fresh_g_high": 66.6, "touching": True, "neighbour": "2"}
    reader = read(report_of(tmp_path, [made_up(0.5, [900], traits=traits)]))
    expect(reader['.tray [data-title="Fresh weight"]']).to_have_text("52.5 g (40.1 to 66.6)")
    expect(reader['.tray [data-title="Notes"]']).to_have_text("touches 2")

"""What the report opens with: its heading, what needs attention, its cameras and their figures."""

import math
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from edge.apps.report.attention import not_passed, of_present_plants
from edge.model.ids import timestamp
from edge.model.rows import Daily, Event
from tests.support.reports import SOWN, UNMEASURED, hours, made_up, report_of


def event(day, kind, pot=None):
    names = {"schema": 1, "id": f"{kind}{day}", "device": "house1", "camera": "top"}
    return Event(
        **names, captured_at=timestamp(SOWN + timedelta(days=day)), event=kind, pot=pot, detail="seen"
    )


def test_the_page_opens_with_what_needs_attention_and_leads_there(crop, read):
    reader = read(crop)
    notice = reader.page.locator(".notice")
    expect(notice).to_be_in_viewport()
    expect(notice).to_contain_text("Stalled: Pot 2")
    reader.choose_frame(notice.get_by_role("button"))
    expect(reader[".viewer .event"]).to_contain_text("Stalled: Pot 2")
    expect(reader[".tray tr.chosen th"]).to_have_text("2")


def test_the_heading_names_the_dates_and_the_page_says_when_it_was_made(tmp_path, read):
    zone = ZoneInfo("Pacific/Auckland")
    before = datetime.now(zone).replace(second=0, microsecond=0)
    reader = read(
        report_of(tmp_path, [made_up(0.5, 900), made_up(40.5, 1000)], zone=zone), timezone_id="America/Lima"
    )
    expect(reader.page.locator("h1")).to_have_text("Leaf growth, 2 Mar to 11 Apr 2027")
    made = datetime.strptime(reader.page.inner_text(".made").strip(), "From frames · made %d %b %Y, %H:%M")  # noqa: DTZ007
    assert before <= made.replace(tzinfo=zone) <= datetime.now(zone)
    # Summer time ends between them.
    expect(reader[".samples .note"]).to_have_text(["2 Mar 2027, 01:00", "11 Apr 2027, 00:00"])


def test_growth_is_given_over_the_whole_crop_as_well_as_lately(tmp_path, read):
    areas = [1000 * 30 ** min(day / 10, 1) * 0.96 ** max(day - 10, 0) for day in range(15)]
    reader = read(report_of(tmp_path, [made_up(day, areas[int(day)]) for day in hours(range(15))]))
    expect(reader[".figures"]).to_contain_text("Over this crop\xd7 25.5+23.1% a day from 10 cm² on 1 Mar")
    expect(reader[".figures"]).to_contain_text("Latest growth-4.1% a day")


def test_the_headline_is_the_latest_day_after_a_gap_is_filled(tmp_path, read):
    live, gap = (
        [made_up(day, [1000 * int(day + 1)] * 2) for day in hours(days)] for days in ([0, 4, 5], [1, 2, 3])
    )
    reader = read(report_of(tmp_path, live, gap))
    expect(reader[".figures"]).to_contain_text("Leaf area120 cm²median of 6 Mar 2027")
    expect(reader[".viewer h3"]).to_have_text("6 Mar 2027, 13:00")
    expect(reader[".tray tbody tr"].first).to_contain_text("60")
    places = [x for x, _ in reader.points(".view .curve")]
    assert (len(places), places) == (6, sorted(places))


def test_new_plants_do_not_wear_the_events_of_the_old(tmp_path, read):
    def areas(day):
        age = int(day) % 16
        usual = [(1000 + 10 * pot) * math.exp(0.2 * age) for pot in range(9)]
        if day >= 16:
            return usual if age else [0] * 9
        return [min(usual[0], 4000), usual[1] * math.exp(-0.1 * age), usual[2] * (age < 11), *usual[3:]]

    frames = [made_up(day, areas(day)) for day in hours(range(21))]
    before = read(report_of(tmp_path / "before", frames[: 3 * 16]))
    kinds = "Stalled: Pot 1", "Lagging: Pot 2", "Missing: Pot 3"
    assert set(before.page.locator(".notice b").all_text_contents()) == set(kinds)
    expect(before[".tray .tag.open"]).to_have_count(3)

    after = read(report_of(tmp_path / "after", frames))
    expect(after.page.locator(".attention")).to_have_text("Nothing needs attention")
    expect(after[".tray tbody tr"]).to_have_count(9)
    expect(after[".tray .open"]).to_have_count(0)
    after.press("Show all", after[".events"])
    for kind in kinds:
        expect(after[".events"]).to_contain_text(kind)


def test_events_that_have_passed_need_no_attention(tmp_path, read):
    """The plants grow, and at last slow down as they ripen."""
    frames = [
        made_up(day, [1000 * math.exp(min(0.2 * day, 1.2 + 0.03 * day))] * 4) for day in hours(range(12))
    ]
    passed = (
        event(2, "stalled", "1"),
        event(2, "lagging", "2"),
        event(2, "missing", "3"),
        event(2, "camera_moved"),
    )
    reader = read(
        report_of(tmp_path, frames, events=[*passed, event(9, "picked", "4"), event(9, "canopy_closed")])
    )
    expect(reader.page.locator(".notice b")).to_have_text(["Canopy closed"])


@pytest.mark.parametrize("count", [7, 13])
def test_every_camera_has_its_samples(tmp_path, read, count):
    frames = [
        made_up(day, 1000 + number, camera=f"c{number:02}")
        for day in hours(range(2))
        for number in range(count)
    ]
    reader = read(report_of(tmp_path, frames))
    expect(reader.page.locator(".cameras img.frame")).to_have_count(count)
    expect(reader.page.locator(".samples img.frame")).to_have_count(6 * count)
    reader.press(reader.page.locator(".cameras button").last)
    expect(reader["h2"]).to_have_text(f"Camera c{count - 1:02}")
    expect(reader[".samples img.frame"].last).to_be_visible()


def test_a_camera_that_fails_or_measures_nothing_needs_attention(tmp_path, read):
    def lost(camera, status):
        return made_up(3.5, 0, camera=camera, status=status, reason=f"it is {status}", **UNMEASURED)

    frames = [made_up(0.5, 900, camera="a"), made_up(0.5, 900, camera="b")]
    reader = read(
        report_of(tmp_path, [*frames, lost("a", "camera_failed"), lost("b", "fogged"), lost("c", "dark")])
    )
    titles = "The latest frame: camera failed", "Nothing measured since 1 Mar", "No frame has been measured"
    expect(reader.page.locator(".notice b")).to_have_text(list(titles))
    reader.press(reader.page.locator(".notice button").last)
    expect(reader[".declined"]).to_be_in_viewport()
    expect(reader[".declined"]).to_contain_text("it is dark")


def test_a_report_of_nothing_says_so(tmp_path, read):
    expect(read(report_of(tmp_path)).page.locator("main")).to_have_text(re.compile("no readings yet"))


def test_wilting_needs_attention_for_a_week_and_yellowing_until_the_harvest():
    def on(day, events):
        names = {"schema": 1, "id": "day", "device": "house1", "camera": "top", "date": "", "frames": 3}
        row = Daily(**names, captured_at=timestamp(SOWN + timedelta(days=day)), pot="1")
        return {each.event for each in not_passed(of_present_plants(events), [row])}

    events = [event(2, "wilting", "1"), event(2, "yellowing", "1")]
    assert (on(8, events), on(10, events)) == ({"wilting", "yellowing"}, {"yellowing"})
    assert on(8, [*events, event(5, "harvested")]) == set()

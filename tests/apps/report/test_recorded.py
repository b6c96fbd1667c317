"""The report that `watch` keeps, through a real broker."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec
from playwright.sync_api import expect

from tests.support import wait_for
from tests.support.clocks import FakedClock
from tests.support.commands import rows_of, table_of, write_config
from tests.support.reports import made_up

ZONE = ZoneInfo("Asia/Kathmandu")


def read_once(read, out, text):
    """Reload the page until it has been renewed with this text."""
    wait_for((out / "report.html").exists)
    reader = read(out)

    def has_text():
        reader.page.wait_for_timeout(500)
        reader.page.reload()
        reader.page.wait_for_selector("body[data-ready]")
        return text in reader.page.inner_text("body")

    wait_for(has_text)
    return reader


def test_a_recording_crosses_midnight_and_tells_of_a_device_that_died(tmp_path, mosquitto, start, read):
    clock, out = FakedClock(tmp_path), tmp_path / "out"
    midnight = (datetime.now(ZONE) + timedelta(days=2)).replace(hour=0, minute=0, second=0, microsecond=0)

    def set_clock(minutes):
        clock.jump_to((midnight + timedelta(minutes=minutes) - datetime.now(ZONE)) / timedelta(days=1))

    camera = {"id": "top", "source": "simulated", "size": [160, 120], "interval_s": 0.5, "start_day": 16.5}
    cameras, port = [camera | {"grid": {"rows": 2, "columns": 3}}], mosquitto.start().port
    config = write_config(tmp_path, port, cameras=cameras, device={"timezone": ZONE.key})
    set_clock(minutes=-20)
    watcher = start("watch", "--config", config, "--out", out, env=clock.environment)
    wait_for(lambda: "device(s)" in watcher.log)
    daemon = start("run", "--config", config, env=clock.environment)
    wait_for(lambda: len(rows_of(out)) > 1, timeout_s=120)
    set_clock(minutes=5)
    wait_for(lambda: table_of(out / "daily.csv") and rows_of(out)[-1]["daily_area_px"])
    daemon.kill()

    reader = read_once(read, out, "Device house1 is offline")
    today, yesterday = f"{midnight:%-d %b %Y}", f"{midnight - timedelta(days=1):%-d %b %Y}"
    expect(reader.page.locator(".notice")).to_contain_text(f"Its last frame is of {today}, 00:0")
    expect(reader.page.locator(".made")).to_contain_text(f"Recording in out · made {today}, 00:0")
    expect(reader[".figures"]).to_contain_text(f"median of {yesterday}")
    expect(reader[".tray caption"]).to_contain_text(f"over the day of {yesterday}")
    expect(reader[".tray tbody tr"]).to_have_count(6)
    assert f"{midnight:%-d %b}" in reader[".view .x-axis text"].all_text_contents()
    reader[".slider input"].fill("0")
    expect(reader[".viewer h3"]).to_contain_text(f"{yesterday}, 23:4")
    expect(reader[".viewer img.mask"]).to_be_visible()
    expect(reader[".viewer .outlines span"]).to_have_text(list("123456"))
    assert watcher.stop() == 0


def test_the_report_follows_a_last_message_and_a_lost_broker(tmp_path, mosquitto, start, subscribe, read):
    out = tmp_path / "out"
    watcher = start("watch", "--url", f"mqtt://127.0.0.1:{mosquitto.start().port}", "--out", out)
    empty = read_once(read, out, "There are no readings yet")
    sender = subscribe(mosquitto.port)
    for day in -700, -699:
        sender.publish("leafedge/house1/top/stats", msgspec.to_builtins(made_up(day, 900).reading))
    wait_for(lambda: len(rows_of(out)) == 2)
    mosquitto.stop()

    reader = read_once(read, out, "The broker cannot be reached")
    expect(reader[".figures"]).to_contain_text("Frames measured2of 2")
    expect(reader.page.locator(".attention")).to_contain_text("No new frames")
    expect(reader[".viewer .picture"]).to_contain_text("The device sent none")
    empty.press("Show newer readings")
    expect(empty[".figures"]).to_contain_text("Frames measured2of 2")
    assert watcher.stop() == 0
    expect(read(out).page.locator(".made")).to_contain_text("A stopped recording")

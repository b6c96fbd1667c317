"""The subscriber's side."""

import re
from datetime import UTC, datetime

import msgspec
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.apps.watch.fleet import Fleet
from edge.mqtt.inbox import FleetMessage, read_fleet_message
from edge.mqtt.link import Received
from edge.png import encode_mask
from tests.support import wait_for
from tests.support.commands import leafedge, rows_of, save, scene, table_of, write_config
from tests.support.fleet import record_fleet
from tests.support.samples import sample_outcome


def watch(start, mosquitto, out):
    watcher = start("watch", "--url", f"mqtt://127.0.0.1:{mosquitto.port}", "--out", out)
    wait_for(lambda: "device(s)" in watcher.log)
    return watcher


def test_the_live_table_shows_a_device_and_loads_no_compiler(port, daemon, start):
    daemon(port)
    watcher = start("watch", "--url", f"mqtt://127.0.0.1:{port}")
    wait_for(lambda: re.search(r"house1 +online .* top ", watcher.log))
    assert not any("llvmlite" in mapped.path for mapped in psutil.Process(watcher.process.pid).memory_maps())


def test_a_fleet_is_recorded_whole_across_a_killed_recorder(tmp_path, mosquitto):
    assert record_fleet(tmp_path, mosquitto.start().port, devices=20, rounds=6)["readings"] == 120


def test_a_recording_has_the_tables_of_replay(tmp_path, mosquitto, start):
    for day in range(10, 15):
        save(tmp_path / f"frames/2027-03-{day}_1200.png", scene(day + 0.5).bgr)
    save(tmp_path / "frames/2027-03-15_0100.png", scene(15.04).bgr)
    config = write_config(tmp_path, mosquitto.start().port, {"grid": {"rows": 2, "columns": 3}})
    recorded = tmp_path / "recorded"
    watcher = watch(start, mosquitto, recorded)
    for out in ("replayed", "repeated"):
        leafedge("replay", tmp_path / "frames", "--out", tmp_path / out, "--config", config, "--publish")
    wait_for(lambda: len(rows_of(recorded)) == 6 and len(table_of(recorded / "pots.csv")) == 36)
    assert watcher.stop() == 0
    assert re.search(r"house1 +\? +- +-", watcher.log)

    refused = leafedge("replay", tmp_path / "frames", "--out", recorded, "--overwrite", expect=1)
    assert "recording" in refused.stderr

    def both(name):
        return [(tmp_path / out / name).read_text() for out in ("replayed", "recorded")]

    replayed = [row | {"seq": "0"} for row in table_of(tmp_path / "replayed/pots.csv")]
    assert table_of(recorded / "pots.csv") == replayed
    for name in ("daily.csv", "events.csv"):
        assert len(set(both(name))) == 1


def test_untrusted_messages_are_ignored_or_kept_as_text(tmp_path, mosquitto, start, subscribe):
    watcher = watch(start, mosquitto.start(), tmp_path / "deep/out")
    sender = subscribe(mosquitto.port, trusted=False)
    good = msgspec.to_builtins(sample_outcome().reading)
    hostile = [
        ("leafedge/../top/stats", good | {"device": ".."}),
        ("leafedge/other/top/stats", good),
        ("leafedge/house1/top/stats", good | {"id": "../../x"}),
        ("leafedge/house1/top/stats", good | {"leaf_area_px": 10**400}),
        ("leafedge/house1/top/stats", good | {"captured_at": "0001-01-01T00:00+10:00"}),
        ("leafedge/house1/top/stats", good | {"status": "\x1b[2J"}),
        ("leafedge/house1/top/stats", b'{"x":' + b"[" * 100_000),
        ("leafedge/house1/top/pots", []),
        ("leafedge/house1/top/mask", encode_mask(scene().mask, "../../../../escape")),
        ("leafedge/house1/status", b"\x1b[2J"),
    ]
    for topic, payload in hostile:
        sender.publish(topic, payload)
    odd = {"file": "=1+1<script>", "mask_file": "/etc/passwd", "leaf_area_cm2": 5e-324}
    sender.publish("leafedge/house1/top/stats", good | odd)
    wait_for(lambda: rows_of(tmp_path / "deep/out"))
    assert watcher.stop() == 0
    assert f"{len(hostile)} message(s) ignored" in watcher.log
    assert "\x1b" not in watcher.log
    [row] = table_of(tmp_path / "deep/out/frames.csv")
    assert (row["file"], row["mask_file"][:17]) == ("'=1+1<script>", "masks/house1/top/")
    assert not list(tmp_path.rglob("escape*"))
    assert "<script>" not in (tmp_path / "deep/out/report.html").read_text()


@given(st.lists(st.integers(2, 40)))
def test_the_table_counts_the_seqs_that_have_not_come(seqs):
    fleet = Fleet()
    for seq in [1, *seqs]:
        reading = msgspec.structs.replace(sample_outcome().reading, seq=seq)
        fleet.add(FleetMessage("stats", "house1", "top", rows=(reading,)))
    assert int(fleet.lines(datetime.now(UTC))[-1].split()[-1]) == max([1, *seqs]) - len({1, *seqs})


def test_a_replayed_message_is_not_the_latest(tmp_path, mosquitto, start, subscribe):
    watcher, sender = watch(start, mosquitto.start(), tmp_path / "out"), subscribe(mosquitto.port)
    reading = msgspec.to_builtins(sample_outcome().reading)
    sender.publish("leafedge/house1/top/stats", reading | {"seq": 7})
    later = {"id": "replayed", "seq": 0, "captured_at": "2027-04-01T12:00:00.000Z"}
    sender.publish("leafedge/house1/top/stats", reading | later)
    wait_for(lambda: len(rows_of(tmp_path / "out")) == 2)
    assert watcher.stop() == 0
    assert re.search(r"house1 .* top +7 +ok", watcher.log)


def test_only_a_size_is_refused_for_being_negative():
    def read(**changes):
        payload = msgspec.json.encode(msgspec.structs.replace(sample_outcome().reading, **changes))
        return read_fleet_message(
            Received("leafedge/house1/top/stats", payload, retained=False, mid=1, qos=1)
        )

    assert read(days_to_target=-1.5, lens_position=-0.1).rows[0].days_to_target == -1.5
    with pytest.raises(ValueError, match="leaf_area_px"):
        read(leaf_area_px=-1)

"""The daemon's main job, through a real broker."""

import io
import json
import operator
import signal
import socket
import subprocess

import numpy as np
import psutil
import pytest
from PIL import Image

from edge.apps.embedded_broker import free_port
from tests.support import need, wait_for
from tests.support.commands import ONCE, leafedge, rows_of, save, scene, write_config
from tests.support.pages import blocks, without_numbers


@pytest.mark.parametrize("method", ["qga-fcm", "kaco"])
def test_live_and_replayed_frames_give_the_same_masks(tmp_path, port, subscribe, daemon, method):
    heard = subscribe(port)
    running = daemon(port, ONCE | {"method": method, "archive_mb": 10, "mm_per_px": 2})
    wait_for(lambda: len(heard.payloads("/mask")) == 3)
    assert running.stop() == 0
    wait_for(lambda: heard.payloads("/status") == [b"online", b"offline"])

    live = heard.json("/stats")
    assert [(each["seq"], each["status"]) for each in live] == [(1, "ok"), (2, "ok"), (3, "dark"), (4, "ok")]
    assert live[2]["leaf_area_px"] is live[2]["cover"] is None
    masks = {Image.open(io.BytesIO(png)).text["id"]: png for png in heard.payloads("/mask")}
    for source in ("frames", "state/archive"):
        out = tmp_path / f"out-{source[0]}"
        leafedge("replay", tmp_path / source, "--out", out, "--config", tmp_path / "leafedge.toml")
        for reading, replayed in zip(live, rows_of(out), strict=True):
            assert reading["leaf_area_cm2"] == replayed["leaf_area_cm2"]
            if reading["status"] == "ok":
                mask = Image.open(io.BytesIO(masks[reading["id"]]))
                assert (mask.mode, np.count_nonzero(mask)) == ("1", reading["leaf_area_px"])
                assert np.array_equal(mask, Image.open(out / replayed["mask_file"]))
    same = operator.itemgetter("id", "seq", "captured_at", "settings_hash", "method")
    assert list(map(same, rows_of(out))) == list(map(same, live))


def test_mosquitto_sub_gets_a_reading(mosquitto, daemon):
    daemon(mosquitto.start().port)
    command = [need("mosquitto_sub"), *f"-h 127.0.0.1 -p {mosquitto.port} -t leafedge/+/+/stats -C 1".split()]
    assert json.loads(subprocess.check_output(command, timeout=120))["device"] == "house1"


def test_a_broker_that_speaks_only_3_1_1_is_found_out(embedded, subscribe, daemon):
    heard = subscribe(embedded)
    daemon(embedded, ONCE)
    wait_for(lambda: len(heard.readings()) == 4 and heard.health()["backlog"] == 0)
    assert len(heard.payloads("/stats")) == 4


def test_a_restart_goes_on_with_the_next_seq_and_picture(tmp_path, port, subscribe, daemon):
    heard, first = subscribe(port), daemon(port, ONCE)
    wait_for(lambda: len(heard.readings()) == 4)
    first.kill()
    wait_for(lambda: heard.payloads("/status")[-1] == b"offline")
    daemon(port, ONCE)
    save(tmp_path / "frames/frame10.png", scene().bgr)
    wait_for(lambda: len(heard.readings()) == 5)
    assert (heard.readings()[-1]["seq"], heard.readings()[-1]["file"]) == (5, "frame10.png")


def test_a_missing_camera_is_reported_once_and_the_others_carry_on(tmp_path, port, subscribe, daemon):
    heard = subscribe(port)
    cameras = [
        {"id": "usb", "source": "v4l2", "device": str(tmp_path / "video9"), "interval_s": 0.2},
        {"id": "top", "source": "simulated", "size": [160, 120], "interval_s": 0.2},
    ]
    running = daemon(port, cameras=cameras)
    failed, measured = heard.wait_for_readings(2, "usb"), heard.wait_for_readings(2)
    assert {(each["status"], each["leaf_area_px"]) for each in failed} == {("camera_failed", None)}
    assert {each["status"] for each in measured} == {"ok"}
    wait_for(lambda: heard.health()["cameras_down"] == 1)
    assert running.log.count("plugged in") == 1


@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL])
def test_a_hung_or_dead_camera_is_replaced(port, subscribe, daemon, fault):
    heard, running = subscribe(port), daemon(port, {"timeout_s": 2})
    wait_for(heard.readings)
    [child] = running.cameras()
    assert not any("llvmlite" in mapped.path for mapped in child.memory_maps())
    child.send_signal(fault)
    wait_for(lambda: "is back" in running.log and heard.health()["camera_restarts"] == 1)
    assert not child.is_running()
    assert [each["status"] for each in heard.readings()].count("camera_failed") == 1


def has_ended(process):
    return not psutil.pid_exists(process.pid) or process.status() == "zombie"


def test_the_camera_process_ends_with_a_killed_daemon(port, subscribe, daemon):
    heard, running = subscribe(port), daemon(port)
    wait_for(heard.readings)
    [child] = running.cameras()
    running.kill()
    assert wait_for(lambda: has_ended(child))


def test_a_cold_start_compiles_before_it_opens_the_camera_and_not_after_it_is_killed(tmp_path, port, daemon):
    running = daemon(port, env={"NUMBA_CACHE_DIR": str(tmp_path / "cache")})
    wait_for(lambda: list(tmp_path.glob("cache/*/*/*.nbi")))
    children = running.cameras()
    assert {child.cmdline()[-1] for child in children} == {"edge.apps.daemon.warm_up"}
    running.kill()
    assert wait_for(lambda: all(map(has_ended, children)))
    assert not list(tmp_path.glob("cache/*/*/qga_fcm.qga_fcm*"))


def test_a_second_daemon_on_the_same_state_is_refused(tmp_path, port, subscribe, daemon):
    heard = subscribe(port)
    daemon(port)
    wait_for(heard.readings)
    assert "another leafedge" in leafedge("run", "--config", tmp_path / "leafedge.toml", expect=1).stderr


def test_a_reload_takes_good_settings_and_keeps_the_old_ones_on_bad(tmp_path, port, subscribe, daemon):
    heard, running = subscribe(port), daemon(port)
    wait_for(heard.readings)
    [child] = running.cameras()
    write_config(tmp_path, port, {"method": "kaco"})
    running.reload()
    wait_for(lambda: heard.readings()[-1]["method"] == "kaco")
    assert running.cameras() == [child]

    write_config(tmp_path, port, {"method": "otsu"})
    running.reload()
    wait_for(lambda: "old settings stay" in running.log)
    write_config(tmp_path, port, {"id": "side"}, device={"state_dir": "leafedge.toml/state"})
    running.reload()
    wait_for(lambda: running.log.count("old settings stay") == 2)
    assert heard.wait_for_readings(len(heard.readings()) + 3)[-1]["method"] == "kaco"

    write_config(tmp_path, port, {"id": "side"})
    running.reload()
    assert wait_for(lambda: heard.readings("side"))[0]["seq"] == 1


def test_systemd_hears_ready_then_the_watchdog_with_no_broker(tmp_path, daemon):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := f"\0{tmp_path.name}-{id(systemd)}")
        systemd.settimeout(120)
        running = daemon(free_port(), env={"NOTIFY_SOCKET": "@" + address[1:], "WATCHDOG_USEC": "600000"})
        while (line := systemd.recv(200)) != b"READY=1":
            assert b"EXTEND_TIMEOUT_USEC=" in line
        assert [systemd.recv(200) for _ in range(3)] == [b"WATCHDOG=1"] * 3
        running.process.terminate()
        wait_for(lambda: systemd.recv(200) == b"STOPPING=1")
    assert running.process.wait(30) == 0
    assert running.log.count("No broker") == 1


def test_a_change_of_resolution_leaves_cm2_as_it_was(tmp_path, port, subscribe, daemon):
    save(tmp_path / "frames/1.png", scene(width=640, height=480).bgr)
    save(tmp_path / "frames/2.png", scene(width=320, height=240).bgr)
    save(tmp_path / "frames/3.png", scene(width=320, height=180).bgr)
    heard = subscribe(port)
    daemon(port, ONCE | {"mm_per_px": 1})
    large, small, cropped = heard.wait_for_readings(3)
    assert small["leaf_area_cm2"] == pytest.approx(large["leaf_area_cm2"], rel=0.05)
    assert (small["mm_per_px"], cropped["leaf_area_cm2"], cropped["status"]) == (2, None, "ok")


def test_the_demo_ends_by_itself_with_an_overlay(tmp_path):
    printed = leafedge("demo", cwd=tmp_path).stdout
    assert printed.count(" ok ") >= 5
    [sample] = blocks("README.md", "text")
    assert without_numbers(printed[printed.index("leafedge/") :])[:3] == without_numbers(sample)
    assert Image.open(tmp_path / "leafedge-demo/overlay.jpg").size == (640, 480)

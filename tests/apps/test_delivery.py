"""Readings reach subscribers from a full disk, through stock and odd brokers, and after long outages."""

import contextlib
import signal
from pathlib import Path

import pytest
import trustme

from edge.apps.embedded_broker import free_port
from edge.model.constants import MB
from edge.model.messages import Message, Priority
from edge.store.outbox import Outbox
from tests.support import wait_for
from tests.support.commands import ONCE, leafedge, rows_of, write_config
from tests.support.fleet import messages_of

SLOW = {"interval_s": 600}


def leave_waiting(tmp_path, messages):
    with contextlib.closing(Outbox(tmp_path / "state", 100 * MB, 0)) as outbox:
        outbox.put(messages, {})


@pytest.mark.parametrize("state", ["3 MB free", "full", "read-only"])
def test_a_first_start_on_a_bad_disk_sends_every_reading(disk, port, subscribe, daemon, state):
    disk.fill(leaving_bytes=3 * MB if state == "3 MB free" else 0)
    disk.set_writable(state != "read-only")
    heard = subscribe(port)
    running = daemon(port, ONCE | {"archive_mb": 5, "mm_per_px": 1}, device={"min_free_mb": 200})
    wait_for(lambda: len(heard.payloads("/mask")) == 3 and heard.health()["archive_skips"] == 4)
    assert [each["seq"] for each in heard.readings()] == [1, 2, 3, 4]
    assert heard.health()["outbox_in_memory"] == (state != "3 MB free")
    assert running.stop() == 0


def test_a_backlog_is_paced_so_that_a_slow_recorder_on_a_stock_broker_gets_it_all(
    tmp_path, mosquitto, daemon, start, subscribe
):
    mosquitto.start("max_queued_messages 1000")
    recorder = start("watch", "--url", f"mqtt://127.0.0.1:{mosquitto.port}", "--out", tmp_path / "out")
    wait_for(lambda: "device(s)" in recorder.log)
    heard = subscribe(mosquitto.port)
    leave_waiting(tmp_path, [message for seq in range(1, 401) for message in messages_of("old", seq)])
    recorder.process.send_signal(signal.SIGSTOP)
    daemon(mosquitto.port, SLOW, mqtt={"backlog_per_s": 100})
    wait_for(lambda: len(heard.messages) > 500)
    recorder.process.send_signal(signal.SIGCONT)
    assert wait_for(lambda: len(rows_of(tmp_path / "out")) == 401)


def test_live_readings_are_not_held_to_the_pace_of_a_backlog(port, subscribe, daemon):
    heard = subscribe(port)
    daemon(port, {"interval_s": 0.001}, mqtt={"backlog_per_s": 0.1})
    assert heard.wait_for_readings(220)


@pytest.mark.parametrize("refusal", ["size", "acl"])
def test_over_3_1_1_refused_messages_do_not_hold_up_the_rest(tmp_path, mosquitto, subscribe, daemon, refusal):
    if refusal == "size":
        mosquitto.start("message_size_limit 100000")
    else:
        mosquitto.start(acl="topic readwrite #\ntopic deny leafedge/old/top/pots")
    pots = Message("leafedge/old/top/pots", bytes(1_500_000 if refusal == "size" else 900), Priority.POTS)
    heard = subscribe(mosquitto.port)
    leave_waiting(tmp_path, [each for seq in range(1, 31) for each in (pots, messages_of("old", seq)[0])])
    daemon(mosquitto.port, SLOW, mqtt={"protocol": "3.1.1"})
    heard.wait_for_readings(31)
    wait_for(lambda: (health := heard.health())["refusals"] and health["backlog"] == 30)
    assert len(heard.payloads("old/top/stats")) == 30


@pytest.mark.parametrize("scheme", ["ws", "wss"])
def test_websockets(tmp_path, mosquitto, subscribe, daemon, protocol, scheme):
    lines, mqtt = [f"listener {(port := free_port())} 127.0.0.1", "protocol websockets"], {}
    if scheme == "wss":
        (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "own.pem")
        lines += [f"certfile {tmp_path}/own.pem", f"keyfile {tmp_path}/own.pem"]
        mqtt["ca_file"] = "ca.pem"
    heard = subscribe(mosquitto.start(*lines).port)
    leave_waiting(tmp_path, [large := Message("leafedge/house1/large", bytes(range(256)) * 400)])
    daemon(0, ONCE, mqtt=mqtt | {"url": f"{scheme}://127.0.0.1:{port}/mqtt", "protocol": protocol})
    wait_for(lambda: len(heard.readings()) == 4 and heard.health()["backlog"] == 0)
    assert heard.payloads("/large") == [large.payload]
    heard.publish("leafedge/house1/request/pause", {})
    assert wait_for(lambda: heard.json("/response/pause"))[0]["status"] == "ok"


def test_a_broker_without_retained_messages_is_used_and_one_without_qos_1_is_named(
    tmp_path, mosquitto, subscribe, daemon
):
    heard = subscribe(mosquitto.start("retain_available false").port)
    running = daemon(mosquitto.port, ONCE)
    wait_for(lambda: len(heard.readings()) == 4 and heard.payloads("/status") == [b"online"])
    check = "check", "--config", tmp_path / "leafedge.toml"
    assert "no retained messages" in leafedge(*check).stdout
    running.stop()
    mosquitto.start("max_qos 0")
    assert "max_qos" in leafedge(*check, expect=1).stdout
    write_config(tmp_path, 0, mqtt={"url": f"ws://127.0.0.1:{mosquitto.port}"})
    assert "FIX   broker" in leafedge(*check, expect=1).stdout


def test_a_huge_message_takes_little_memory_and_blocks_nothing(
    tmp_path, mosquitto, subscribe, daemon, start, protocol
):
    heard = subscribe(mosquitto.start().port, topics=["leafedge/+/top/stats"])
    running = daemon(mosquitto.port, SLOW, mqtt={"protocol": protocol})
    recorder = start("watch", "--config", tmp_path / "leafedge.toml", "--out", tmp_path / "out")
    wait_for(lambda: "device(s)" in recorder.log and heard.readings())
    before = [peak_bytes(each) for each in (running, recorder)]
    for topic in ("leafedge/other/top/mask", "leafedge/house1/request/capture"):
        heard.publish(topic, bytes(200 * MB))
    heard.publish("leafedge/house1/request/capture", {})
    wait_for(lambda: 2 in [row["seq"] for row in rows_of(tmp_path / "out")])
    assert "too large" in recorder.log
    assert all(
        peak_bytes(each) - was < 100 * MB for each, was in zip((running, recorder), before, strict=True)
    )


def peak_bytes(command):
    with Path(f"/proc/{command.process.pid}/status").open() as status:
        return 1024 * int(next(line for line in status if line.startswith("VmHWM")).split()[1])

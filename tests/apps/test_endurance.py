"""Brokers that refuse, disks and clocks that fail: nothing is lost, and nothing sticks."""

import contextlib
import itertools
import os
import shutil
import time
from pathlib import Path

import pytest
import trustme

from tests.support import need, wait_for
from tests.support.clocks import FakedClock
from tests.support.commands import ONCE, leafedge, save, scene
from tests.support.faults import run_faults


def test_random_faults_alter_nothing_and_lose_nothing_uncounted(request, tmp_path, protocol):
    need("mosquitto")
    disk = request.getfixturevalue("disk") if protocol == "5" else None
    assert run_faults(tmp_path, count=9, seed=1, protocol=protocol, disk=disk)["compared_with_the_disk"]


def test_a_backlog_drains_oldest_first_with_its_capture_times(mosquitto, subscribe, daemon):
    heard = subscribe(mosquitto.start().port)
    mosquitto.stop()
    running = daemon(mosquitto.port, {"archive_mb": 10})
    wait_for(lambda: len(list(mosquitto.folder.parent.glob("state/archive/top/*/*.png"))) > 10)
    back_s = time.monotonic()
    mosquitto.start()
    readings = heard.wait_for_readings(11)
    assert [reading["seq"] for reading in readings] == list(range(1, len(readings) + 1))
    assert readings[9]["monotonic_s"] < back_s
    assert running.log.count("No broker") == 1


@pytest.mark.parametrize("limit", ["max_packet_size", "message_size_limit"])
def test_an_oversize_mask_blocks_nothing_and_is_kept(tmp_path, mosquitto, subscribe, daemon, protocol, limit):
    save(tmp_path / "frames/1.png", scene(20.5, 1600, 1200, rows=8, columns=10).bgr)
    save(tmp_path / "frames/2.png", scene().bgr)
    heard = subscribe(mosquitto.start(f"{limit} 16000").port)
    settings = {"camera": ONCE, "mqtt": {"protocol": protocol, "timeout_s": 2}}
    running = daemon(mosquitto.port, **settings)
    wait_for(lambda: len(heard.readings()) == 2 and heard.payloads("/mask"))
    wait_for(lambda: (health := heard.health())["refusals"] and health["backlog"] == 1)
    assert running.log.count("Holding messages back") == 1
    running.stop()
    mosquitto.start()
    daemon(mosquitto.port, **settings)
    assert wait_for(lambda: max(map(len, heard.payloads("/mask"))) > 16000)


def test_an_acl_denial_keeps_the_readings_until_it_is_lifted(mosquitto, subscribe, daemon, protocol):
    mosquitto.start(acl="topic read #\ntopic write leafedge/house1/health\ntopic write leafedge/+/top/mask")
    heard = subscribe(mosquitto.port)
    running = daemon(mosquitto.port, ONCE, mqtt={"protocol": protocol, "timeout_s": 2})
    wait_for(lambda: len(heard.payloads("/mask")) == 3 and heard.health()["backlog"] == 4)
    wait_for(lambda: "house1/top/stats" in running.log and heard.health()["refusals"] >= 4)
    assert not heard.readings()
    mosquitto.start()
    assert [each["seq"] for each in heard.wait_for_readings(4)] == [1, 2, 3, 4]


def test_a_wrong_password_keeps_the_readings_and_is_not_logged(tmp_path, mosquitto, subscribe, daemon):
    heard = subscribe(mosquitto.start(users={"house1": "right word"}).port, login=("house1", "right word"))
    (tmp_path / "mqtt-password").write_text("wrong-word\n")
    as_service = {"CREDENTIALS_DIRECTORY": str(tmp_path)}
    running = daemon(mosquitto.port, ONCE, mqtt={"username": "house1"}, env=as_service)
    wait_for(lambda: "refused the login" in running.log)
    assert "refused the login" in leafedge("check", "--config", tmp_path / "leafedge.toml", expect=1).stdout
    (tmp_path / "mqtt-password").write_bytes(b"\xef\xbb\xbfright word\r\n")
    wait_for(lambda: len(heard.readings()) == 4)
    assert "wrong-word" not in running.log
    assert "right word" not in running.log


@pytest.mark.parametrize("wrong", ["authority", "name"])
def test_tls_refuses_a_wrong_certificate(tmp_path, mosquitto, subscribe, daemon, wrong):
    ours = trustme.CA()
    ours.cert_pem.write_to_path(tmp_path / "ca.pem")

    def serve(authority, name):
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
        mosquitto.start(f"certfile {tmp_path}/server.pem", f"keyfile {tmp_path}/server.pem")

    serve(ours, "127.0.0.1")
    heard = subscribe(mosquitto.port, ca_file=tmp_path / "ca.pem")
    serve(*{"authority": (trustme.CA(), "127.0.0.1"), "name": (ours, "other.example")}[wrong])
    running = daemon(0, ONCE, mqtt={"url": f"mqtts://127.0.0.1:{mosquitto.port}", "ca_file": "ca.pem"})
    wait_for(lambda: "certificate is not trusted" in running.log)
    serve(ours, "127.0.0.1")
    assert wait_for(lambda: len(heard.readings()) == 4 and len(heard.payloads("/mask")) == 3)


def test_a_corrupt_outbox_is_set_aside_and_no_seq_is_used_again(tmp_path, port, subscribe, daemon):
    heard, first = subscribe(port), daemon(port)
    wait_for(heard.readings)
    first.stop()
    (tmp_path / "state/outbox.sqlite").write_bytes(b"rubbish" * 1000)
    daemon(port)
    wait_for(lambda: heard.readings()[-1]["seq"] > 1000 and heard.health()["outbox_resets"] == 1)
    assert b"rubbish" * 1000 in [path.read_bytes() for path in tmp_path.glob("state/*.corrupt-*")]
    assert len({reading["seq"] for reading in heard.readings()}) == len(heard.readings())


def test_clock_jumps_neither_stall_nor_burst_the_schedule(tmp_path, port, subscribe, daemon):
    clock = FakedClock(tmp_path)
    heard = subscribe(port)
    daemon(
        port,
        cameras=[{"id": "top", "source": "simulated", "size": [96, 72], "interval_s": 0.2}],
        env=clock.environment,
    )
    for jump in (400, -400, 0):
        heard.wait_for_readings(len(heard.readings()) + 4, timeout_s=120)
        clock.jump_to(jump)
    readings = heard.readings()
    assert len({reading["captured_at"][:4] for reading in readings}) == 3
    # However slow the machine, no more readings than slots.
    assert len(readings) <= (readings[-1]["monotonic_s"] - readings[0]["monotonic_s"]) / 0.2 + 5
    assert all(late["seq"] == early["seq"] + 1 for early, late in itertools.pairwise(readings))


def test_a_damaged_kernel_cache_cannot_stop_a_start(tmp_path, port, subscribe, daemon):
    cache = Path(os.environ["NUMBA_CACHE_DIR"])
    copy = shutil.copytree(cache, tmp_path / "cache" / cache.name, copy_function=_copy_if_there)
    heard, own_cache = subscribe(port), {"NUMBA_CACHE_DIR": str(copy.parent)}
    first = daemon(port, env=own_cache)
    wait_for(heard.readings)
    [index], [code] = copy.glob("*/histogram.*.nbi"), copy.glob("*/runs._join*.nbc")
    index.write_bytes(index.read_bytes()[:40])
    code.write_bytes(code.read_bytes()[:600] + bytes(4096) + code.read_bytes()[4696:])
    first.stop()
    count = len(heard.readings())
    daemon(port, env=own_cache)
    assert "ok" in {each["status"] for each in heard.wait_for_readings(count + 7)[-2:]}


def _copy_if_there(source, target):
    """Other tests' processes tidy the cache meanwhile."""
    with contextlib.suppress(FileNotFoundError):
        shutil.copy(source, target)

"""leafedge with real Home Assistant, which runs in an environment of its own."""

import shutil
from pathlib import Path

import msgspec
import pytest

from edge.mqtt import topics
from edge.mqtt.discovery import announcement
from edge.mqtt.discovery_parts import in_parts
from tests.support import wait_for
from tests.support.commands import leafedge, save, scene
from tests.support.hubs import hub
from tests.support.roots import built, conda_python, shell
from tests.support.samples import sample_event

pytestmark = [pytest.mark.platform, pytest.mark.timeout(3600)]

_ITS_PYTHON = "3.14"  # Home Assistant pins libraries that have no build for a later one


def install(home):
    """The harness leaves some libraries unpinned, so they are then set to Home Assistant's own versions."""
    harness = f"uv pip install -q -p {home} --compile-bytecode pytest-homeassistant-custom-component"
    pins = f"{home}/lib/python*/site-packages/homeassistant/package_constraints.txt"
    python = conda_python("linux-64", _ITS_PYTHON) / "bin/python"
    shell(f"uv venv -q -p {python} {home}; {harness}; {harness} -c {pins}")


def run_inside(folder, test, messages, port=None):
    """Run one test of home_assistant.py on these messages."""
    home = built("home-assistant", install)
    given = {"port": port, "messages": [[each.topic, each.payload.hex()] for each in messages]}
    (folder / "given.json").write_bytes(msgspec.json.encode(given))
    shutil.copy(Path(__file__).with_name("home_assistant.py"), folder / "test_inside.py")
    command = f"{home}/bin/python -m pytest -q --show-capture=no -o asyncio_mode=auto test_inside.py::{test}"
    assert "1 passed" in shell(command, cwd=folder)


def test_it_shows_the_values_that_a_daemon_sent(tmp_path, port, subscribe, daemon):
    heard = subscribe(port)
    for day in ("10_1200", "11_1200", "12_1200", "13_0000"):
        save(tmp_path / f"series/2027-03-{day}.png", scene(int(day[:2]) + int(day[3:5]) / 24).bgr)
    pots = [
        {"name": "it's {{ 1/0 }} é", "circle": [0.17, 0.25, 0.1]},
        {"name": "gone", "circle": [0.5, 0.25, 0.1]},
    ]
    (tmp_path / "frames").mkdir()
    for count in (2, 1):
        camera = {"mm_per_px": 2, "target_cm2": 900, "pot": pots[:count]}
        running = daemon(port, camera, home_assistant={"pots": True})
        wait_for(lambda count=count: len(heard.payloads("/config")) == 3 - count)
        running.stop()
    leafedge("replay", "series", "--out", "out", "--config", "leafedge.toml", "--publish", cwd=tmp_path)
    wait_for(lambda: len(heard.payloads("/pots")) == 4)
    run_inside(tmp_path, "test_entities", heard.messages)


def test_it_works_a_running_daemon_through_a_broker(tmp_path, port, subscribe, daemon):
    heard = subscribe(port)
    daemon(port, {"interval_s": 600, "preview": "on-request"})
    wait_for(heard.readings)
    found = [("picked", "1"), ("canopy_closed", None), ("picked", 'it\'s "{{ 1/0 }}" é')]
    found += [("emerged", str(pot)) for pot in range(1000)]
    events = [
        sample_event(id=f"e{place}", event=kind, pot=pot, detail=f"detail {place}")
        for place, (kind, pot) in enumerate(found)
    ]
    run_inside(tmp_path, "test_live", topics.history_of("house1", "top", [], events), port)


def test_it_takes_a_hub_in_parts(tmp_path):
    keys = {"preview": "on-request", "target_cm2": 900}
    before, parts = announcement(hub(32, **keys), {}), in_parts(announcement(hub(256, **keys), {}))
    run_inside(tmp_path, "test_hub", [before, *parts])

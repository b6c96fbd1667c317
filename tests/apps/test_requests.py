"""Requests over MQTT, and Home Assistant's discovery."""

import io

from PIL import Image

from tests.support import wait_for
from tests.support.commands import write_config

SLOW = {"interval_s": 600}
REQUEST = "leafedge/house1/request"


def ask(heard, name, body):
    count = len(heard.json(f"/response/{name}"))
    heard.publish(f"{REQUEST}/{name}", body)
    return wait_for(lambda: heard.json(f"/response/{name}")[count:])[0]


def test_each_request_is_done_and_answered(port, subscribe, daemon):
    heard = subscribe(port)
    daemon(port, SLOW | {"preview": "on-request"})
    wait_for(heard.readings)
    assert not heard.payloads("top/preview")

    answer = ask(heard, "capture", {"camera": "top", "transaction": "t1"})
    assert (answer["status"], answer["transaction"]) == ("ok", "t1")
    assert wait_for(lambda: heard.readings()[1:])[0]["id"] == answer["id"]

    assert ask(heard, "preview", {"transaction": 7})["transaction"] == 7
    assert Image.open(io.BytesIO(heard.payloads("top/preview")[0])).format == "JPEG"

    assert ask(heard, "harvest", {})["status"] == "ok"
    assert wait_for(lambda: heard.json("/events"))[0][0]["event"] == "harvested"
    ask(heard, "capture", {})
    assert [(each["seq"], each["run"]) for each in wait_for(lambda: heard.readings()[2:])] == [(3, 2)]


def test_a_pause_lasts_through_a_restart_until_resumed(port, subscribe, daemon):
    heard, first = subscribe(port), daemon(port)
    wait_for(heard.readings)
    assert ask(heard, "pause", {"camera": "top"})["status"] == "ok"
    first.stop()
    count, healths = len(heard.readings()), len(heard.json("/health"))
    daemon(port)
    wait_for(lambda: len(heard.json("/health")) > healths + 1)
    assert "turned off" in ask(heard, "preview", {})["error"]
    assert (len(heard.readings()), heard.health()["cameras_paused"]) == (count, 1)
    assert not heard.payloads("top/preview")
    ask(heard, "resume", {"camera": "top"})
    heard.wait_for_readings(count + 1)


def test_retained_malformed_and_flooding_requests_do_no_harm(mosquitto, subscribe, daemon):
    heard = subscribe(mosquitto.start().port)
    heard.publish(f"{REQUEST}/pause", {"camera": "top"}, retain=True)
    running = daemon(mosquitto.port, SLOW)
    wait_for(heard.readings)
    not_json = b"PRESS", b"\xff\xfe", b"[" * 3000, b"x" * 1_000_000
    for body in (*not_json, [1], {"camera": "../x"}, {"camera": 5}):
        assert ask(heard, "capture", body)["status"] == "error"
    answer = ask(heard, "capture", {"path": "/etc", "transaction": "t"})
    assert (answer["status"], answer["transaction"]) == ("error", "t")
    assert (len(heard.readings()), heard.json("/response/pause")) == (1, [])

    for _ in range(500):
        heard.client.publish(f"{REQUEST}/capture", b"{}")
    healths = len(heard.json("/health"))
    wait_for(lambda: len(heard.json("/health")) > healths + 4)
    assert 1 < len(heard.readings()) < 100
    assert running.stop() == 0


def test_entities_return_with_home_assistant_and_go_with_their_pots(tmp_path, port, subscribe, daemon):
    heard, per_pot = subscribe(port), {"home_assistant": {"pots": True}}
    running = daemon(port, SLOW | {"grid": {"rows": 1, "columns": 2}}, **per_pot)
    wait_for(lambda: heard.payloads("/mask") and heard.health()["backlog"] == 0)
    heard.publish("homeassistant/status", "online")
    wait_for(lambda: len(heard.json("/config")) == 2 and len(heard.payloads("/mask")) == 2)
    assert len(heard.readings()) == 1

    running.stop()
    running = daemon(port, SLOW | {"grid": {"rows": 1, "columns": 1}}, **per_pot)
    before, after = wait_for(lambda: heard.json("/config")[2:] and heard.json("/config")[1:])
    [removed] = [key for key, entity in after["components"].items() if entity == {"platform": "sensor"}]
    assert before["components"][removed]["name"] == "top pot 2 leaf area"

    write_config(tmp_path, port, SLOW, home_assistant={"discovery": False})
    running.reload()
    wait_for(lambda: heard.payloads("/config")[-1] == b"")


def test_the_device_is_online_and_hears_again_after_a_broker_restart(mosquitto, subscribe, daemon, protocol):
    heard = subscribe(mosquitto.start().port)
    daemon(mosquitto.port, SLOW, mqtt={"protocol": protocol})
    wait_for(lambda: heard.payloads("/mask"))
    mosquitto.stop()
    (mosquitto.folder / "mosquitto.db").unlink()
    late = subscribe(mosquitto.start().port)
    wait_for(lambda: late.payloads("/status") == [b"online"] and late.payloads("/config"))
    assert ask(late, "capture", {})["status"] == "ok"

"""Cameras that push their pictures over MQTT."""

import cv2

from tests.support import wait_for
from tests.support.commands import leafedge, scene, write_config
from tests.support.http_cameras import varied

TOPIC = "cameras/esp32/picture"
CAMERA = {"id": "top", "source": "mqtt", "topic": TOPIC, "interval_s": 0.2, "timeout_s": 2}


def jpeg(day):
    return cv2.imencode(".jpg", scene(day + 0.5).bgr)[1].tobytes()


def push_until_heard(heard, day):
    """A picture that is pushed before the daemon has subscribed goes nowhere."""
    wait_for(heard.client.is_connected)
    count = len(heard.readings())
    for attempt in range(200):
        heard.publish(TOPIC, varied(jpeg(day), attempt))
        try:
            return wait_for(lambda: heard.readings()[count:], timeout_s=3)[0]
        except AssertionError:
            continue
    raise AssertionError("no picture was heard")


def test_only_whole_new_pictures_are_measured_across_a_broker_restart(
    tmp_path, mosquitto, subscribe, daemon, protocol
):
    heard = subscribe(mosquitto.start().port)
    heard.publish(TOPIC, jpeg(30), retain=True)
    running = daemon(mosquitto.port, cameras=[CAMERA | {"rotation": 90}], mqtt={"protocol": protocol})
    wait_for(lambda: heard.json("/health") and heard.health()["cameras_quiet"] == 1)
    assert (heard.readings(), running.cameras()) == ([], [])
    assert "120 x 160" in leafedge("check", "--config", tmp_path / "leafedge.toml").stdout

    for count, picture in enumerate([jpeg(15), jpeg(15), jpeg(16)[:2000], b'{"error": 1}', jpeg(17)], 1):
        heard.publish(TOPIC, picture)
        readings = heard.wait_for_readings(count)
        heard.wait_for_healths(1)
    assert [each["status"] for each in readings] == ["ok", *["camera_failed"] * 3, "ok"]
    assert ("frozen" in readings[1]["reason"], readings[0]["width"]) == (True, 120)
    mosquitto.stop()
    wait_for(lambda: not heard.client.is_connected())
    mosquitto.start()
    assert push_until_heard(heard, 18)["leaf_area_px"] > readings[4]["leaf_area_px"]


def test_a_flood_is_thinned_and_a_paused_camera_keeps_nothing_for_later(port, subscribe, daemon):
    heard = subscribe(port)
    running = daemon(port, cameras=[CAMERA | {"interval_s": 600, "min_gap_s": 600}])
    push_until_heard(heard, 15)
    for name, pictures in ("pause", [jpeg(30)]), ("resume", [varied(jpeg(16), n) for n in range(50)]):
        heard.publish(f"leafedge/house1/request/{name}", {})
        wait_for(lambda name=name: heard.json(f"/response/{name}"))
        for picture in pictures:
            heard.publish(TOPIC, picture)
        heard.wait_for_healths(3)
    assert 1 <= len(heard.readings()) <= 3
    assert running.log.count("pictures are passed over") == 1
    assert all(each["cover"] < scene(25.5).mask.mean() for each in heard.readings())


def test_check_listens_by_itself_when_no_daemon_runs(tmp_path, port, subscribe):
    config = write_config(tmp_path, port, cameras=[CAMERA])
    assert "no picture has come" in leafedge("check", "--config", config, expect=1).stdout
    subscribe(port).publish(TOPIC, jpeg(15), retain=True)
    assert "160 x 120" in leafedge("check", "--config", config).stdout

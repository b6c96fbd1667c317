"""One daemon with many network cameras, some of them broken."""

import itertools
import json

import psutil

from tests.support import wait_for
from tests.support.commands import leafedge, write_config
from tests.support.http_cameras import PASSWORD, SECRET, USER, HttpCameras
from tests.support.rtsp_cameras import RtspCameras

LOGIN = {"username": USER, "password_file": "camera-password"}


def statuses(heard, camera):
    return [reading["status"] for reading in heard.readings(camera)]


def test_broken_cameras_delay_no_other_and_no_password_shows(tmp_path, mosquitto, subscribe, daemon):
    (tmp_path / "camera-password").write_text(PASSWORD + "\r\n")
    (tmp_path / "wrong-password").write_text(PASSWORD + "!")
    heard, shared = subscribe(mosquitto.start().port), {"source": "http", "interval_s": 1, **LOGIN}
    with HttpCameras(login="digest") as http, RtspCameras(tmp_path, login="digest") as rtsp:
        own = {
            "hung": {"url": http.url("hang"), "timeout_s": 600},
            "endless": {"url": http.url("endless")},
            "frozen": {"url": http.url("frozen")},
            "refused": {"url": http.url(), "password_file": "wrong-password"},
            "query": {"url": http.url("reolink?password={password}"), "preview": "always"},
            "stream": {"url": http.url("stream")},
            "tapo": {"source": "rtsp", "url": rtsp.url(), "interval_s": 3},
        }
        cameras = [{"id": name, "preset": "all", **keys} for name, keys in own.items()]
        running = daemon(mosquitto.port, cameras=cameras, preset={"all": shared})
        for name in own.keys() - {"hung"}:
            heard.wait_for_readings(2, name)
        assert {*statuses(heard, "query"), *statuses(heard, "stream"), statuses(heard, "tapo")[0]} == {"ok"}
        assert {*statuses(heard, "endless"), *statuses(heard, "refused")} == {"camera_failed"}
        assert (statuses(heard, "frozen")[:2], statuses(heard, "hung")) == (["ok", "camera_failed"], [])
        assert (running.cameras(), running.log.count("Camera refused is down")) == ([], 1)

        http.stop()
        rtsp.stop()
        wait_for(lambda: heard.health()["cameras_down"] == len(own))
        http.start()
        rtsp.start()
        wait_for(lambda: all(f"Camera {name} is back" in running.log for name in ("query", "stream", "tapo")))

        own["hung"]["timeout_s"] = 1
        cameras = [{"id": name, "preset": "all", **keys} for name, keys in own.items()]
        config = write_config(tmp_path, mosquitto.port, cameras=cameras, preset={"all": shared})
        checked = leafedge("check", "--config", config, expect=1)
        command_line = psutil.Process(running.process.pid).cmdline()
        assert running.stop() == 0
    verdicts = [line.split(":")[0].split() for line in checked.stdout.splitlines() if " camera " in line[:13]]
    assert [name for verdict, _, name in verdicts if verdict == "FIX"] == ["hung", "endless", "refused"]
    said = [running.log, checked.stdout, checked.stderr, *command_line]
    stored = [path.read_bytes() for path in tmp_path.glob("state/*") if path.is_file()]
    for output in [*map(str.encode, said), *stored, *(message.payload for message in heard.messages)]:
        assert SECRET.encode() not in output


def test_a_full_hub_takes_turns_obeys_a_request_for_each_camera_and_reloads(
    tmp_path, mosquitto, subscribe, daemon
):
    heard, names = subscribe(mosquitto.start().port, topics=["leafedge/#"]), [f"c{n}" for n in range(256)]
    with HttpCameras(size=(96, 72)) as http:
        shared = {"source": "http", "interval_s": 3600, "masks": False}
        cameras = [{"id": name, "preset": "all", "url": http.url(f"snapshot/{name}")} for name in names]
        running = daemon(mosquitto.port, cameras=cameras, preset={"all": shared})
        first = [heard.wait_for_readings(1, name)[0]["monotonic_s"] for name in names[:3]]
        assert all(early < late for early, late in itertools.pairwise(first))
        assert len(heard.payloads("/stats")) < 100

        write_config(tmp_path, mosquitto.port, cameras=cameras, preset={"all": shared | {"method": "kaco"}})
        running.reload()
        wait_for(lambda: "Reloaded" in running.log and heard.readings("c0")[1:])
        for name in names:
            heard.client.publish("leafedge/house1/request/capture", json.dumps({"camera": name}), qos=1)
        wait_for(lambda: len(heard.payloads("/response/capture")) == len(names), timeout_s=200)
        assert {answer["status"] for answer in heard.json("/response/capture")} == {"ok"}
        wait_for(
            lambda: {each["camera"] for each in heard.json("/stats") if each["method"] == "kaco"} == {*names}
        )
        assert (running.cameras(), heard.health()["behind"]) == ([], False)


def test_a_reload_beside_a_hung_camera_does_not_take_a_frozen_one_for_well(tmp_path, port, subscribe, daemon):
    heard = subscribe(port)
    with HttpCameras() as http:
        shared = {"source": "http", "interval_s": 0.3, "timeout_s": 600}
        cameras = [shared | {"id": name, "url": http.url(name)} for name in ("frozen", "hang")]
        running = daemon(port, cameras=cameras)
        wait_for(lambda: heard.readings("frozen") and "/hang" in [seen.target for seen in list(http.seen)])
        write_config(tmp_path, port, cameras=cameras, device={"outbox_mb": 100})
        running.reload()
        wait_for(lambda: running.log.count("is device") == 2)
        heard.wait_for_readings(len(heard.readings("frozen")) + 3, "frozen")
    assert statuses(heard, "frozen").count("ok") == 1


def test_health_says_when_the_hub_falls_behind(port, subscribe, daemon):
    heard = subscribe(port)
    with HttpCameras() as http:
        running = daemon(
            port, cameras=[{"id": "top", "source": "http", "url": http.url(), "interval_s": 0.001}]
        )
        wait_for(lambda: heard.readings() and heard.health()["behind"] and heard.health()["missed_slots"])
    assert wait_for(lambda: running.log.count("missing slots")) == 1

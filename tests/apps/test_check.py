"""`leafedge check`, beside a running daemon and without one."""

from pathlib import Path

from edge.apps.check import check
from edge.apps.daemon import control
from edge.apps.setup.draft import PageRequest
from edge.apps.setup.session import Session
from tests.support import wait_for
from tests.support.commands import leafedge, write_config


def test_check_passes_a_sound_device_and_names_each_fault(tmp_path, mosquitto, subscribe, daemon, protocol):
    heard, mqtt = subscribe(mosquitto.start().port), {"protocol": protocol, "timeout_s": 2}
    running = daemon(mosquitto.port, mqtt=mqtt)
    wait_for(heard.readings)
    assert " 160 x 120" in leafedge("check", "--config", tmp_path / "leafedge.toml").stdout
    assert heard.payloads("/status") == [b"online"]
    running.stop()

    mosquitto.start(acl="topic read #")
    config = write_config(tmp_path, mosquitto.port, {"path": "gone"}, mqtt=mqtt, device={"min_free_mb": 1e9})
    printed = leafedge("check", "--config", config, expect=1).stdout
    for fault in ("camera top: cannot read the folder", "broker: publishing was refused", "disk: "):
        assert f"FIX   {fault}" in printed


def test_a_target_that_gives_no_forecast_is_named_by_check_and_the_logs(tmp_path, port, subscribe, daemon):
    heard, running = subscribe(port), daemon(port, {"target_cm2": 900, "pot_target_cm2": 250})
    wait_for(heard.readings)
    config, why = tmp_path / "leafedge.toml", "from target_cm2 and pot_target_cm2 without a scale"
    assert why in running.log
    assert f"note  target of top: no days_to_target {why}" in leafedge("check", "--config", config).stdout
    assert why in leafedge("replay", "frames", "--config", config, "--out", "out", cwd=tmp_path).stderr

    scaled = {"target_cm2": 900, "pot_target_cm2": 250, "mm_per_px": 2}
    write_config(tmp_path, port, scaled)
    running.reload()
    wait_for(lambda: "from pot_target_cm2 without pots" in running.log)
    write_config(tmp_path, port, scaled | {"grid": {"rows": 2, "columns": 3}})
    assert "days_to_target" not in leafedge("check", "--config", config).stdout


def test_check_and_setup_reach_a_service_whose_config_names_no_state_dir(
    tmp_path, port, subscribe, start, monkeypatch
):
    unit = (Path(__file__).parents[2] / "systemd/leafedge.service").read_text()
    assert f"--config {control.SERVICE_CONFIG}\n" in unit
    assert f"StateDirectory={control.SERVICE_STATE_DIR.relative_to('/var/lib')}\n" in unit

    config = write_config(tmp_path, port, cameras=[{"id": "top", "source": "simulated", "size": [160, 120]}])
    config.write_text(config.read_text().replace('state_dir = "state"\n', ""))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(control, "SERVICE_STATE_DIR", tmp_path / "service")
    heard = subscribe(port)
    start("run", "--config", config, env={"STATE_DIRECTORY": str(tmp_path / "service")})
    wait_for(heard.readings)
    # The service's camera keeps the old size, which tells its frames from any that are taken here.
    config.write_text(config.read_text().replace("[160, 120]", "[320, 240]"))

    for services_config, width in (tmp_path / "another.toml", 320), (config, 160):
        monkeypatch.setattr(control, "SERVICE_CONFIG", services_config)
        assert f"{width} x " in dict(check(config))["camera top"].text
        assert Session(config, None, None).picture(PageRequest())["size"][0] == width

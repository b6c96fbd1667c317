"""`leafedge check`, beside a running daemon and without one."""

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

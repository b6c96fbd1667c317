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

"""The `setup` command beside a running daemon, and beside strangers."""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import edge
from edge.config.lens import FORMAT, Lens, LensModel
from tests.support import need, need_root, wait_for
from tests.support.commands import leafedge, save, scene, write_config
from tests.support.setup_page import SetupPage, address_of, call, send, token_of

SERVICE = pwd.getpwnam("nobody")
STRICT_SUDO = "sh", "-c", 'umask 077; exec "$@"', "sh"


def as_service():
    return need("setpriv"), f"--reuid={SERVICE.pw_uid}", f"--regid={SERVICE.pw_gid}", "--clear-groups"


def service_can_read(path):
    return subprocess.run([*as_service(), "cat", path], capture_output=True, check=False).returncode == 0


@pytest.fixture
def device():
    """A folder with the owners and modes that install.sh gives. pytest's own is closed to others."""
    need_root()
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "state").mkdir(0o750)
        shutil.copytree(
            os.environ["NUMBA_CACHE_DIR"], folder / "cache" / Path(os.environ["NUMBA_CACHE_DIR"]).name
        )
        subprocess.run(
            ["chown", "-R", f"{SERVICE.pw_uid}:{SERVICE.pw_gid}", "state", "cache"], cwd=name, check=True
        )
        yield folder


def start_as_service(start, command, config, *options):
    before = as_service()
    if not all(map(service_can_read, [edge.__file__, sys.executable])):  # as for a clone under /root
        before += "--inh-caps=+dac_override", "--ambient-caps=+dac_override"
    env = {"NUMBA_CACHE_DIR": str(config.with_name("cache")), "HOME": str(config.with_name("state"))}
    return start(command, "--config", config, *options, before=before, env=env)


@pytest.mark.timeout(600)  # the service compiles what the copied cache lacks
def test_under_sudo_it_borrows_frames_and_the_service_reads_all_it_writes(
    device, start, port, subscribe, open_page, screen
):
    camera = {"id": "top", "source": "simulated", "size": [480, 360], "interval_s": 600, "start_day": 16.5}
    config = write_config(device, port, cameras=[camera])
    os.chown(config, 0, SERVICE.pw_gid)
    config.chmod(0o640)
    heard, service = subscribe(port), start_as_service(start, "run", config)
    [before] = wait_for(heard.readings, timeout_s=240)
    # The service's camera keeps the old size, which tells its frames from any that setup takes itself.
    config.write_text(config.read_text().replace("[480, 360]", "[240, 180]"))
    url = address_of(start("setup", "--config", config, "--port", 0, before=STRICT_SUDO))
    assert call(url, "picture")["size"] == [480, 360]
    config.write_text(config.read_text().replace("[240, 180]", "[480, 360]"))

    user = SetupPage(open_page(url), touch=screen.touch)
    user.press("Find the grid")
    expect(user.field("Columns")).to_have_value("4")
    user.choose_scale("points")
    user.tap((0.25, 0.5), (0.75, 0.5))
    user.type("Distance", "240")
    user.press("Teach")
    user.tap((3 / 8, 1 / 2), (5 / 8, 1 / 2), (3 / 8, 1 / 6))
    user.press("Not leaf")
    user.drag((0.02, 1 / 3), (0.98, 1 / 3))
    lens = device / "wide.lens"
    lens.write_bytes(Lens(LensModel(FORMAT, (480, 360), 4000.0, (240.0, 180.0), (0.0, 0.0), 400.0)).encode())
    lens.chmod(0o600)
    user.press("Lens")
    user.field("Lens file").focus()
    user.field("Lens file").select_option("wide.lens")
    user.fail_to_save("The service cannot read")
    lens.chmod(0o644)
    user.save()

    written = [config, *device.glob("top-*")]
    assert [path.stat().st_mode & 0o777 for path in written] == [0o640] * 3
    assert all(map(service_can_read, written))
    assert {path.lstat().st_uid for path in (device / "state").rglob("*")} == {SERVICE.pw_uid}
    service.reload()
    [after] = wait_for(lambda: heard.readings()[1:], timeout_s=240)
    assert (before["channel"], after["channel"]) == ("auto", "taught")
    assert after["leaf_area_cm2"] == pytest.approx(user.leaf_area(), rel=0.05)
    assert len(wait_for(lambda: heard.json("/pots"))[0]) == 12
    assert service.stop() == 0


def test_a_new_config_can_be_read_by_the_service_whatever_the_umask(device, start):
    config, picture = device / "new.toml", save(device / "a.png", scene().bgr)
    url = address_of(
        start("setup", "--config", config, "--picture", picture, "--port", 0, before=STRICT_SUDO)
    )
    opened = call(url, "open")
    assert call(url, "save", draft=opened["draft"], version=opened["version"])["is_saved"]
    assert service_can_read(config)


def test_a_user_who_cannot_reach_the_service_is_told_to_use_sudo(device, start):
    (device / "closed").mkdir(0o750)
    camera = {"id": "top", "source": "v4l2", "device": str(device / "no-such-camera")}
    config = write_config(device, 1, cameras=[camera], device={"state_dir": "closed"})
    url = address_of(start_as_service(start, "setup", config, "--port", 0))
    assert call(url, "picture")["error"].endswith("run this with sudo")


def test_the_page_and_check_give_the_cm2_that_the_daemon_publishes(tmp_path, port, subscribe, daemon, start):
    save(tmp_path / "frames/1.png", scene(width=640, height=480).bgr)
    save(tmp_path / "frames/2.png", scene(width=320, height=240).bgr)
    heard, running = subscribe(port), daemon(port, {"loop": False, "mm_per_px": 1})
    [published] = wait_for(lambda: heard.readings()[1:])
    (tmp_path / "frames/1.png").unlink()
    config = tmp_path / "leafedge.toml"
    url = address_of(start("setup", "--config", config, "--port", 0))

    def shown(mm_per_px):
        draft = {"settings": {"mm_per_px": mm_per_px}}
        return call(url, "measure", draft=draft, picture=call(url, "picture")["key"])

    def assert_agreed():
        assert shown(1)["leaf_area_cm2"] == published["leaf_area_cm2"]
        assert f"{published['leaf_area_cm2']:.1f} cm²" in leafedge("check", "--config", config).stdout

    assert (published["mm_per_px"], shown(3)["mm_per_px"]) == (2, 3)
    assert_agreed()
    running.stop()
    assert_agreed()
    save(tmp_path / "frames/2.png", scene(width=320, height=180).bgr)
    assert "the scale is for 640 x 480 frames" in leafedge("check", "--config", config, expect=1).stdout


def test_strangers_other_sites_and_bad_settings_are_refused(tmp_path, start):
    config, picture = tmp_path / "new.toml", save(tmp_path / "a.png", scene().bgr)
    url = address_of(start("setup", "--config", config, "--picture", picture, "--port", 0))
    token, version = token_of(url), call(url, "open")["version"]

    def status(method, path, headers, body="{}"):
        return send(url, method, path, headers, body).status

    def saving(**draft):
        return json.dumps({"version": version, "draft": draft})

    assert urlsplit(url).hostname == "127.0.0.1"
    assert status("GET", "/", {}) == status("GET", "/?token=%ff", {}) == 403
    assert status("POST", "/api/save", {}) == status("POST", "/api/save", {"X-Token": "guess"}) == 403
    for header in (
        {"Origin": "http://other.example"},
        {"Host": "other.example"},
        {"Origin": "\xff"},
        {"X-Token": "\xff"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert status("POST", "/api/save", token | header) == 403
    for body in (
        "not json",
        b'{"draft": {"settings": {"\xff": 1}}}',
        saving(settings={"grid": {"rows": 0, "columns": 1}}),
        saving(lens="a.png"),
        saving(strokes=[{"picture": "unknown", "leaf": True, "width": 0.1, "points": [[0, 0]]}]),
    ):
        assert status("POST", "/api/save", token, body) == 400
    assert status("POST", "/api/save", token | {"Content-Length": "2000001"}, "") == 413
    assert not config.exists()
    assert status("POST", "/api/save", token, saving()) == 200
    assert config.exists()

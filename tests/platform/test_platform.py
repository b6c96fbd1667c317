"""leafedge on the real parts of a Pi's software. docs/development.md says what these need."""

import json
import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.support import wait_for
from tests.support.commands import leafedge, rows_of, save, scene
from tests.support.roots import built, install, installed, shell

pytestmark = [pytest.mark.platform, pytest.mark.timeout(3600)]
HERE = Path(__file__).parent

CAPTURES = """
import json, pathlib, edge
from edge.capture.source import Ask
from edge.capture.supervisor import Supervisor
from edge.config.camera import PiCamera
from edge.model import CameraError

def attempt(camera):
    try:
        return edge.segment(camera.capture(Ask()).pixels).cover
    except CameraError as error:
        return str(error)

seen, cable = {}, pathlib.Path("/tmp/loose-cable")
for name, interval_s in ("resting", 300), ("streaming", 1):
    camera = Supervisor(PiCamera(id="top", size=(640, 480), interval_s=interval_s, timeout_s=6))
    seen[name] = [attempt(camera) for _ in range(3)]
    cable.touch()
    seen[name + " hung"] = attempt(camera)
    cable.unlink()
    seen[name].append(attempt(camera))
    camera.close()
seen["absent"] = attempt(Supervisor(PiCamera(id="top", device=5)))
print(json.dumps(seen))
"""


def test_capture_through_the_real_picamera2():
    root = installed("trixie")
    shutil.rmtree(root / "opt/frames", ignore_errors=True)
    # A prime, so that two captures seldom show one picture, as a frozen camera would.
    for number in range(23):
        save(root / f"opt/frames/{number}.jpg", scene(18.5 + number / 1000, 640, 480).bgr)
    (virtual := root / "usr/share/libcamera/pipeline/virtual").mkdir(parents=True, exist_ok=True)
    formats = [{"width": 640, "height": 480, "frame_rates": [30]}]
    camera = {"model": "bench", "frames": {"path": "/opt/frames"}, "supported_formats": formats}
    (virtual / "virtual.yaml").write_text(json.dumps({"Cam0": camera}))
    shell(
        "uv pip install -q --python-version 3.13 --target opt/site --no-deps "
        "picamera2==0.3.38 simplejpeg piexif videodev2",
        cwd=root,
    )
    shutil.copy(HERE / "virtual_camera.py", root / "opt/site/sitecustomize.py")
    (root / "opt/captures.py").write_text(CAPTURES)
    run = "PYTHONPATH=/opt/site chroot . /opt/leafedge/current/bin/python /opt/captures.py"
    seen = json.loads(shell(f"unshare -m sh -c 'mount -t proc proc proc && {run}'", cwd=root))
    for name in ("resting", "streaming"):
        assert seen[name] == pytest.approx([scene(18.5, 640, 480).mask.mean()] * 4, rel=0.08)
        assert "stopped giving frames" in seen[f"{name} hung"]
    assert "cannot open camera 5" in seen["absent"]


@pytest.mark.parametrize("release", ["bookworm", "trixie"])
def test_the_installed_unit_under_a_real_systemd(release):
    root = installed(release)
    shutil.copy(HERE / "drive_unit.sh", root / "opt")
    printed = shell(f"bash {HERE}/boot_systemd.sh", cwd=root, timeout=900)
    assert (root / "opt/unit.log").read_text().splitlines() == [
        "ready active",
        "system numpy kept",
        "password arrives",
        "clock readable",
        "reload active",
        "watchdog restarted",
        "damaged cache active",
        "stop success",
        "bad config 78 failed",
    ], printed


def test_an_upgrade_keeps_config_and_state():
    root = installed("bookworm")
    names = "etc/leafedge/leafedge.toml", "etc/leafedge/mqtt-password", "var/lib/leafedge/mine"
    kept = [root / name for name in names]
    for path in kept:
        path.write_text("# mine")
    install("bookworm")
    assert [path.read_text() for path in kept] == ["# mine"] * 3
    assert len(list(root.glob("opt/leafedge/venv-*"))) == 1


@pytest.mark.parametrize("processor", ["cortex-a53", "cortex-a76"], ids=["Pi 3", "Pi 5"])
def test_masks_on_aarch64_match(tmp_path, processor):
    arm = built(
        "arm64",
        """
        mmdebstrap --variant=extract --arch=arm64 --include=python3,libstdc++6,libgomp1 \\
            bookworm arm64 $MIRROR
        uv pip install -q --target arm64/site --python-version 3.11 \\
            --python-platform aarch64-manylinux_2_36 \\
            --only-binary :all: numpy==1.24.2 -r $PROJECT/pyproject.toml
        """,
    )
    for lamp in ("daylight", "magenta", "sodium"):
        lit = scene(19.5, 640, 480, lamp=lamp, cultivars=("green", "red"))
        save(tmp_path / f"frames/{lamp}.png", lit.bgr)
    config = '[[camera]]\nid = "top"\nsource = "v4l2"\ngrid = { rows = 2, columns = 3 }'
    (tmp_path / "c.toml").write_text(config)
    # numba would ask /proc/cpuinfo, which under qemu is the host's.
    python = (
        f"NUMBA_CACHE_DIR={arm}/cache NUMBA_CPU_NAME={processor} NUMBA_CPU_FEATURES= "
        f"qemu-aarch64-static -cpu {processor} -L {arm} -E PYTHONHOME={arm}/usr "
        f"-E PYTHONPATH={arm}/site:$PROJECT {arm}/usr/bin/python3.11"
    )
    for method in ("qga-fcm", "kaco"):
        replay = ["replay", "frames", "--config", "c.toml", "--method", method, "--jobs", "1", "--out"]
        shell(f"{python} -m edge {' '.join(replay)} arm-{method}", cwd=tmp_path)
        leafedge(*replay, f"here-{method}", cwd=tmp_path)
        for row in rows_of(tmp_path / f"here-{method}"):
            here = cv2.imread(str(tmp_path / f"here-{method}" / row["mask_file"]), 0)
            there = cv2.imread(str(tmp_path / f"arm-{method}" / row["mask_file"]), 0)
            print(method, row["file"], np.count_nonzero(here != there), "of", row["leaf_area_px"])
            assert np.count_nonzero(here != there) <= 0.001 * row["leaf_area_px"]


def test_real_home_assistant_shows_the_values(tmp_path, port, subscribe, daemon):
    """Records a real daemon's messages, and plays them to Home Assistant in a Python of its own."""
    python = os.environ.get("HOME_ASSISTANT_PYTHON", "3.14")
    home = built(
        "home-assistant",
        f"uv venv -q -p {python} home-assistant; "
        "uv pip install -q -p home-assistant pytest-homeassistant-custom-component",
    )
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
    messages = [[each.topic, each.payload.hex()] for each in heard.messages]
    (tmp_path / "messages.json").write_text(json.dumps(messages))
    shutil.copy(HERE / "home_assistant.py", tmp_path / "test_inside.py")
    printed = shell(f"{home}/bin/python -m pytest -q -o asyncio_mode=auto test_inside.py", cwd=tmp_path)
    assert "1 passed" in printed

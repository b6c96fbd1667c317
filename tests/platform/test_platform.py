"""leafedge on the real parts of a Pi's software. docs/development.md says what these need."""

import json
import shlex
import shutil
import tomllib
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.support.commands import leafedge, rows_of, save, scene
from tests.support.roots import (
    PROJECT,
    VERSION,
    boot,
    conda_python,
    debian,
    debian_with_libcamera,
    inside,
    installed,
    new_root,
    shell,
)

pytestmark = [pytest.mark.platform, pytest.mark.timeout(3600)]
HERE = Path(__file__).parent
on_each_release = pytest.mark.parametrize("release", ["bookworm", "trixie"])

# The release whose devices ran on the system's Python and numpy.
OLD_RELEASE = "3e6c79a"

CAPTURES = """
import json, pathlib, edge
from edge.capture.source import FrameRequest
from edge.capture.supervisor import Supervisor
from edge.config.camera import PiCamera
from edge.model.errors import CameraError

def attempt(camera):
    try:
        return edge.segment(camera.capture(FrameRequest()).pixels).cover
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


@on_each_release
def test_capture_through_the_real_picamera2(release):
    root = installed(debian_with_libcamera(release))
    save(root / "opt/frames/0.jpg", scene(18.5, 640, 480).bgr)
    (virtual := root / "usr/share/libcamera/pipeline/virtual").mkdir(parents=True, exist_ok=True)
    formats = [{"width": 640, "height": 480, "frame_rates": [30]}]
    camera = {"model": "bench", "frames": {"path": "/opt/frames"}, "supported_formats": formats}
    (virtual / "virtual.yaml").write_text(json.dumps({"Cam0": camera}))
    [hook] = root.glob("etc/python3.*/sitecustomize.py")
    shutil.copy(HERE / "virtual_camera.py", hook)
    python = hook.parent.name
    shell(
        f"uv pip install -q --python-version {python.removeprefix('python')} --no-deps "
        f"--target {root}/usr/local/lib/{python}/dist-packages picamera2 simplejpeg piexif videodev2"
    )
    (root / "opt/captures.py").write_text(CAPTURES)
    seen = json.loads(inside(root, "/opt/leafedge/current/bin/python /opt/captures.py"))
    for name in ("resting", "streaming"):
        assert seen[name] == pytest.approx([scene(18.5, 640, 480).mask.mean()] * 4, rel=0.08)
        assert "stopped giving frames" in seen[f"{name} hung"]
    assert "cannot open camera 5" in seen["absent"]


@on_each_release
def test_the_installed_unit_under_a_real_systemd(release):
    seen, journal = boot(installed(debian(release)), HERE / "drive_unit.sh")
    assert seen == [
        "ready active",
        "no system library",
        "password arrives",
        "waits for videodev",
        "waits for mc",
        "clock readable",
        "reload active",
        "watchdog restarted",
        "damaged cache active",
        "stop success",
        "bad config 78 failed",
    ], journal


@on_each_release
def test_a_running_old_release_upgrades_and_delivers_its_waiting_readings(release):
    root = new_root(debian(release), "upgraded")
    shell(f"git -C $PROJECT archive --prefix=old/ {OLD_RELEASE} | tar -x", cwd=root)
    inside(root, "/old/systemd/install.sh && apt-get install -y mosquitto mosquitto-clients")
    # The booted root has no network, so pip and uv get files in place of their servers.
    builders = tomllib.loads((PROJECT / "pyproject.toml").read_text())["build-system"]["requires"]
    wanted = shlex.join(["/src", "uv", *builders])
    inside(root, f"/opt/python/bin/python -m pip download -q --only-binary :all: -d /opt/wheels {wanted}")
    offer_python_to_uv(root)

    seen, journal = boot(root, HERE / "drive_upgrade.sh")
    assert seen == [
        "hidden Python refused, old release runs on",
        "failed download explained, old release runs on",
        "failed pip, old release runs on",
        f"upgraded active Python {VERSION} in /opt/leafedge/python",
        "reinstalled active",
        "environments 1",
        "config kept",
        "new device inactive enabled, 0 files",
    ], journal
    waiting, heard = ((root / f"opt/{name}.jsonl").read_text().splitlines() for name in ("waiting", "heard"))
    assert len(waiting) >= 5
    assert heard[: len(waiting)] == waiting
    numbers = sorted({json.loads(line)["seq"] for line in heard})
    assert numbers == list(range(1, numbers[-1] + 1))
    assert json.loads(heard[-1])["status"] == "ok"


def offer_python_to_uv(root):
    """Pack /opt/python as uv's downloads are packed, and list it in /opt/downloads.json."""
    release = inside(root, "/opt/python/bin/python -V").split()[1]
    major, minor, patch = map(int, release.split("."))
    shell("tar -C opt -c python | gzip -1 >opt/python.tar.gz && mv opt/python root/python", cwd=root)
    build = {"name": "cpython", "arch": {"family": "x86_64"}, "os": "linux", "libc": "gnu"}
    build |= {"major": major, "minor": minor, "patch": patch, "url": "file:///opt/python.tar.gz"}
    (root / "opt/downloads.json").write_text(json.dumps({f"cpython-{release}-linux-x86_64-gnu": build}))


@pytest.mark.parametrize("processor", ["cortex-a53", "cortex-a76"], ids=["Pi 3", "Pi 5"])
def test_masks_on_aarch64_match(tmp_path, processor):
    arm = conda_python("linux-aarch64")
    shell(
        f"uv pip install -q --target site --python-version {VERSION} --only-binary :all: "
        "--python-platform aarch64-manylinux_2_36 -r $PROJECT/pyproject.toml",
        cwd=tmp_path,
    )
    for lamp in ("daylight", "magenta", "sodium"):
        lit = scene(19.5, 640, 480, lamp=lamp, cultivars=("green", "red"))
        save(tmp_path / f"frames/{lamp}.png", lit.bgr)
    config = '[[camera]]\nid = "top"\nsource = "v4l2"\ngrid = { rows = 2, columns = 3 }'
    (tmp_path / "c.toml").write_text(config)
    # numba would ask /proc/cpuinfo, which under qemu is the host's.
    python = (
        f"NUMBA_CACHE_DIR={tmp_path}/cache NUMBA_CPU_NAME={processor} NUMBA_CPU_FEATURES= "
        f"qemu-aarch64-static -cpu {processor} -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH={arm}/lib "
        f"-E PYTHONPATH={tmp_path}/site:$PROJECT {arm}/bin/python{VERSION}"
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

"""The kernels that one start compiles serve the next."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import edge
from edge.apps.daemon.warm_up import PARTS
from tests.support import wait_for
from tests.support.commands import Process, write_config

A_START = """
from edge.store import kernel_cache
kernel_cache.prepare()
print(kernel_cache.warm_marker("all").exists())
import edge.vision.histogram, numpy
edge.vision.histogram.histogram_of(numpy.zeros(9, numpy.uint8))
kernel_cache.seal()
kernel_cache.warm_marker("all").touch()
"""


def test_a_second_start_with_pots_compiles_nothing(tmp_path, port, subscribe):
    config, cache = write_config(tmp_path, port, {"grid": {"rows": 2, "columns": 3}}), tmp_path / "cache"

    def kernels_after_a_start():
        heard = subscribe(port)
        before = len(heard.payloads("/pots"))
        daemon = Process(tmp_path / "log", "run", "--config", config, env={"NUMBA_CACHE_DIR": str(cache)})
        try:
            wait_for(lambda: len(heard.payloads("/pots")) > before + 3, 200)
        finally:
            daemon.stop()
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.nb[ic]")}

    first = kernels_after_a_start()
    assert first
    assert kernels_after_a_start() == first


def test_the_parts_share_no_kernel_and_leave_none_for_the_daemon_to_compile(tmp_path):
    def kernels_after(script, cache):
        settings = "Analysis(grid=Grid(rows=2, columns=3), mm_per_px=0.5)"
        imports = "from edge.apps.daemon.warm_up import *; from edge.capture.greenhouse import Greenhouse"
        script = f"{imports}; settings = {settings}; {script}"
        subprocess.run(
            [sys.executable, "-c", script], env=os.environ | {"NUMBA_CACHE_DIR": str(cache)}, check=True
        )
        return {path.relative_to(cache) for path in cache.rglob("*.nb[ic]")}

    of_parts = [kernels_after(f"PARTS['{part}'](settings)", tmp_path / part) for part in PARTS]
    together = set().union(*of_parts)
    assert len(together) == sum(map(len, of_parts))

    for part in PARTS:
        shutil.copytree(tmp_path / part, tmp_path / "all", dirs_exist_ok=True)
    crowded_tray = "survey(Greenhouse(640, 480, rows=2, columns=3).render(26.5).bgr, settings)"
    assert kernels_after(crowded_tray, tmp_path / "all") == together


def test_a_reinstall_is_not_taken_for_warm(tmp_path):
    """The daemon would compile in its own process, and keep the compiler's memory until it stopped."""

    def was_warm(folder):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(folder)}
        return subprocess.check_output([sys.executable, "-P", "-c", A_START], env=env, text=True) == "True\n"

    for name in ("old", "new"):
        shutil.copytree(Path(edge.__file__).parent, tmp_path / name / "edge")
    assert [was_warm(tmp_path / name) for name in ("old", "old", "new", "new")] == [False, True, False, True]
    (tmp_path / "new/edge/vision/histogram.py").touch()
    assert not was_warm(tmp_path / "new")

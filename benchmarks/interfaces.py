"""Start-up, speed and memory of each command, as a user meets them."""

import json
import re
import statistics
import sys
import time
import urllib.request
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import psutil

from benchmarks.timing import leafedge, race, run, seconds
from tests.support import wait_for
from tests.support.brokers import Mosquitto, Subscriber
from tests.support.commands import Process, write_config

_GRID = {"grid": {"rows": 4, "columns": 5}}
_MIB = 2**20


def measure(picture: Path, folder: Path) -> Iterator[tuple[str, str]]:
    (folder / "frames").mkdir()
    for number in range(200):
        (folder / f"frames/{number}{picture.suffix}").symlink_to(picture)
    config = write_config(folder, 1, _GRID)
    yield "`--help`", f"{statistics.median(leafedge('--help')[0] for _ in range(9)):.2f} s"
    segment = "segment", picture, "--config", config, "--out", folder / "one"
    yield "`segment`, warm", f"{min(leafedge(*segment)[0] for _ in range(3)):.1f} s"
    api = f"import edge; edge.segment(edge.read_picture({str(picture)!r}))"
    yield (
        "Python, from import to a first result, warm",
        f"{min(run(sys.executable, '-c', api)[0] for _ in range(3)):.1f} s",
    )

    replay = "replay", folder / "frames", "--config", config, "--out", folder / "out", "--overwrite", "--jobs"
    (one_s, _), (two_s, peak_mib) = (min(leafedge(*replay, jobs) for _ in range(2)) for jobs in (1, 2))
    yield "`replay` of 200 frames with its report, one core", f"{one_s:.1f} s"
    yield "The same on two cores", f"{two_s:.1f} s ({one_s / two_s:.2f}x), {peak_mib:.0f} MiB"
    yield from _setup_page(config, picture, folder)
    broker = Mosquitto(folder / "broker").start()
    try:
        yield from _daemon(folder, broker.port)
    finally:
        broker.stop()


def _setup_page(config: Path, picture: Path, folder: Path) -> Iterator[tuple[str, str]]:
    server = Process(folder / "setup.log", "setup", "--config", config, "--picture", picture, "--port", 0)
    try:
        start_s = seconds(lambda: wait_for(lambda: "token=" in server.log))
        address, token = re.findall(r"(http://\S+)/\?token=(\S+)", server.log)[0]
        draft = json.dumps({"settings": _GRID}).encode()
        request = urllib.request.Request(f"{address}/api/measure", draft, {"X-Token": token})
        [redraw_ms] = race(lambda: urllib.request.urlopen(request).read(), rounds=5)
    finally:
        server.kill()
    yield "Set-up page: start, and each redraw", f"{start_s:.1f} s, {redraw_ms:.0f} ms"


def _daemon(folder: Path, port: int) -> Iterator[tuple[str, str]]:
    config = write_config(folder, port, _GRID | {"interval_s": 300}, device={"health_interval_s": 60})
    for start in ("cold", "warm"):
        heard = Subscriber(port)
        daemon = Process(
            folder / "log", "run", "--config", config, env={"NUMBA_CACHE_DIR": str(folder / "cache")}
        )
        try:
            first_s = seconds(lambda heard=heard: wait_for(heard.readings, timeout_s=300))
            yield f"Daemon, {start} start to first reading", f"{first_s:.1f} s"
            yield from _running(daemon, heard, start)
        finally:
            daemon.stop()
            heard.close()


def _running(daemon: Process, heard: Subscriber, start: str) -> Iterator[tuple[str, str]]:
    processes = [psutil.Process(daemon.process.pid), *daemon.cameras()]
    delays_ms, held_mib = [], []
    for count in range(2, 22):
        heard.publish("leafedge/house1/request/capture", {})
        while len(heard.payloads("/mask")) < count:
            if count > 12:  # reading this slows the daemon, so the first frames are timed without
                held_mib.append(sum(process.memory_full_info().pss for process in processes) / _MIB)
            time.sleep(0.001)
        captured_at = datetime.fromisoformat(heard.readings()[-1]["captured_at"])
        delays_ms.append(1000 * (datetime.now(UTC) - captured_at).total_seconds())
    peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())[0])
    yield (
        f"Daemon's peak after a {start} start; all processes (PSS)",
        f"{peak_kib / 1024:.0f} MiB; {max(held_mib):.0f} MiB",
    )
    if start == "warm":
        yield (
            "Daemon, from capture to the mask at a subscriber",
            f"{statistics.median(delays_ms[:10]):.0f} ms",
        )
        before_s = sum(sum(process.cpu_times()[:2]) for process in processes)
        time.sleep(30)
        used_s = sum(sum(process.cpu_times()[:2]) for process in processes) - before_s
        yield "Daemon between frames", f"{used_s / 30:.2%} of a core"

"""Start-up, speed and memory of each command, as a user meets them."""

import contextlib
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.timing import leafedge, race, run, seconds
from edge.config.broker import Mqtt
from edge.mqtt.link import connect
from tests.support import wait_for
from tests.support.brokers import Mosquitto, Subscriber
from tests.support.commands import LEAFEDGE, Process, write_config
from tests.support.fleet import messages_of
from tests.support.setup_page import address_of, call

_GRID = {"grid": {"rows": 4, "columns": 5}}
_MIB = 2**20
_FRAMES, _RECORDED = 200, 300

Rows = Iterator[tuple[str, str]]


def measure(picture: Path, folder: Path) -> Rows:
    (folder / "frames").mkdir()
    for number in range(_FRAMES):
        (folder / f"frames/{number}{picture.suffix}").symlink_to(picture)
    config = write_config(folder, 1, _GRID)
    yield "`--help`", f"{statistics.median(leafedge('--help')[0] for _ in range(9)):.2f} s"
    yield from _one_picture(config, picture, folder)
    yield from _replay(config, folder)
    yield from _setup_page(config, picture, folder)
    with contextlib.ExitStack() as stack:
        broker = Mosquitto(folder / "broker").start()
        stack.callback(broker.stop)
        yield from _daemon(folder, broker.port)
        yield from _watch(folder, broker.port)


def _one_picture(config: Path, picture: Path, folder: Path) -> Rows:
    script = f"import edge; edge.segment(edge.read_picture({str(picture)!r}))"
    commands = {
        "`segment`": (LEAFEDGE, "segment", picture, "--config", config, "--out", folder / "one"),
        "Python, from import to a first result": (sys.executable, "-c", script),
    }
    for number, (name, command) in enumerate(commands.items()):
        cache = f"NUMBA_CACHE_DIR={folder}/cache{number}"
        cold_s, *warm_s = (run("env", cache, *command)[0] for _ in range(4))
        yield f"{name}: cold; warm", f"{cold_s:.1f} s; {min(warm_s):.2f} s"


def _replay(config: Path, folder: Path) -> Rows:
    replay = "replay", folder / "frames", "--config", config, "--out", folder / "out", "--overwrite", "--jobs"
    (one_s, _), (two_s, peak_mib) = (min(leafedge(*replay, jobs) for _ in range(2)) for jobs in (1, 2))
    yield f"`replay` of {_FRAMES} frames, one core", f"{one_s:.1f} s"
    yield "The same on two cores", f"{two_s:.1f} s ({one_s / two_s:.2f}x), {peak_mib:.0f} MiB"
    again_s, _ = leafedge(*replay[:-2])
    yield "The same with nothing new: its start and its report", f"{again_s:.1f} s"


def _watch(folder: Path, port: int) -> Rows:
    readings = [message for seq in range(1, _RECORDED + 1) for message in messages_of("house2", seq)]
    url, out = f"mqtt://127.0.0.1:{port}", folder / "recorded"
    recorder = Process(folder / "watch.log", "watch", "--url", url, "--out", out)
    try:
        start_s = seconds(lambda: wait_for(lambda: "device(s)" in recorder.log))
        with connect(Mqtt(url=url), "house2") as link:
            started_s = time.perf_counter()
            for message in readings:
                link.publish(message)
                link.poll(10)
            wait_for(lambda: len(list(out.glob("masks/house2/*/*/*.png"))) == _RECORDED)
            each_ms = 1000 * (time.perf_counter() - started_s) / _RECORDED
    finally:
        recorder.stop()
    yield "`watch --out`: start to first table; each reading recorded", f"{start_s:.1f} s; {each_ms:.1f} ms"


def _setup_page(config: Path, picture: Path, folder: Path) -> Rows:
    server = Process(folder / "setup.log", "setup", "--config", config, "--picture", picture, "--port", 0)
    try:
        start_s = seconds(lambda: wait_for(lambda: "token=" in server.log))
        url = address_of(server)
        request = {"draft": {"settings": _GRID}, "picture": call(url, "picture")["key"]}
        [redraw_ms] = race(lambda: call(url, "measure", **request)["overlay"], rounds=5)
    finally:
        server.kill()
    yield "Set-up page: start, and each redraw", f"{start_s:.1f} s, {redraw_ms:.0f} ms"


def _daemon(folder: Path, port: int) -> Rows:
    config = write_config(folder, port, _GRID | {"interval_s": 300}, device={"health_interval_s": 60})
    for start in ("cold", "warm"):
        heard = Subscriber(port)
        daemon = Process(
            folder / "log", "run", "--config", config, env={"NUMBA_CACHE_DIR": str(folder / "cache")}
        )
        try:
            yield from _starting(daemon, heard, start)
            yield from _running(daemon, heard, start)
        finally:
            daemon.stop()
            heard.close()


def _starting(daemon: Process, heard: Subscriber, start: str) -> Rows:
    """Reading the memory slows the daemon, so a warm start, which is short, is only timed."""
    started_s, peak_mib, held_mib = time.perf_counter(), 0.0, 0.0
    while not heard.readings():
        if start == "cold":
            with contextlib.suppress(OSError, IndexError, psutil.Error):  # a child has just ended
                processes = _processes_of(daemon)
                peak_mib = max(peak_mib, *(_peak_mib(process.pid) for process in processes))
                held_mib = max(held_mib, _held_mib(processes))
        time.sleep(0.1 if start == "cold" else 0.005)
    yield f"Daemon, {start} start to first reading", f"{time.perf_counter() - started_s:.2f} s"
    if start == "cold":
        yield "Meanwhile its largest process; all processes (PSS)", f"{peak_mib:.0f} MiB; {held_mib:.0f} MiB"


def _processes_of(daemon: Process) -> list[psutil.Process]:
    return [psutil.Process(daemon.process.pid), *daemon.cameras()]


def _held_mib(processes: list[psutil.Process]) -> float:
    """Their PSS if they ran alone. The kernel's own figure would lay part of each library on this process."""
    private, shared = 0, Counter[str]()
    for mappings in (process.memory_maps() for process in processes):
        private += sum(each.private_clean + each.private_dirty for each in mappings)
        shared |= Counter({each.path: each.shared_clean + each.shared_dirty for each in mappings})
    return (private + shared.total()) / _MIB


def _peak_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def _running(daemon: Process, heard: Subscriber, start: str) -> Rows:
    processes = _processes_of(daemon)
    delays_ms, held_mib = [], []
    for count in range(2, 22):
        asked_s = time.perf_counter()
        heard.publish("leafedge/house1/request/capture", {})
        while len(heard.payloads("/mask")) < count:
            if count > 12:  # reading this slows the daemon, so the first frames are timed without
                held_mib.append(_held_mib(processes))
            time.sleep(0.001)
        delays_ms.append(1000 * (time.perf_counter() - asked_s))
    memory = f"{_peak_mib(daemon.process.pid):.0f} MiB; {max(held_mib):.0f} MiB"
    yield f"Daemon's peak after a {start} start; all processes (PSS)", memory
    if start == "warm":
        yield (
            "Daemon, from a request to the mask at a subscriber",
            f"{statistics.median(delays_ms[:10]):.0f} ms",
        )
        before_s = sum(sum(process.cpu_times()[:2]) for process in processes)
        time.sleep(30)
        used_s = sum(sum(process.cpu_times()[:2]) for process in processes) - before_s
        yield "Daemon between frames", f"{used_s / 30:.2%} of a core"

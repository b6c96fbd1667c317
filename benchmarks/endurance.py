"""The long runs: faults, a soak, a backlog, card wear, a fleet, a large archive and a whole crop."""

import contextlib
import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import click
import psutil

from benchmarks.timing import leafedge, seconds
from edge.model.constants import MB
from edge.store.outbox import Outbox
from tests.support import wait_for
from tests.support.brokers import Mosquitto, Subscriber
from tests.support.commands import Process, save, scene, write_config
from tests.support.crop import follow_crop
from tests.support.disks import SmallDisk
from tests.support.faults import run_faults
from tests.support.fleet import messages_of, record_fleet

_GRID = {"grid": {"rows": 4, "columns": 5}}
_FRAMES_A_DAY = 288
_UNPACED = {"backlog_per_s": 1_000_000}
_PROTOCOLS = "5", "3.1.1"


@contextlib.contextmanager
def _device(
    folder: Path, camera: dict[str, object], *topics: str
) -> Iterator[tuple[psutil.Process, Subscriber]]:
    broker = Mosquitto(folder / "broker").start()
    heard = Subscriber(broker.port, topics=topics)
    daemon = Process(
        folder / "log", "run", "--config", write_config(folder, broker.port, camera, mqtt=_UNPACED)
    )
    try:
        yield psutil.Process(daemon.process.pid), heard
    finally:
        daemon.stop()
        heard.close()
        broker.stop()


def _own_mib(process: psutil.Process) -> float:
    """Less the pages of libraries, which the kernel may drop at any time and so hide a leak."""
    memory = process.memory_info()
    return round((memory.rss - memory.shared) / 2**20, 1)


def faults(folder: Path) -> object:
    """500 over each version of MQTT, side by side, each with its state on a tmpfs of 8 MB."""

    def half(protocol: str) -> object:
        (place := folder / protocol).mkdir()
        with contextlib.closing(SmallDisk(place / "state", size_mb=8)) as disk:
            return run_faults(place, count=500, seed=len(protocol), protocol=protocol, disk=disk)

    with ThreadPoolExecutor() as pool:
        return dict(zip(_PROTOCOLS, pool.map(half, _PROTOCOLS), strict=True))


def soak(folder: Path) -> object:
    """Memory, descriptors and threads of the daemon and its camera, once warm and after 100,000 frames."""
    for number, day in enumerate((12.5, 16.5, 16.95, 20.5)):
        save(folder / f"frames/{number}.png", scene(day, 96, 72).bgr)
    camera = {"interval_s": 0.001, "grid": {"rows": 2, "columns": 3}}
    marks = {}
    with _device(folder, camera, "leafedge/+/+/stats") as (daemon, heard):
        for frames in (3000, 103_000):
            wait_for(lambda frames=frames: len(heard.messages) >= frames, timeout_s=7200)
            marks[frames] = [
                {"mib": _own_mib(each), "threads": each.num_threads()}
                | {"descriptors": min(each.num_fds() for _ in range(50))}
                for each in (daemon, *daemon.children())
            ]
    return marks


def backlog(folder: Path) -> object:
    """Seconds to drain, and the daemon's memory after it, by the number of readings that wait."""
    drained = {}
    for count in (1000, 10_000):
        (place := folder / str(count)).mkdir()
        with contextlib.closing(Outbox(place / "state", 256 * MB, 0)) as outbox:
            outbox.put([message for seq in range(count) for message in messages_of("old", seq)], {})
        with _device(place, {"interval_s": 600}, "leafedge/old/+/stats") as (daemon, heard):
            wait_for(lambda heard=heard: heard.messages)
            drain_s = seconds(
                lambda heard=heard, count=count: wait_for(lambda: len(heard.messages) >= count, 600)
            )
            wait_for(daemon.children)
            time.sleep(3)
            drained[count] = {"seconds": round(drain_s, 2), "mib": _own_mib(daemon)}
    return drained


def wear(folder: Path) -> object:
    """MB written and sent for a day's frames at a Camera Module 3's default size, lit for 14 hours."""
    days = {}
    for name, pots in ("no pots", {}), ("20 pots", _GRID):
        for hour in range(24):
            save(
                folder / f"{name}/frames/{hour}.jpg",
                scene(18.02 + hour / 24, 2304, 1296, rows=4, columns=5).bgr,
            )
        with _device(folder / name, pots | {"interval_s": 0.15}, "leafedge/+/top/#") as (daemon, heard):
            wait_for(heard.readings)
            first, before = len(heard.messages), daemon.io_counters().write_bytes
            wait_for(lambda heard=heard: len(heard.payloads("/stats")) > _FRAMES_A_DAY, timeout_s=600)
            sent = sum(len(message.payload) + len(message.topic) for message in heard.messages[first:])
            days[name] = {
                "written_mb": (daemon.io_counters().write_bytes - before) / MB,
                "sent_mb": sent / MB,
            }
    return days


def fleet(folder: Path) -> object:
    broker = Mosquitto(folder / "broker").start()
    try:
        return record_fleet(folder, broker.port, devices=200, rounds=15)
    finally:
        broker.stop()


def archive(folder: Path) -> object:
    """Replay of 5,000 and of 50,000 small frames with 20 pots, one every ten minutes."""
    crop = [save(folder / f"{day}.jpg", scene(day + 0.5, rows=4, columns=5).bgr) for day in range(5, 35)]
    config, runs = write_config(folder, 1, _GRID), {}
    leafedge("segment", crop[-1], "--config", config, "--out", folder / "compiled")
    for count in (5000, 50_000):
        for number in range(count):
            moment = datetime.fromisoformat("2026-01-01") + timedelta(minutes=10 * number)
            (link := folder / f"in{count}/{moment:%Y-%m-%d/%H%M}.jpg").parent.mkdir(
                parents=True, exist_ok=True
            )
            link.symlink_to(crop[number // 144 % len(crop)])
        wall_s, peak_mib = leafedge(
            "replay", folder / f"in{count}", "--out", folder / f"out{count}", "--config", config
        )
        runs[count] = {"seconds": wall_s, "mib": round(peak_mib)}
    return runs


def crop(_: Path) -> object:
    return [follow_crop(seed, (960, 720)) for seed in (11, 12, 13)]


_RUNS = {run.__name__: run for run in (faults, soak, backlog, wear, fleet, archive, crop)}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(_RUNS)))
def main(names: tuple[str, ...]) -> None:
    """Do the named runs, or all."""
    for name in names or _RUNS:
        with tempfile.TemporaryDirectory() as folder:
            print(name, json.dumps(_RUNS[name](Path(folder))), flush=True)


if __name__ == "__main__":
    main()

"""One daemon with many HTTP cameras, one of them dead: `python -m benchmarks.hub`."""

import contextlib
import itertools
import json
import tempfile
import time
from pathlib import Path

import click
import psutil

from tests.support.brokers import Mosquitto, Subscriber
from tests.support.commands import Process, write_config
from tests.support.http_cameras import PASSWORD, USER, HttpCameras


@click.command()
@click.option("--cameras", default=100, show_default=True)
@click.option("--interval-s", default=15.0, show_default=True)
@click.option("--minutes", default=10.0, show_default=True)
def main(cameras: int, interval_s: float, minutes: float) -> None:
    """Each camera gives 1280 x 960 behind a Digest login, and has a grid of 12 pots of its own."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        http = stack.enter_context(HttpCameras(size=(1280, 960), login="digest"))
        stack.callback((broker := Mosquitto(folder / "broker").start()).stop)
        heard = stack.enter_context(contextlib.closing(Subscriber(broker.port, topics=["leafedge/#"])))
        (folder / "password").write_text(PASSWORD)
        shared = {"source": "http", "interval_s": interval_s, "username": USER, "password_file": "password"}
        tables = [_camera(number, http, is_dead=number == cameras // 2) for number in range(cameras)]
        config = write_config(
            folder, broker.port, cameras=tables, preset={"all": shared}, device={"health_interval_s": 10}
        )
        stack.callback((daemon := Process(folder / "log", "run", "--config", config)).stop)
        use = _use_of(psutil.Process(daemon.process.pid), heard, minutes)
        print(json.dumps(use | _slots(heard, interval_s), indent=1))


def _camera(number: int, http: HttpCameras, *, is_dead: bool) -> dict[str, object]:
    url = http.url("hang" if is_dead else f"snapshot/{number}")
    grid = {"rows": 3, "columns": 4, "box": [number / 10_000, 0, 1, 1]}
    return {"id": f"c{number}", "preset": "all", "url": url, "grid": grid}


def _use_of(daemon: psutil.Process, heard: Subscriber, minutes: float) -> dict[str, float]:
    """Memory from the start, with any child's. Processor time from the first reading."""

    def held_mib() -> float:
        with contextlib.suppress(psutil.NoSuchProcess):
            return float(sum(each.memory_info().rss for each in (daemon, *daemon.children())) / 2**20)
        return 0.0

    peak_mib = 0.0
    while not heard.payloads("/stats"):
        peak_mib = max(peak_mib, held_mib())
        time.sleep(0.1)
    started_s, before_s = time.monotonic(), sum(daemon.cpu_times()[:2])
    while time.monotonic() < started_s + 60 * minutes:
        peak_mib = max(peak_mib, held_mib())
        time.sleep(0.1)
    cores = (sum(daemon.cpu_times()[:2]) - before_s) / (time.monotonic() - started_s)
    return {"peak_mib": round(peak_mib), "last_mib": round(held_mib()), "cores_busy": round(cores, 2)}


def _slots(heard: Subscriber, interval_s: float) -> dict[str, object]:
    """Gaps are judged by the readings' own times, and not only by what the daemon says of itself."""
    measured = [each for each in heard.json("/stats") if each["status"] == "ok"]
    measured.sort(key=lambda reading: (reading["camera"], reading["seq"]))
    gaps_s = [
        late["monotonic_s"] - early["monotonic_s"]
        for early, late in itertools.pairwise(measured)
        if early["camera"] == late["camera"]
    ]
    return {
        "readings": len(measured),
        "cameras": len({each["camera"] for each in measured}),
        "longest_gap_s": round(max(gaps_s), 2),
        "gaps_with_a_missed_slot": sum(gap_s > 1.5 * interval_s for gap_s in gaps_s),
        **{name: heard.health()[name] for name in ("missed_slots", "behind", "cameras_down", "backlog")},
    }


if __name__ == "__main__":
    main()

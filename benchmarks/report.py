"""A report of 50,000 made-up frames with 100 pots: its size, and the time to write, renew and use it."""

import math
import multiprocessing
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC
from pathlib import Path

import click
import psutil
from msgspec.structs import asdict, replace
from playwright.sync_api import sync_playwright

from benchmarks.timing import table
from edge.apps.report.main import write_report
from edge.apps.report.subject import Recorded, Replayed
from edge.model.constants import MB, REPORT_FILES
from edge.model.rows import Traits
from edge.store.results import RECORDING, REPORT, Results
from edge.store.tables import csv_rows

_FRAMES_A_DAY, _CROP_DAYS, _POTS = 144, 35, 100
_TRAYS = 40  # different ones, so that pots.csv compresses no better than a real one


def _fill(folder: Path, seqs: range) -> None:
    """Growth follows three frames a day. The others reuse a few trays' rows, which is far quicker."""
    from edge.growth.tracker import Tracker
    from tests.support.reports import made_up

    rng, tracker = random.Random(seqs.start), Tracker("house1", "top", UTC)
    sizes = [rng.uniform(15, 25) for _ in range(_POTS)]

    def areas(day: float) -> list[float]:
        return [size * math.exp(0.16 * (day % _CROP_DAYS)) * rng.gauss(1, 0.02) for size in sizes]

    def scattered(pot):
        numbers = {name: value for name, value in asdict(pot).items() if type(value) in (int, float)}
        traits = (name for name in Traits.__struct_fields__ if name in numbers)
        return replace(pot, **{name: round(numbers[name] * rng.uniform(0.5, 1), 3) for name in traits})

    trays = [made_up(0, areas(20), seq=0) for _ in range(_TRAYS)]
    old = trays[0].reading
    rows = [csv_rows([scattered(pot) for pot in tray.pots]) for tray in trays]
    with Results(folder, RECORDING) as results:
        for seq in seqs:
            day = seq / _FRAMES_A_DAY
            if seq % (_FRAMES_A_DAY // 3) == 1:
                outcome = tracker.follow(made_up(day, areas(day), seq=seq))
                results.add_history(outcome.days, outcome.events)
                results.add_pots(outcome.pots)
                reading = outcome.reading
            else:
                reading = made_up(
                    day, sum(areas(day)), seq=seq, confidence=round(rng.uniform(0.79, 1), 3)
                ).reading
                tray = rows[seq % _TRAYS].replace(old.id.encode(), reading.id.encode())
                results.table("pots.csv").append(
                    tray.replace(old.captured_at.encode(), reading.captured_at.encode())
                )
            results.add_reading(reading, None)
        results.commit()


def _write(folder: Path, subject: Replayed | Recorded) -> tuple[float, float, float]:
    """Its CPU seconds, the process's peak MiB, and the MB written."""
    with Results(folder, RECORDING) as results:
        started_s = time.process_time()
        written_bytes = write_report(results, UTC, subject)
        taken_s = time.process_time() - started_s
    return taken_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, written_bytes / MB


def _use(folder: Path) -> dict[str, tuple[float, ...]]:
    """Each step's seconds by the clock, and in CPU time of the page's thread and of the whole browser."""

    def now() -> tuple[float, float, float]:
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        browser_s = sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True))
        return time.perf_counter(), metrics["TaskDuration"], browser_s

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        page.goto(folder.as_uri())  # so that the report opens in the process whose time is taken
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.wait_for_timeout(5000)  # for the browser's own start
        steps = {
            "Open, until charts and table are drawn": (
                lambda: page.goto((folder / REPORT).as_uri()),
                "[data-ready] tbody tr",
            ),
            "Choose a pot": (
                lambda: page.dispatch_event(".map button", "click"),
                ".viewer :text('Pot 1 in')",
            ),
            "Slide to the start": (
                lambda: page.fill(".slider input", "200"),
                ".viewer h3:has-text('2 Mar 2027')",
            ),
        }
        times = {}
        for name, (act, sign) in steps.items():
            before = now()
            act()
            page.wait_for_selector(sign, timeout=120_000)
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            times[name] = tuple(after - start for after, start in zip(now(), before, strict=True))
    return times


def _apart(work, *arguments):
    """In a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


@click.command()
@click.option("--frames", default=50_000, show_default=True)
@click.option("--keep", type=Path, help="Make the results in this folder, and leave them.")
def main(frames: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = (keep or Path(name)).resolve()
        replayed, recorded = Replayed("frames", "", False, {}, []), Recorded("out", [], True, True)
        _apart(_fill, folder, range(1, frames))
        writes = [("From nothing", *_apart(_write, folder, replayed))]
        _apart(_fill, folder, range(frames, frames + 1))
        writes.append(("By `watch`, after one more frame", *_apart(_write, folder, recorded)))
        writes.append(("By replay, with nothing new", *_apart(_write, folder, replayed)))
        table("Writing", ["", "CPU s", "Peak MiB", "MB written"], writes)
        files = {REPORT: [folder / REPORT], "pots.csv": [folder / "pots.csv"]}
        files[REPORT_FILES] = list((folder / REPORT_FILES).rglob("*.js"))
        sizes = [(name, sum(path.stat().st_size for path in paths) / MB) for name, paths in files.items()]
        table("Sizes", ["", "MB"], sizes)
        table(
            "Using",
            ["", "s", "Page CPU s", "Browser CPU s"],
            [(step, *times) for step, times in _use(folder).items()],
        )


if __name__ == "__main__":
    main()

"""What the benchmarks share: timers and tables."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence

from tests.support.commands import LEAFEDGE


def race(*contenders: Callable[[], object], rounds: int = 15) -> list[float]:
    """Each one's median milliseconds. They take turns, so that a busy moment falls on all alike."""
    times = [[seconds(contender) for contender in contenders] for _ in range(rounds + 1)][1:]
    return [1000 * statistics.median(column) for column in zip(*times, strict=True)]


def seconds(work: Callable[[], object]) -> float:
    started_s = time.perf_counter()
    work()
    return time.perf_counter() - started_s


def run(*command: object) -> tuple[float, float]:
    """Run a program, and return its seconds and its peak MiB."""
    timed = ["/usr/bin/time", "-f", "%e %M", *map(str, command)]
    wall_s, peak_kib = subprocess.run(timed, capture_output=True, text=True, check=True).stderr.split()[-2:]
    return float(wall_s), int(peak_kib) / 1024


def leafedge(*arguments: object) -> tuple[float, float]:
    return run(LEAFEDGE, *arguments)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    return format(value, ".3g" if value < 1000 else ",.0f") if isinstance(value, float) else str(value)

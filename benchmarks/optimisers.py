"""KACO's experiment: how often each method reaches the optimum on real histograms, and how fast."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import cv2
import numpy as np

import edge
from benchmarks import baselines, optimum
from benchmarks.timing import race, table
from edge.capture.decoding.formats import READ_SUFFIXES
from edge.capture.finder import find_files
from edge.config.analysis import Analysis, Kaco, QgaFcm
from edge.model.pictures import Float64s
from edge.vision.channel import channel_of
from edge.vision.cluster import find_centres
from edge.vision.cluster.kaco import KacoParameters, kaco
from edge.vision.cluster.qga_fcm import QgaParameters, qga_fcm
from edge.vision.histogram import histogram_of

_SEEDS, _WITHIN = 100, 1.001


class Method(NamedTuple):
    name: str
    fuzzy: bool
    solve: Callable[[Float64s, int, int], Float64s]
    """From a histogram, a count of clusters and a seed to centres."""


def methods(polish: bool) -> list[Method]:
    """Each calls its kernel directly, so that all are timed alike."""
    colony, search = KacoParameters.of(Kaco()), QgaParameters.of(QgaFcm())

    def method(name: str, kernel: Callable[..., Float64s], *settings: object, fuzzy: bool) -> Method:
        return Method(
            f"{name} + polish" if polish else name,
            fuzzy,
            lambda histogram, clusters, seed: kernel(histogram, clusters, *settings, polish, seed),
        )

    return [
        method("K-means", baselines.plain_kmeans, fuzzy=False),
        method("ACO", baselines.plain_aco, colony, fuzzy=False),
        method("KACO", kaco, colony, fuzzy=False),
        method("FCM", baselines.plain_fcm, search.fuzzifier, fuzzy=True),
        method("QGA-FCM", qga_fcm, search, fuzzy=True),
    ]


def _otsu(histogram: Float64s, clusters: int, _seed: int) -> Float64s:
    """Try every threshold, or for three clusters every pair."""
    counts, sums = (np.append(0, np.cumsum(histogram * optimum.GREYS**power)) for power in (0, 1))
    cuts = np.arange(1, 256)[None] if clusters == 2 else np.array(np.triu_indices(255, 1)) + 1
    edges = np.vstack([0 * cuts[0], cuts, 0 * cuts[0] + 256])
    count, total = np.maximum(np.diff(counts[edges], axis=0), 1), np.diff(sums[edges], axis=0)
    return np.asarray((total / count)[:, (total**2 / count).sum(axis=0).argmax()])


def trial(method: Method, clusters: int, histograms: list[Float64s], least: list[float]) -> tuple[str, float]:
    error = optimum.fuzzy_error if method.fuzzy else optimum.hard_error
    successes, times_us = [], []
    for seed in range(1 if "Otsu" in method.name else _SEEDS):
        for histogram, best in zip(histograms, least, strict=True):
            started_s = time.perf_counter()
            centres = method.solve(histogram, clusters, seed)
            times_us.append(1e6 * (time.perf_counter() - started_s))
            successes.append(error(histogram, centres) <= _WITHIN * best)
    return f"{np.mean(successes):.1%}", statistics.median(times_us)


def by_frame_size(bgr: np.ndarray) -> Iterator[list[object]]:
    for size in (640, 480), (1632, 1224), (2592, 1944), (4000, 3000):
        resized = cv2.resize(bgr, size, interpolation=cv2.INTER_AREA)
        histogram = histogram_of(channel_of(resized, Analysis()).levels)
        solvers = [partial(find_centres, histogram, Analysis(method=name)) for name in ("qga-fcm", "kaco")]
        yield [f"{size[0] * size[1] / 1e6:.1f} MP", *(1000 * ms for ms in race(*solvers, rounds=500))]


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--every", default=1, help="Use every nth picture.")
def main(folders: tuple[Path, ...], every: int) -> None:
    """Each picture in FOLDERS gives two histograms: the default channel's, and grey as in the papers."""
    paths = sorted(folder / name for folder in folders for name in find_files(folder, READ_SUFFIXES))[::every]
    found = (
        edge.segment(edge.read_picture(path), channel=name) for path in paths for name in ("auto", "grey")
    )
    histograms = [histogram_of(each.levels) for each in found if each.levels is not None]
    histograms = [histogram for histogram in histograms if np.count_nonzero(histogram) > 3]
    least = {
        (fuzzy, clusters): [solver(histogram, clusters) for histogram in histograms]
        for fuzzy, solver in ((False, optimum.least_hard_error), (True, optimum.least_fuzzy_error))
        for clusters in (2, 3)
    }
    otsu = Method("Otsu (numpy)", False, _otsu)
    rows = []
    for method in *methods(polish=False), *methods(polish=True), otsu:
        two, three = (trial(method, k, histograms, least[method.fuzzy, k]) for k in (2, 3))
        rows.append([method.name, *two, *three])
    table(f"{len(histograms)} histograms, {_SEEDS} seeds", ["Method", "K=2", "µs", "K=3", "µs"], rows)
    largest = edge.read_picture(max(paths, key=lambda path: path.stat().st_size))
    table("Microseconds to cluster, K=2", ["Frame", "QGA-FCM", "KACO"], by_frame_size(largest))


if __name__ == "__main__":
    main()

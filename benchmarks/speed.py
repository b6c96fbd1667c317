"""leafedge beside its peers, on the same frames and one thread; then each way that users call it."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import cv2
import msgspec
from msgspec.structs import replace

import edge
from benchmarks import interfaces, peers
from benchmarks.timing import race, run, table
from edge.apps.analyse import analyse
from edge.capture.greenhouse import Greenhouse
from edge.config.analysis import Analysis
from edge.config.layout import Grid
from edge.model.frames import Origin
from edge.model.pictures import Picture
from edge.store.tables import csv_rows
from tests.support.cards import pose, with_card

_SIZES = {"0.3": (640, 480), "1": (1152, 864), "2": (1632, 1224), "5": (2592, 1944), "12": (4000, 3000)}
_SCENES = {
    "sparse": lambda size: Greenhouse(*size, rows=4, columns=5).render(9.5),
    "noisy": lambda size: Greenhouse(*size, rows=4, columns=5, noise_levels=10, algae=0.6).render(17.5),
    "closed canopy": lambda size: Greenhouse(*size, rows=4, columns=5, spread=2).render(28.5),
}
_ORIGIN = Origin(frame_id="f", device="bench", camera="top", seq=1, captured_at=None, time_source=None)
_METHODS = Analysis(), Analysis(method="kaco")


def ours(bgr: Picture, settings: Analysis, folder: Path) -> None:
    """A decoded frame to its written mask, stats and pots."""
    outcome, _ = analyse(bgr, _ORIGIN, settings)
    (folder / "mask.png").write_bytes(outcome.mask_png)
    (folder / "stats").write_bytes(msgspec.json.encode(outcome.reading) + csv_rows(outcome.pots))


def plain(bgr: Picture, folder: Path) -> None:
    png, area_px = peers.plain_script(bgr)
    (folder / "mask.png").write_bytes(png)
    (folder / "stats").write_text(json.dumps({"area_px": area_px}))


def against_the_script(tray: Picture, folder: Path) -> Iterator[list[object]]:
    for megapixels, size in _SIZES.items():
        frames = {"picture": cv2.resize(tray, size, interpolation=cv2.INTER_AREA)}
        for name, bgr in (frames | {name: draw(size).bgr for name, draw in _SCENES.items()}).items():
            script, *each = race(
                partial(plain, bgr, folder), *(partial(ours, bgr, m, folder) for m in _METHODS)
            )
            yield [megapixels, name, script, *each, f"{script / max(each):.1f}x"]


def by_pots(tray: Picture, folder: Path) -> Iterator[list[object]]:
    grids = [Analysis(grid=Grid(rows=rows, columns=columns)) for rows, columns in ((1, 1), (4, 5), (20, 20))]
    frames = {"picture": tray, "400 plants": Greenhouse(*_SIZES["5"], rows=20, columns=20).render(17.5).bgr}
    for name, bgr in (frames | {name: draw(_SIZES["5"]).bgr for name, draw in _SCENES.items()}).items():
        times = race(*(partial(ours, bgr, grid, folder) for grid in grids))
        yield [name, *times, f"{times[2] / times[1]:.1f}x"]


def _job_with_a_card(picture: Path, settings: Analysis, folder: Path) -> Callable[[], None]:
    """A drawn card is pasted in after decoding, since a file saved again would decode differently."""
    bgr = edge.read_picture(picture)
    height, width = bgr.shape[:2]
    carded, shown = with_card(bgr, pose((0.68 * width, 0.11 * height), width / 45))
    assert edge.segment(carded, colour_card=True).card.status == "corrected"
    left, top, across, down = cv2.boundingRect(shown.view("u1"))
    part = slice(top, top + down), slice(left, left + across)

    def job() -> None:
        frame = edge.read_picture(picture)
        frame[part] = carded[part]
        ours(frame, settings, folder)

    return job


def against_the_others(picture: Path, python: Path | None, folder: Path) -> Iterator[list[object]]:
    bgr, tray = edge.read_picture(picture), Analysis(grid=Grid(rows=4, columns=5))
    whole, carded, bare, mask = race(
        lambda: ours(edge.read_picture(picture), tray, folder),
        _job_with_a_card(picture, replace(tray, colour_card=True), folder),
        lambda: ours(edge.read_picture(picture), replace(tray, leaf_health=False, leaf_count=False), folder),
        lambda: edge.segment(bgr),
    )
    [kmeans] = race(partial(peers.per_pixel_kmeans, bgr), rounds=3)
    yield ["cv2.kmeans, mask", kmeans, mask, f"{kmeans / mask:.0f}x"]
    for job in ("fcm", "plantcv") if python else ():
        _, peak_mib = run(python, "-P", peers.__file__, job, picture, folder / "peer.json")
        theirs = json.loads((folder / "peer.json").read_text())
        jobs = {"scikit-fuzzy, mask": (theirs["whole_ms"], mask)}
        if job == "plantcv":
            jobs = {"PlantCV, mask": (theirs["mask_ms"], mask)}
            jobs[f"PlantCV, file to 20 pots in CSV (peak {peak_mib:.0f} MiB)"] = theirs["whole_ms"], whole
            jobs["The same with a colour card as well"] = theirs["whole_ms"], carded
            jobs["The same with size and colour only, as PlantCV's"] = theirs["whole_ms"], bare
        yield from ([name, peer, own, f"{peer / own:.0f}x"] for name, (peer, own) in jobs.items())


@click.command()
@click.option("--picture", type=click.Path(exists=True, path_type=Path), help="A 5 MP JPEG of a 4 x 5 tray.")
@click.option(
    "--peers", "python", type=click.Path(exists=True, path_type=Path), help="A Python with PlantCV."
)
@click.option("--only", type=click.Choice(["script", "pots", "peers", "interfaces"]))
def main(picture: Path | None, python: Path | None, only: str | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if picture is None:
            cv2.imwrite(str(picture := folder / "tray.jpg"), Greenhouse(*_SIZES["5"], 4, 5).render(13.5).bgr)
        tray = edge.read_picture(picture)
        parts = {
            "script": (
                ["MP", "Scene", "Script", "QGA-FCM", "KACO", "Ratio"],
                against_the_script(tray, folder),
            ),
            "pots": (["Scene", "1 pot", "20", "400", "400 over 20"], by_pots(tray, folder)),
            "peers": (
                ["Peer and job", "Peer", "leafedge", "Ratio"],
                against_the_others(picture, python, folder),
            ),
            "interfaces": (["What", "Figure"], interfaces.measure(picture.absolute(), folder)),
        }
        for part, (header, rows) in parts.items():
            if only in (None, part):
                table(f"{part} (times in ms unless stated)", header, rows)


if __name__ == "__main__":
    main()

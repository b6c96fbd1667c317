"""The real pictures that the weights are fitted on. NOTICE credits each set."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.finder import find_files

type Bgra = NDArray[np.uint8]  # alpha is the leaf mask

HELD_OUT_EVERY = 4  # the first of every four labelled pictures, in name order, is never fitted on


@dataclass(frozen=True)
class Source:
    """`marks` says who tells leaf from background: the set's makers, one of two models, or nobody."""

    folder: str
    marks: Literal["makers", "large", "probe", "no plants"]
    share: float  # how often it is shown, against the others
    pictures: slice = slice(None)  # of the folder's, in name order
    healthy: bool = True  # no yellow or brown leaves to speak of
    cuttings: bool = False  # whole plants stand apart, and can be pasted into drawn scenes
    is_last: bool = False  # kept back until the last stage, so that it first tests a camera never seen
    zoom: float = 1.0  # against a thumbnail of the whole picture


SOURCES = [
    Source("labelled/peanut", "makers", 4, cuttings=True),
    Source("labelled/wheat", "makers", 4, healthy=False),
    Source("labelled/setaria", "makers", 4, healthy=False),
    Source("labelled/maize-weeds", "makers", 7, is_last=True),
    Source("unlabelled/no-plants", "no plants", 2),
    Source("series/lettuce", "no plants", 1, slice(0, 50, 3)),  # before anything sprouts
    Source("series/lettuce", "probe", 5, slice(140, None, 7)),  # from when the first dome is off
    Source("tray", "large", 1, slice(0, 1), cuttings=True, zoom=1.6),
    Source("unlabelled/arabidopsis", "large", 0.5, cuttings=True),
    Source("unlabelled/gantry", "large", 1.5, healthy=False),
    Source("unlabelled/gravel-seedlings", "large", 1, slice(0, None, 2), cuttings=True, zoom=0.45),
    Source("unlabelled/herb-pots", "large", 1.6, slice(0, 25)),
    Source("unlabelled/herb-pots", "large", 1.4, slice(25, None), healthy=False),
    Source("unlabelled/lettuce-wall", "large", 1, cuttings=True),
    Source("unlabelled/seedling-tray", "large", 0.5, slice(0, None, 3)),
    Source("unlabelled/white-desk", "large", 2, slice(0, None, 2)),
    Source("unlabelled/windowsill-tray", "large", 2),
    Source("calibration/colour-card", "large", 1, cuttings=True),
]


def pictures_of(source: Source, data: Path) -> list[Path]:
    folder = data / source.folder / ("images" if source.marks == "makers" else "")
    return [folder / name for name in sorted(find_files(folder, {".jpg", ".png"}))][source.pictures]


def model_mask_path(picture: Path, data: Path, model_masks: Path) -> Path:
    return model_masks / picture.relative_to(data).with_suffix(".png")


def marked_pictures(
    source: Source, data: Path, model_masks: Path, *, held_out: bool = False
) -> Iterator[Bgra]:
    """Pictures that a model has yet to mark are left out."""
    for index, picture in enumerate(pictures_of(source, data)):
        if held_out != (source.marks == "makers" and index % HELD_OUT_EVERY == 0):
            continue
        if source.marks == "makers":
            mask = cv2.imread(
                str(data / source.folder / "masks" / f"{picture.stem}.png"), cv2.IMREAD_GRAYSCALE
            )
        elif (path := model_mask_path(picture, data, model_masks)).exists():
            mask = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        elif source.marks != "no plants":
            continue
        bgr = np.asarray(cv2.imread(str(picture)))
        yield np.dstack([bgr, np.zeros_like(bgr[..., 0]) if source.marks == "no plants" else mask])

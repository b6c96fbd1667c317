"""Model-labelled masks for the real pictures that came with none."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from edge.config.network import Network
from edge.model.pictures import Picture, size_of
from edge.vision.channel import SURE_LEVEL
from edge.vision.mask import leaf_pieces
from edge.vision.network.advice import adviser_from
from edge.vision.network.colour_rule import EVEN_ODDS_LEVEL, leaf_levels
from edge.vision.network.runtime import predict
from edge.vision.runs import painted
from training.precision import fast_precision
from training.sources import SOURCES, model_mask_path, pictures_of


def mark_pictures(marker: str, mask_of: Callable[[Picture], Picture], data: Path, marks: Path) -> None:
    pictures = [
        picture for source in SOURCES if source.marks == marker for picture in pictures_of(source, data)
    ]
    for picture in tqdm(pictures, desc=f"marking by {marker}"):
        path = model_mask_path(picture, data, marks)
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(path), mask_of(np.asarray(cv2.imread(str(picture)), np.uint8)))


def large_mask(bgr: Picture, large: Network) -> Picture:
    """The large network's channel, soft edges and all, within the pieces that it is sure of."""
    with fast_precision():
        tone, rules, _ = predict(bgr, large, adviser_from(None).advise)
    levels = leaf_levels(bgr, rules, tone)
    runs, _ = leaf_pieces(levels, EVEN_ODDS_LEVEL, SURE_LEVEL)
    near = cv2.dilate(painted(runs, np.ones(len(runs), np.uint8), size_of(bgr)), np.ones((3, 3), np.uint8))
    return np.asarray(near * cv2.addWeighted(levels, 2, levels, 0, -EVEN_ODDS_LEVEL), np.uint8)

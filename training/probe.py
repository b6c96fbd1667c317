"""A linear probe on DINOv2's features. Its edges are rough, but it finds leaves that are burnt to white."""

from collections.abc import Iterable
from itertools import batched

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.config.network import LARGE_INPUTS
from edge.model.pictures import Picture, size_of
from edge.vision.network.advice import adviser_from
from edge.vision.network.tensors import as_tensor
from edge.vision.network.thumbnail import inputs_of, thumbnail_size, tone_of
from training.camera import Shot
from training.precision import fast_precision

_RIDGE = 1.0
_DETAIL = 1.5  # against a thumbnail
# Chances of leaf. Past the outer two the probe decides, and between them the picture's own edges do.
_SURELY_NOT, _LIKELY, _SURELY = 0.42, 0.56, 0.8
_PLANT = 0.68  # a piece that nowhere reaches this is a label or a reflection
_MARGIN_PX = 61


def pictures_tensor(thumbnails: Iterable[Picture]) -> Tensor:
    """What the pretrained models read."""
    return as_tensor([inputs_of(each, tone_of(each))["picture"] for each in thumbnails], "signed")


def _features(thumbnails: Iterable[Picture]) -> Tensor:
    """(thumbnail, row, column, feature), the last feature being a constant."""
    with fast_precision():
        advice = adviser_from(None).advice_for(pictures_tensor(thumbnails))
    return functional.pad(advice.float().permute(0, 2, 3, 1), (0, 1), value=10)


def fit_probe(shots: list[Shot]) -> Tensor:
    """Ridge regression of each cell's share of leaf."""
    features = torch.cat(
        [_features(shot.thumbnail for shot in some) for some in batched(shots, 10, strict=False)]
    )
    features = features.flatten(0, 2)
    leaf = torch.from_numpy(np.stack([shot.leaf for shot in shots]))
    shares = functional.avg_pool2d(leaf, LARGE_INPUTS["advice"].stride).ravel()
    stiffness = features.T @ features + _RIDGE * len(features) * torch.eye(features.shape[1])
    weights: Tensor = torch.linalg.solve(stiffness, features.T @ shares)
    return weights


def probed_mask(bgr: Picture, probe: Tensor) -> Picture:
    """The probe's plants, with their edges moved onto the picture's by GrabCut."""
    size = [round(_DETAIL * side) for side in thumbnail_size(*size_of(bgr))]
    cells = _features([np.asarray(cv2.resize(bgr, size), np.uint8)])[0] @ probe
    chance = cv2.resize(cells.numpy(), size_of(bgr))
    kinds = np.array([cv2.GC_BGD, cv2.GC_PR_BGD, cv2.GC_PR_FGD, cv2.GC_FGD], np.uint8)
    marks = kinds[np.digitize(chance, (_SURELY_NOT, _LIKELY, _SURELY))]
    if chance.max() > _LIKELY:
        left, top, width, height = cv2.boundingRect(cv2.dilate(marks, np.ones((_MARGIN_PX,) * 2, np.uint8)))
        near = np.s_[top : top + height, left : left + width]
        models = np.zeros((2, 1, 65))
        marks[near] = cv2.grabCut(
            bgr[near], marks[near].copy(), (0, 0, 0, 0), *models, 1, cv2.GC_INIT_WITH_MASK
        )[0]
    _, pieces = cv2.connectedComponents(np.isin(marks, kinds[2:]).view(np.uint8))
    plants = np.setdiff1d(pieces[chance > _PLANT], 0)
    return np.isin(pieces, plants).astype(np.uint8) * np.uint8(255)

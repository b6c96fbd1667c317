"""From a frame's colours to sRGB in daylight: undo the camera's tone curve, then mix the channels.

OpenCV's own model, cv2.ccm, has no way to find a spoilt patch.
"""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np

from edge.model.pictures import Mask, Picture
from edge.vision.card.chart import CYAN, FOLIAGE, REFERENCE_BGR, Numbers

_LEVELS = np.arange(256.0)
_LIGHT_STEPS = 2**16 - 1


def _linear(levels: Numbers) -> Numbers:
    """sRGB's levels as light, from 0 to 1."""
    shares = levels / 255
    return np.where(shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def _encoded(light: Numbers) -> Numbers:
    return np.asarray(np.interp(light, _linear(_LEVELS), _LEVELS))


_TRUE_LIGHT = _linear(REFERENCE_BGR)
_ENCODING = np.rint(_encoded(np.linspace(0, 1, _LIGHT_STEPS + 1))).astype(np.uint8)

# The tone curves that are tried. Machine-vision cameras have a gamma of 1, and sRGB about 2.2. Others also
# squeeze their highlights, which the shoulder undoes.
_GAMMAS, _SHOULDERS = np.array(list(itertools.product(np.geomspace(0.8, 4, 25), np.linspace(0, 2, 5)))).T

# Misfits count as the eye sees them, and so for more in the dark.
_WEIGHTS = (_TRUE_LIGHT.mean(axis=1) + 0.02) ** -0.6
_WEIGHTS[CYAN] = 0  # it lies outside sRGB, so its published value is not its colour
# No matrix suits all colours under a lamp with gaps in its spectrum, so those near a leaf's count most.
# A patch this far from foliage in chromaticity has half the weight. Chosen on simulated spectra.
_NEAR_LEAF = 0.1
_CHROMATICITIES = REFERENCE_BGR / REFERENCE_BGR.sum(axis=1, keepdims=True)
_LEAF_WEIGHTS = 1 / (1 + ((_CHROMATICITIES - _CHROMATICITIES[FOLIAGE]) ** 2).sum(axis=1) / _NEAR_LEAF**2)

# A patch in shadow or glare has half its weight at this many times the median misfit, and soon none.
_OUTLIER_MEDIANS, _LEAST_OUTLIER_LEVELS = 3, 18
_ROBUST_ROUNDS, _SETTLED_TRUST = 4, 0.05
_READ_PX = 5000  # of a plant; they give its mean hue to about 0.15 degrees


@dataclass(frozen=True, eq=False)
class Correction:
    """`curve` gives the light for each level. `matrix` mixes it, and then `flare` is taken away.

    Flare is a share of white. `misfit_levels` is the corrected patches' median distance from the truth.
    """

    curve: Numbers
    matrix: Numbers
    flare: float
    misfit_levels: float

    def apply(self, bgr: Picture) -> Picture:
        """Correct a picture, or any part of one that has rows, columns and three channels."""
        light = cv2.transform(cv2.LUT(bgr, self.curve.astype(np.float32)), _LIGHT_STEPS * self.matrix)
        steps = cv2.subtract(
            light, np.full(4, _LIGHT_STEPS * self.flare), dtype=cv2.CV_16U
        )  # rounds and clips
        return np.asarray(cv2.LUT(steps, _ENCODING), np.uint8)

    def of_plant(self, bgr: Picture, mask: Picture) -> tuple[Picture, Picture]:
        """An even sample of the mask's pixels, corrected and laid in one row, and a mask for that row."""
        places = np.flatnonzero(mask.view(np.bool_))
        pixels = bgr.reshape(-1, 3).take(places[:: len(places) // _READ_PX + 1], axis=0)[None]
        return (self.apply(pixels), np.ones(pixels.shape[:2], np.uint8)) if pixels.size else (bgr, mask)

    def foliage_levels(self) -> Numbers:
        """What the camera shows for the foliage patch, even if that is covered."""
        return np.asarray(np.interp(self._foliage_light(), self.curve, _LEVELS))

    def error_gain(self) -> float:
        """How many times a relative error in a leaf's colour grows. It is 1 if only gains are corrected."""
        relative = self.matrix * self._foliage_light() / _TRUE_LIGHT[FOLIAGE, :, None]
        return float(np.linalg.norm(relative, 2))

    def _foliage_light(self) -> Numbers:
        return np.asarray(np.linalg.pinv(self.matrix) @ (_TRUE_LIGHT[FOLIAGE] + self.flare))


def fit_correction(colours: Numbers, is_usable: Mask) -> Correction:
    """`colours` are those of all 24 patches, as the frame shows them."""
    used = np.flatnonzero(is_usable & (_WEIGHTS > 0))
    light = _light(colours[used], _GAMMAS[:, None, None], _SHOULDERS[:, None, None])
    true_light = _TRUE_LIGHT[used]

    # Outliers are sought with even weights, since the fit would follow a spoilt patch that has much weight.
    trust = np.ones(len(used))
    for _ in range(_ROBUST_ROUNDS):
        curve, matrix, flare = _best_fit(light, true_light, trust * _WEIGHTS[used])
        misfits = np.linalg.norm(_encoded(light[curve] @ matrix - flare) - REFERENCE_BGR[used], axis=1)
        misfit_levels = float(np.median(misfits))
        outlier_levels = max(_OUTLIER_MEDIANS * misfit_levels, _LEAST_OUTLIER_LEVELS)
        before, trust = trust, 1 / (1 + (misfits / outlier_levels) ** 4)
        if np.abs(trust - before).max() < _SETTLED_TRUST:
            break

    curve, matrix, flare = _best_fit(light, true_light, trust * (_WEIGHTS * _LEAF_WEIGHTS)[used])
    return Correction(_light(_LEVELS, _GAMMAS[curve], _SHOULDERS[curve]), matrix.T, flare, misfit_levels)


def _light(levels: Numbers, gamma: Numbers, shoulder: Numbers) -> Numbers:
    shares = levels / 255
    return np.asarray(shares**gamma * np.exp(shoulder * shares**4))


def _best_fit(light: Numbers, true_light: Numbers, weights: Numbers) -> tuple[int, Numbers, float]:
    """Least squares for every curve at once. Returns the best curve, its matrix and its flare.

    Flare is taken to be grey. A tint fitted to it is mostly noise, and turns the hue of dark leaves.
    """
    # The fit is linear in the flare, so a flare of 1 is fitted as a fourth column, and scaled afterwards.
    terms, wanted = light * weights[:, None], np.insert(true_light, 3, 1, axis=1) * weights[:, None]
    matrices = np.linalg.solve(terms.mT @ terms + 1e-12 * np.eye(3), terms.mT @ wanted)
    misfits, flare_misfits = np.split(terms @ matrices - wanted, [3], axis=2)
    flares = -(misfits * flare_misfits).mean(axis=(1, 2)) / (flare_misfits**2).mean(axis=(1, 2))
    best = int(((misfits + flares[:, None, None] * flare_misfits) ** 2).sum(axis=(1, 2)).argmin())
    return best, matrices[best, :, :3] + flares[best] * matrices[best, :, 3:], float(flares[best])

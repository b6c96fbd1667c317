"""From a frame's colours to sRGB in daylight: undo the camera's tone curve, then mix the channels.

OpenCV's own model, cv2.ccm, fits all patches alike, and trusts each of them.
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
_ROBUST_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Correction:
    """`curve` gives the light for each level. `matrix` is 3 x 4, and its last column takes away flare.

    `misfit_levels` is the median distance of the corrected patches from their true colours.
    """

    curve: Numbers
    matrix: Numbers
    misfit_levels: float

    def apply(self, bgr: Picture) -> Picture:
        """Correct a picture, or any part of one that has rows, columns and three channels."""
        light = cv2.transform(cv2.LUT(bgr, self.curve.astype(np.float32)), _LIGHT_STEPS * self.matrix)
        steps = cv2.add(light, np.zeros(4), dtype=cv2.CV_16U)  # rounds and clips
        return np.asarray(cv2.LUT(steps, _ENCODING), np.uint8)

    def of_plant(self, bgr: Picture, mask: Picture) -> tuple[Picture, Picture]:
        """The mask's pixels, corrected and laid in one row, and a mask for that row."""
        pixels = bgr[mask.view(np.bool_)][None]
        return (self.apply(pixels), np.ones(pixels.shape[:2], np.uint8)) if pixels.size else (bgr, mask)

    def foliage_levels(self) -> Numbers:
        """What the camera shows for the foliage patch, even if that is covered."""
        return np.asarray(np.interp(self._foliage_light(), self.curve, _LEVELS))

    def error_gain(self) -> float:
        """How many times a relative error in a leaf's colour grows. It is 1 if only gains are corrected."""
        relative = self.matrix[:, :3] * self._foliage_light() / _TRUE_LIGHT[FOLIAGE, :, None]
        return float(np.linalg.norm(relative, 2))

    def flare(self) -> float:
        """The light that is taken from every colour, as a share of white."""
        return float(-self.matrix[:, 3].mean())

    def _foliage_light(self) -> Numbers:
        return np.asarray(np.linalg.pinv(self.matrix[:, :3]) @ (_TRUE_LIGHT[FOLIAGE] - self.matrix[:, 3]))


def fit_correction(colours: Numbers, is_usable: Mask) -> Correction:
    """`colours` are those of all 24 patches, as the frame shows them."""
    used = np.flatnonzero(is_usable & (_WEIGHTS > 0))
    light = _light(colours[used], _GAMMAS[:, None, None], _SHOULDERS[:, None, None])
    terms, true_light = np.insert(light, 3, 1, axis=2), _TRUE_LIGHT[used]

    # Outliers are sought with even weights, since the fit would follow a spoilt patch that has much weight.
    trust = np.ones(len(used))
    for _ in range(_ROBUST_ROUNDS):
        curve, matrix = _best_fit(terms, true_light, trust * _WEIGHTS[used])
        misfits = np.linalg.norm(_encoded(terms[curve] @ matrix) - REFERENCE_BGR[used], axis=1)
        misfit_levels = float(np.median(misfits))
        trust = 1 / (1 + (misfits / max(_OUTLIER_MEDIANS * misfit_levels, _LEAST_OUTLIER_LEVELS)) ** 4)

    curve, matrix = _best_fit(terms, true_light, trust * (_WEIGHTS * _LEAF_WEIGHTS)[used])
    return Correction(_light(_LEVELS, _GAMMAS[curve], _SHOULDERS[curve]), matrix.T, misfit_levels)


def _light(levels: Numbers, gamma: Numbers, shoulder: Numbers) -> Numbers:
    shares = levels / 255
    return np.asarray(shares**gamma * np.exp(shoulder * shares**4))


def _best_fit(terms: Numbers, true_light: Numbers, weights: Numbers) -> tuple[int, Numbers]:
    """Least squares for every curve at once. Returns the best curve and its matrix."""
    terms, wanted = terms * weights[:, None], true_light * weights[:, None]
    matrices = np.linalg.solve(terms.mT @ terms + 1e-12 * np.eye(4), terms.mT @ wanted)
    best = int(((terms @ matrices - wanted) ** 2).sum(axis=(1, 2)).argmin())
    return best, np.asarray(matrices[best], np.float64)

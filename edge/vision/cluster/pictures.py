"""The papers' pictures of a clustering."""

import cv2
import numpy as np

from edge.model.pictures import Float64s, Picture
from edge.vision.cluster import fcm
from edge.vision.cluster.levels import LEVELS


def cluster_picture(levels: Picture, centres: Float64s) -> Picture:
    """Each pixel in the grey of its nearest centre."""
    nearest = np.abs(np.arange(LEVELS)[:, None] - centres).argmin(axis=1)
    return np.asarray(cv2.LUT(levels, np.rint(centres[nearest]).astype(np.uint8)), np.uint8)


def membership_picture(levels: Picture, centres: Float64s, threshold: float, fuzzifier: float) -> Picture:
    """Each pixel's fuzzy membership of the leaf clusters, from black for none to white for all."""
    memberships = fcm.new_memberships(len(centres))
    fcm.fill_memberships(centres, float(fuzzifier), memberships)
    of_leaf = memberships[:-1][centres > threshold].sum(axis=0)
    return np.asarray(cv2.LUT(levels, np.rint(255 * of_leaf).astype(np.uint8)), np.uint8)

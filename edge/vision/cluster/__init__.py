"""Clustering of a 256-bin histogram, by QGA-FCM or KACO."""

import numpy as np

from edge.config.analysis import Analysis
from edge.vision.cluster import kaco, qga_fcm
from edge.vision.cluster.levels import Floats


def find_centres(histogram: Floats, settings: Analysis) -> Floats:
    """Return rising cluster centres: `settings.clusters` of them, or one for each level if fewer are used."""
    clusters, seed = settings.clusters, settings.seed
    if np.count_nonzero(histogram) <= clusters:
        return np.flatnonzero(histogram).astype(np.float64)
    if settings.method == "kaco":
        colony = kaco.Colony.of(settings.kaco)
        return kaco.kaco(histogram, clusters, colony, polished=settings.kaco.polish, seed=seed)
    search = qga_fcm.Search.of(settings.qga_fcm)
    return qga_fcm.qga_fcm(histogram, clusters, search, polished=settings.qga_fcm.polish, seed=seed)

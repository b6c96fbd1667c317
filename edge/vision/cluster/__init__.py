"""Clustering of a 256-bin histogram, by QGA-FCM or KACO."""

import numpy as np

from edge.config.analysis import Analysis
from edge.model.pictures import Float64s
from edge.vision.cluster import kaco, qga_fcm


def find_centres(histogram: Float64s, settings: Analysis) -> Float64s:
    """Return rising cluster centres: `settings.clusters` of them, or one for each level if fewer are used."""
    clusters, seed = settings.clusters, settings.seed
    if np.count_nonzero(histogram) <= clusters:
        return np.flatnonzero(histogram).astype(np.float64)
    if settings.method == "kaco":
        colony = kaco.KacoParameters.of(settings.kaco)
        return kaco.kaco(histogram, clusters, colony, polished=settings.kaco.polish, seed=seed)
    search = qga_fcm.QgaParameters.of(settings.qga_fcm)
    return qga_fcm.qga_fcm(histogram, clusters, search, polished=settings.qga_fcm.polish, seed=seed)

"""Clustering of a 256-bin histogram: QGA-FCM, KACO, and the baselines that they are made of."""

import math

import numpy as np

from edge.config.analysis import Analysis
from edge.vision.cluster import kaco, qga_fcm
from edge.vision.cluster.levels import Floats


def find_centres(histogram: Floats, settings: Analysis) -> Floats:
    """Return rising cluster centres: `settings.clusters` of them, or one for each level if fewer are used."""
    if np.count_nonzero(histogram) <= settings.clusters:
        return np.flatnonzero(histogram).astype(np.float64)
    if settings.method == "kaco":
        ants = settings.kaco
        colony = float(ants.alpha), float(ants.beta), float(ants.rho), float(ants.delta), ants.rounds
        centres = kaco.kaco(histogram, settings.clusters, colony, ants.polish, settings.seed)
    else:
        qga = settings.qga_fcm
        search = qga.chromosomes, qga.qubits, qga.generations, qga.rotation_pi * math.pi
        centres = qga_fcm.qga_fcm(
            histogram, settings.clusters, search, float(qga.fuzzifier), qga.polish, settings.seed
        )
    return centres

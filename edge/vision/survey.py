"""All that one frame tells: its mask and leaf area, its scale, and each pot's plant."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from edge.config.analysis import Analysis
from edge.model import Picture, Traits, cm2, size_of
from edge.vision.pipeline import Measurement, measure
from edge.vision.pots.owners import Owned, find_owners
from edge.vision.pots.traits import traits_of
from edge.vision.pots.tray import NO_POT, tray_of
from edge.vision.runs import erase, paint, runs_of
from edge.vision.scale import mm_per_px_of


@dataclass(frozen=True)
class Plant:
    pot: str
    traits: Traits
    touching: bool


@dataclass(frozen=True, eq=False)
class Survey(Measurement):
    mm_per_px: float | None = None
    leaf_area_cm2: float | None = None
    plants: tuple[Plant, ...] = ()
    owned: Owned | None = field(default=None, repr=False)

    def labels(self) -> NDArray[np.uint16] | None:
        """A picture of each pixel's place in `plants`, from 1; 0 is background. None without pots."""
        if self.mask is None or self.owned is None:
            return None
        labels = np.zeros(self.mask.shape, np.uint16)
        paint(labels, self.owned.runs, (self.owned.pots + 1).astype(np.uint16))
        return labels


def survey(bgr: Picture, settings: Analysis) -> Survey:
    """The result depends on the pixels and the settings alone, and threads may call this at once."""
    found = Survey(**vars(measure(bgr, settings)))
    if found.mask is None:
        return found
    if settings.grid or settings.pot:
        found = _with_plants(found, bgr, settings)
    mm_per_px = mm_per_px_of(bgr, settings)
    return replace(found, mm_per_px=mm_per_px, leaf_area_cm2=cm2(found.leaf_area_px, mm_per_px))


def _with_plants(found: Survey, bgr: Picture, settings: Analysis) -> Survey:
    """Leaf that belongs to no pot leaves the mask, so that the pots add up to the frame."""
    assert found.mask is not None
    runs, owners, touching = find_owners(
        runs_of(found.mask), tray_of(settings.grid, settings.pot, size_of(bgr))
    )
    stray = owners == NO_POT
    erase(found.mask, runs[stray])
    owned, pots = Owned(runs[~stray], owners[~stray], touching), settings.pots()
    traits = traits_of(bgr, owned.runs, owned.pots, len(pots))
    area_px = sum(plant.area or 0 for plant in traits)
    return replace(
        found,
        leaf_area_px=area_px,
        cover=found.cover and found.leaf_area_px and found.cover * area_px / found.leaf_area_px,
        plants=tuple(map(Plant, (pot.name for pot in pots), traits, touching.tolist())),
        owned=owned,
    )

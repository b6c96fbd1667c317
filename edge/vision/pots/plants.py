"""What each pot holds in one frame."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from edge.config.analysis import Analysis
from edge.model.pictures import Picture
from edge.model.rows import Traits
from edge.vision.pots.owners import Owned
from edge.vision.pots.traits import traits_of
from edge.vision.pots.tray import NO_POT
from edge.vision.scale.ground import Ground, NoScale

if TYPE_CHECKING:
    from edge.vision.card.reading import Card

_COVERED = "another plant's leaves cover this pot, so what it holds cannot be told"


@dataclass(frozen=True)
class Plant:
    """`reason` says why an area is None. `neighbour` is the pot that it most touches."""

    pot: str
    traits: Traits
    leaf_area_cm2: float | None
    confidence: float | None
    touching: bool
    neighbour: str | None
    reason: str | None


def plants_of(
    bgr: Picture,
    owned: Owned,
    settings: Analysis,
    ground: Ground | NoScale,
    areas_cm2: list[float | NoScale],
    confidences: list[float],
    card: Card | None,
) -> tuple[Plant, ...]:
    pots = settings.pots()
    grounds = [
        None if isinstance(ground, NoScale) or isinstance(cm2, NoScale) else ground for cm2 in areas_cm2
    ]
    traits = traits_of(bgr, owned.runs, owned.pots, grounds, settings, card)
    facts = areas_cm2, confidences, owned.touching.tolist(), owned.neighbours.tolist(), owned.covered.tolist()
    plants = []
    for pot, its_traits, cm2, confidence, touching, other, covered in zip(pots, traits, *facts, strict=True):
        plant = Plant(
            pot=pot.name,
            traits=its_traits,
            leaf_area_cm2=None if isinstance(cm2, NoScale) else round(cm2, 6),
            confidence=round(confidence, 3),
            touching=touching,
            neighbour=None if other == NO_POT else pots[other].name,
            reason=cm2.reason if isinstance(cm2, NoScale) else None,
        )
        if covered:
            plant = replace(plant, traits=Traits(), leaf_area_cm2=None, confidence=None, reason=_COVERED)
        plants.append(plant)
    return tuple(plants)

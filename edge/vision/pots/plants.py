"""What each pot holds in one frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from edge.config.layout import Pot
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
    touching: bool
    neighbour: str | None
    reason: str | None


def plants_of(
    bgr: Picture,
    owned: Owned,
    pots: Sequence[Pot],
    ground: Ground | NoScale,
    areas_cm2: list[float | NoScale],
    card: Card | None,
) -> tuple[Plant, ...]:
    grounds = [
        None if isinstance(ground, NoScale) or isinstance(cm2, NoScale) else ground for cm2 in areas_cm2
    ]
    traits = traits_of(bgr, owned.runs, owned.pots, len(pots), grounds, card)
    facts = owned.touching.tolist(), owned.neighbours.tolist(), owned.covered.tolist()
    plants = []
    for pot, its_traits, cm2, touching, other, covered in zip(pots, traits, areas_cm2, *facts, strict=True):
        neighbour = None if other == NO_POT else pots[other].name
        if covered:
            plants.append(Plant(pot.name, Traits(), None, touching, neighbour, _COVERED))
        elif isinstance(cm2, NoScale):
            plants.append(Plant(pot.name, its_traits, None, touching, neighbour, cm2.reason))
        else:
            plants.append(Plant(pot.name, its_traits, round(cm2, 6), touching, neighbour, None))
    return tuple(plants)

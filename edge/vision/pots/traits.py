"""All traits of each plant. docs/pots.md defines them.

A new trait is a field of `Traits`, and a function of a `Cutout` that is called here.
"""

from typing import TYPE_CHECKING

from edge.model.pictures import Picture
from edge.model.rows import Traits
from edge.vision.pots.colour import colour_traits
from edge.vision.pots.cutouts import cutouts_of
from edge.vision.pots.size import size_traits
from edge.vision.pots.tray import Indices
from edge.vision.runs import Runs
from edge.vision.scale.ground import Ground

if TYPE_CHECKING:
    from edge.vision.card.reading import Card

_EMPTY = Traits(area=0)


def traits_of(
    bgr: Picture,
    runs: Runs,
    pots: Indices,
    count: int,
    grounds: list[Ground | None] | None = None,
    card: Card | None = None,
) -> list[Traits]:
    """`pots` gives each run's plant, from 0 to `count` - 1. A plant with a ground gets millimetres too."""
    traits = [_EMPTY] * count
    for plant in cutouts_of(bgr, runs, pots):
        traits[plant.pot] = Traits(
            **size_traits(plant, grounds[plant.pot] if grounds else None),
            **colour_traits(plant, count, card),
        )
    return traits

"""All traits of each plant. docs/pots.md defines them.

A new trait is a field of `Traits`, and a function of a `Cutout` that is called here.
"""

from typing import TYPE_CHECKING

from edge.model.pictures import Picture
from edge.model.rows import Traits
from edge.vision.pots.colour import colour_traits
from edge.vision.pots.cutouts import cutouts_of
from edge.vision.pots.health import health_traits
from edge.vision.pots.hidden_colour import coloured_light_reason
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
    light_reason = None if card else coloured_light_reason(bgr)
    for plant in cutouts_of(bgr, runs, pots):
        traits[plant.pot] = Traits(
            **size_traits(plant, grounds[plant.pot] if grounds else None),
            **colour_traits(plant, count, card),
            **({"colour_reason": light_reason} if light_reason else health_traits(bgr, plant, card)),
        )
    return traits

"""All traits of each plant. docs/pots.md defines them.

A new trait is a field of `Traits`, and a function of a `Cutout` that is called here.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from edge.config.analysis import Analysis
from edge.model.pictures import Picture
from edge.model.rows import Traits
from edge.vision.pots.colour import colour_traits
from edge.vision.pots.cutouts import Cutout, cutouts_of
from edge.vision.pots.health import health_traits
from edge.vision.pots.hidden_colour import coloured_light_reason
from edge.vision.pots.leaves import leaf_traits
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
    grounds: list[Ground | None],
    settings: Analysis,
    card: Card | None = None,
) -> list[Traits]:
    """`pots` gives each run's plant, as a place in `grounds`. A plant with a ground gets millimetres too."""
    traits = [_EMPTY] * len(grounds)
    colours_of = _colour_reader(bgr, len(grounds), settings, card)
    for plant in cutouts_of(bgr, runs, pots):
        traits[plant.pot] = Traits(
            **size_traits(plant, grounds[plant.pot]),
            **colours_of(plant),
            **(leaf_traits(plant) if settings.leaf_count else {}),
        )
    return traits


def _colour_reader(
    bgr: Picture, pot_count: int, settings: Analysis, card: Card | None
) -> Callable[[Cutout], dict[str, Any]]:
    """A card that corrects nothing leaves no colours. Coloured light leaves hues, but no yellow or brown."""
    if card and not card.correction:
        return lambda _: {"colour_reason": card.reason}
    correction = card.correction if card else None
    hues_of = partial(colour_traits, pot_count=pot_count, correction=correction)
    if not settings.leaf_health:
        return hues_of
    if not card and (reason := coloured_light_reason(bgr)):
        return lambda plant: hues_of(plant) | {"colour_reason": reason}
    return lambda plant: hues_of(plant) | health_traits(bgr, plant, correction)

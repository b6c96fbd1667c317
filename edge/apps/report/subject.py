"""What the report needs to know besides the tables, from a replay or from `watch`."""

from collections.abc import Mapping, Sequence

import msgspec

from edge.config.layout import Pot
from edge.experiments.design import Grouping, PlantId, label
from edge.experiments.groups import GroupDay
from edge.vision.drawing import colour_choices


class DrawnPot(msgspec.Struct):
    """A pot as the report draws it.

    `colour` is an index into the overlay's colours, and `groups` has the pot's group under each grouping.
    """

    shape: Pot
    colour: int
    groups: dict[str, str]


class Replayed(msgspec.Struct, tag="replay"):
    """`originals` is the path from the results to the frames' folder. `pots` has each camera's pots."""

    name: str
    originals: str
    has_overlays: bool
    pots: dict[str, list[DrawnPot]]
    groups: list[GroupDay]


class Recorded(msgspec.Struct, tag="watch"):
    """`offline` names the devices that are offline. While there is no broker, it is the last known list."""

    name: str
    offline: list[str]
    has_broker: bool
    is_running: bool


type ReportSource = Replayed | Recorded


def drawn_pots(
    cameras: Mapping[str, Sequence[Pot]], groupings: Sequence[Grouping]
) -> dict[str, list[DrawnPot]]:
    def groups_of(plant: PlantId) -> dict[str, str]:
        own = (each for each in groupings if plant in each.group_of)
        return {label(each.columns): label(each.group_of[plant]) for each in own}

    return {
        camera: [
            DrawnPot(pot, colour, groups_of(PlantId(camera, pot.name)))
            for pot, colour in zip(pots, colour_choices(tuple(pots)), strict=True)
        ]
        for camera, pots in cameras.items()
    }

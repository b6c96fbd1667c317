"""What the page shows of one picture under a draft's settings."""

import base64
from typing import get_args

from msgspec.structs import replace

from edge.config.analysis import Analysis
from edge.config.choices import Method
from edge.model.pictures import Picture, size_of
from edge.vision.drawing import jpeg, overlay, pot_colours, shrunk
from edge.vision.scale.markers import find_markers
from edge.vision.survey import Survey, survey

# The plain picture is the one that is magnified to place points. The overlay is sent again at each change.
_PLAIN_SIDE_PX, _OVERLAY_SIDE_PX = 4096, 1600
_FACTS = (
    *("status", "reason", "confidence", "threshold", "cover"),
    *("leaf_area_px", "leaf_area_cm2", "mm_per_px", "scale_reason"),
)


def plain_picture(bgr: Picture) -> str:
    return _data_url(shrunk(bgr, _PLAIN_SIDE_PX))


def measured(bgr: Picture, settings: Analysis, *, compare_methods: bool) -> dict[str, object]:
    found = survey(bgr, settings)
    leaf, methods = found.leaf(), {settings.method: _facts(found)}
    for method in get_args(Method.__value__) if compare_methods else ():
        if method not in methods:
            methods[method] = _facts(survey(bgr, replace(settings, method=method)))
    drawn = None if leaf is None else overlay(bgr, leaf, settings.pots(), _OVERLAY_SIDE_PX, with_pots=False)
    return _facts(found) | {
        "overlay": None if drawn is None else _data_url(drawn),
        "pots": _pots(found, settings),
        "markers": _markers(bgr, settings),
        "card": {"reason": found.card.reason} if found.card else None,
        "methods": methods,
        "scale_size": settings.scale_size,
    }


def _facts(found: Survey) -> dict[str, object]:
    return {name: getattr(found, name) for name in _FACTS}


def _pots(found: Survey, settings: Analysis) -> list[dict[str, object]]:
    """Return a row for each pot, with the colour that its plant has in the overlay."""
    pots, plants = settings.pots(), {plant.pot: plant for plant in found.plants}
    rows = []
    for pot, bgr in zip(pots, pot_colours(pots)[1:], strict=False):
        row: dict[str, object] = {"name": pot.name, "colour": f"#{bgr[::-1].tobytes().hex()}"}
        if plant := plants.get(pot.name):
            row |= {"leaf_area_px": plant.traits.area, "leaf_area_cm2": plant.leaf_area_cm2}
            row |= {"neighbour": plant.neighbour if plant.touching else None, "reason": plant.reason}
        rows.append(row)
    return rows


def _markers(bgr: Picture, settings: Analysis) -> list[list[tuple[float, float]]]:
    """Return each marker's corners, as fractions of the picture.

    The lens is left out, since the page draws on the picture as the camera took it.
    """
    if not (settings.scale and settings.scale.marker_mm):
        return []
    width, height = size_of(bgr)
    return [
        [((corner.real + 0.5) / width, (corner.imag + 0.5) / height) for corner in marker.corners.tolist()]
        for marker in find_markers(bgr, replace(settings, lens=None))
    ]


def _data_url(picture: Picture) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg(picture)).decode()

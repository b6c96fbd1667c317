"""Handles a camera that has moved.

The run goes on, but areas from before and after are compared only if they still match.
"""

import math

from edge.growth.memory import VIEW, AreaSample, DetectedEvent, Memory, Viewpoint
from edge.growth.shift import Move, move_between
from edge.model.pictures import is_same_shape

# A move over the first is reported, and one over the second may change the view's area. Both are shares of
# the frame's longer side.
_NOTICED, _FAR = 0.01, 0.06
# After a move of over this share of the distance between pots, a plant may be taken for its neighbour.
_OUT_OF_PLACE = 0.35
_SAME_AREA = 0.15


def follow_camera(memory: Memory, sample: AreaSample) -> DetectedEvent | None:
    """Return a `camera_moved` event once two samples in a row show a move, and forget the areas that it
    spoils.
    """
    if sample.greens is None:
        return None
    before, areas = memory.viewpoint, sample.areas
    move = move_between(before.greens, sample.greens) if before.greens else None
    is_reshaped = bool(before.greens) and not is_same_shape(areas.size, before.size)
    has_moved = is_reshaped or (move is not None and move.displacement() > _NOTICED)
    if has_moved and before.suspect_d is None:
        before.suspect_d = areas.time_d
        return None
    memory.viewpoint = Viewpoint(sample.greens, areas.size)
    if not has_moved or before.suspect_d is None:
        return None
    displacement = math.inf if is_reshaped or move is None else move.displacement()
    detail = "the frame has other proportions" if is_reshaped or move is None else _described(move)
    if memory.pots and displacement > _OUT_OF_PLACE * _spacing(sample.places):
        detail += "; check that the pots are still drawn over their plants"
        for index, series in enumerate(memory.series[1:], 1):
            series.holds, series.sighting, series.frame_cm2 = "unknown", None, None
            memory.forget(index, before.suspect_d)
    if displacement > _FAR and not _has_same_area(memory, sample, before.suspect_d):
        memory.series[VIEW].frame_cm2 = None
        memory.forget(VIEW, before.suspect_d)
    return DetectedEvent(VIEW, "camera_moved", detail, before.suspect_d)


def _described(move: Move) -> str:
    if move.turn_deg:
        return f"the view turned by {abs(move.turn_deg):.0f}°"
    return f"the view shifted by {move.shift:.0%}"


def _spacing(places: list[tuple[float, float]]) -> float:
    middle = places[len(places) // 2]
    return min((math.dist(middle, place) for place in places if place != middle), default=0.5)


def _has_same_area(memory: Memory, sample: AreaSample, moved_d: float) -> bool:
    earlier = [areas for areas in (*memory.last_evening, *memory.today) if areas.time_d < moved_d]
    return bool(earlier) and math.isclose(
        earlier[-1].shares()[VIEW], sample.areas.shares()[VIEW], rel_tol=_SAME_AREA
    )

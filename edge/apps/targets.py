"""Tells the user of a target area that can give no `days_to_target`.

It is no config error, since a target is often typed before the scale and the pots are drawn.
"""

import logging
from collections.abc import Mapping

from edge.config.analysis import Analysis
from edge.config.camera import Camera

log = logging.getLogger(__name__)


def target_problem(settings: Analysis) -> str | None:
    """Return what the camera's targets in cm² lack, or None if they lack nothing."""
    if not isinstance(settings, Camera):
        return None
    targets = {"target_cm2": settings.target_cm2, "pot_target_cm2": settings.pot_target_cm2}
    keys = " and ".join(key for key, area_cm2 in targets.items() if area_cm2)
    if keys and not settings.has_scale:
        return f"no days_to_target from {keys} without a scale; set one with `leafedge setup`"
    if settings.pot_target_cm2 and not settings.pots():
        return "no days_to_target from pot_target_cm2 without pots; draw them with `leafedge setup`"
    return None


def log_target_problems(cameras: Mapping[str, Analysis]) -> None:
    for name, settings in cameras.items():
        if problem := target_problem(settings):
            log.warning("Camera %s: %s.", name, problem)

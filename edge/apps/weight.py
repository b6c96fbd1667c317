"""Builds a camera's weigher from its weighings, and tells the user how well they fit."""

import functools
import logging
from collections.abc import Mapping
from typing import NamedTuple

from edge.config.analysis import Analysis
from edge.config.camera import Camera
from edge.config.weighings import Weighings
from edge.growth.weigher import Weigher
from edge.growth.weight_law import PoorWeighingsError, WeightLaw, fit_law, odd_one
from edge.model.errors import ConfigError

log = logging.getLogger(__name__)


class WeighingsSummary(NamedTuple):
    """A description of a camera's weighings for the user, and whether they can be used as they are."""

    text: str
    is_sound: bool


def weighings_of(settings: Analysis) -> Weighings | None:
    return settings.weighings if isinstance(settings, Camera) else None


def weigher_for(settings: Analysis) -> Weigher | None:
    """Return the camera's weigher, or None without weighings.

    It does not depend on the scale or the pots, since a reload may change those and keep the weigher.
    """
    if not (isinstance(settings, Camera) and settings.weighings):
        return None
    return Weigher(_fitted(settings.weighings), settings.target_g, settings.pot_target_g)


def law_of(settings: Analysis) -> WeightLaw | str | None:
    """The law that gives this camera's weights, or why there is none. None without weighings."""
    if not (weighings := weighings_of(settings)):
        return None
    if not settings.has_scale:
        return "the camera has no scale; give it one, as weights need areas in cm²"
    if not settings.pots():
        return "the camera has no pots; draw a pot round each plant, as weights are found plant by plant"
    return _fitted(weighings)


def summary_of_weighings(settings: Analysis) -> WeighingsSummary | None:
    weighings, weigher = weighings_of(settings), weigher_for(settings)
    if not (weighings and weigher):
        return None
    if weighings.fault:
        return WeighingsSummary(f"no weights: {weighings.fault}", is_sound=False)
    notes = [f"{weighings.unused_rows} other row(s) were passed over"] if weighings.unused_rows else []
    doubts = []
    if odd := odd_one(weighings.plants):
        doubts.append(f"{odd.place}: {odd.fresh_g:g} g at {odd.area_cm2:g} cm² is unlike the rest; check it")
    if not isinstance(law := law_of(settings), WeightLaw):
        problem = f"no weights from {weighings.path}: {law}"
        return WeighingsSummary(". ".join([problem, *notes, *doubts]), is_sound=False)
    doubts += _unreachable_targets(weigher, law, len(settings.pots()))
    return WeighingsSummary(". ".join([_fit_in_words(law), *notes, *doubts]), is_sound=not doubts)


def log_weighings(cameras: Mapping[str, Analysis]) -> None:
    for name, settings in cameras.items():
        if summary := summary_of_weighings(settings):
            level = logging.INFO if summary.is_sound else logging.WARNING
            log.log(level, "Camera %s: %s.", name, summary.text)


def refuse_unreadable_weighings(cameras: Mapping[str, Analysis]) -> None:
    """Raise if any weighings cannot be read.

    A replay would otherwise measure everything again, and end with no weights.
    """
    for weighings in map(weighings_of, cameras.values()):
        if weighings and weighings.fault:
            raise ConfigError(weighings.fault)


@functools.lru_cache(maxsize=8)
def _fitted(weighings: Weighings) -> WeightLaw | str:
    """Return the law, or the reason why there is none.

    That is published with each row, so it names no path or cell.
    """
    if weighings.fault:
        return "the weighings cannot be read; `leafedge check` says why"
    try:
        return fit_law(weighings.plants)
    except PoorWeighingsError as error:
        return str(error)


def _fit_in_words(law: WeightLaw) -> str:
    least_cm2, most_cm2 = law.reach_cm2
    return (
        f"fresh_g = {law.coefficient:.3g} x cm²^{law.exponent:.2f} from {law.plants} plants, for "
        f"{least_cm2:.4g} to {most_cm2:.4g} cm². Cross-validated, the median "
        f"error is {law.error:.0%}, and area explains {law.explained:.0%} of the differences in weight"
    )


def _unreachable_targets(weigher: Weigher, law: WeightLaw, pots: int) -> list[str]:
    lightest_g, heaviest_g = (law.grams(area).likely for area in law.reach_cm2)
    targets = ("pot_target_g", weigher.pot_target_g, 1), ("target_g", weigher.target_g, pots)
    return [
        f"{key} gives no days_to_target, as the weighings cover only {lightest_g:.4g} to {heaviest_g:.4g} g "
        "a plant; weigh some of that size"
        for key, target_g, plants in targets
        if target_g and not lightest_g <= target_g <= plants * heaviest_g
    ]

"""Turns one frame into its reading, its pots' readings and its mask. The daemon and replay both use this."""

import functools
import logging
import time
from typing import Any

from msgspec.structs import asdict, replace

from edge import __version__
from edge.apps.weight import weigher_for
from edge.config.analysis import Analysis
from edge.config.camera import Camera
from edge.config.device import Device
from edge.config.layout import Pot
from edge.growth.shift import miniature_of
from edge.growth.tracker import Tracker
from edge.model.errors import LeafedgeError
from edge.model.frames import Missing, Origin
from edge.model.ids import digest, timestamp
from edge.model.pictures import Picture, Size, size_of
from edge.model.rows import SCHEMA, FrameRow, Outcome, PotReading, Reading
from edge.png import encode_mask
from edge.vision.survey import Survey, survey

log = logging.getLogger(__name__)

_logged_failures: set[type[Exception]] = set()  # each kind is logged once, or a bad camera would fill the log


def analyse(pixels: Picture | Missing, origin: Origin, settings: Analysis) -> tuple[Outcome, Survey]:
    """Measure a frame. Return what is published, and the full survey from which overlays are drawn."""
    started_s = time.perf_counter()
    settings_hash = settings.fingerprint()
    reading_id = digest(origin.frame_id, settings_hash)
    if isinstance(pixels, Missing):
        found, size, miniature = Survey(pixels.status, pixels.reason), (None, None), None
    else:
        size, miniature = size_of(pixels), miniature_of(pixels)  # type: ignore[assignment]
        found = _survey(pixels, replace(settings, scale_size=settings.scale_size or origin.scale_size))
    mask_png = None if found.mask is None else encode_mask(found.mask, reading_id)
    reading = Reading(
        schema=SCHEMA,
        id=reading_id,
        device=origin.device,
        camera=origin.camera,
        seq=origin.seq,
        captured_at=timestamp(origin.captured_at) if origin.captured_at else None,
        time_source=origin.time_source,
        clock_synced=origin.clock_synced,
        status=found.status,
        reason=found.reason,
        confidence=_rounded(found.confidence, 3),
        method=settings.method,
        channel="taught" if settings.colour_table or settings.network else settings.channel,
        threshold=_rounded(found.threshold, 2),
        width=size[0],
        height=size[1],
        leaf_area_px=found.leaf_area_px,
        cover=_rounded(found.cover, 9),
        leaf_area_cm2=found.leaf_area_cm2,
        mm_per_px=_rounded(found.mm_per_px, 9),
        scale_reason=found.scale_reason,
        colour_card=found.card.status if found.card else None,
        process_ms=round(1000 * (time.perf_counter() - started_s), 2),
        settings_hash=settings_hash,
        version=__version__,
        **asdict(origin.capture),
    )
    return Outcome(reading, _pot_readings(reading, found, settings), mask_png, miniature), found


def tracker_for(device: Device, name: str, settings: Analysis) -> Tracker:
    targets = (settings.target_cm2, settings.pot_target_cm2) if isinstance(settings, Camera) else (None, None)
    return Tracker(device.id, name, device.timezone, *targets, weigher_for(settings))


def log_scale_size(camera: str, size: Size, sizes: int = 1) -> None:
    """Log which frame size is assumed for a scale whose settings give no `scale_size`."""
    log.warning(
        "Camera %s: the scale is taken to be for %d x %d frames%s. "
        "Set scale_size to the size that it was measured at.",
        *(camera, *size, f", the most common of {sizes} sizes" if sizes > 1 else ""),
    )


def is_out_of_memory(error: BaseException) -> bool:
    """Whether the error means a lack of memory.

    OpenCV, threads and the library loader each word it differently.
    """
    signs = "Insufficient memory", "bad_alloc", "can't start new thread", "failed to map segment"
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def _survey(bgr: Picture, settings: Analysis) -> Survey:
    """Survey the frame. An unexpected error gives the status `analysis_failed`, and is not raised."""
    try:
        return survey(bgr, settings)
    except LeafedgeError:  # no frame can be measured with these settings
        raise
    except Exception as error:  # one frame must not end a run of months
        if is_out_of_memory(error):
            return Survey("analysis_failed", "there is too little memory for this frame")
        if (kind := type(error)) not in _logged_failures:
            _logged_failures.add(kind)
            log.exception("The analysis failed. Please report this, with the frame if you can.")
        return Survey("analysis_failed", f"{kind.__name__}: {error}"[:300])


def _pot_readings(reading: Reading, found: Survey, settings: Analysis) -> list[PotReading]:
    of_frame = {name: getattr(reading, name) for name in (*FrameRow.__struct_fields__, "file")}
    places = _places(settings.pots())
    if not found.plants:
        return [PotReading(**of_frame, **place, reason=found.reason) for place in places]
    return [
        PotReading(
            **of_frame,
            **place,
            **asdict(plant.traits),
            leaf_area_px=plant.traits.area,
            leaf_area_cm2=plant.leaf_area_cm2,
            confidence=plant.confidence,
            touching=plant.touching,
            neighbour=plant.neighbour,
            reason=plant.reason,
        )
        for place, plant in zip(places, found.plants, strict=True)
    ]


@functools.lru_cache(maxsize=16)
def _places(pots: tuple[Pot, ...]) -> list[dict[str, Any]]:
    """Return the fields that give each pot's name and centre."""
    centres = ((pot.name, *pot.centre()) for pot in pots)
    return [{"pot": name, "pot_x": round(x, 4), "pot_y": round(y, 4)} for name, x, y in centres]


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(float(value), digits)

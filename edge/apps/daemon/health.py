"""The state of the device, for the `health` topic."""

import os
import time
from collections.abc import Collection
from pathlib import Path

from edge import __version__
from edge.apps.daemon.clock import Clock
from edge.apps.daemon.station import Station
from edge.config.device import Device
from edge.model import MB, SCHEMA, Health
from edge.store.files import free_bytes
from edge.store.outbox import Outbox

_STARTED_S = time.monotonic()


def health_of(
    device: Device, stations: Collection[Station], outbox: Outbox, refusals: int, clock: Clock
) -> Health:
    counts = outbox.counts()
    return Health(
        schema=SCHEMA,
        device=device.id,
        version=__version__,
        uptime_s=round(time.monotonic() - _STARTED_S),
        clock_synced=clock.is_synced(),
        backlog=counts["backlog"],
        backlog_bytes=counts["backlog_bytes"],
        dropped_stats=counts["dropped_stats"],
        dropped_pots=counts["dropped_pots"],
        dropped_masks=counts["dropped_masks"],
        refusals=refusals,
        outbox_resets=counts["outbox_resets"],
        archive_skips=sum(station.archive.skips for station in stations if station.archive),
        camera_restarts=sum(station.feed.restarts for station in stations),
        cameras_down=sum(station.feed.is_down for station in stations),
        cameras_quiet=sum(station.feed.is_quiet for station in stations),
        cameras_paused=sum(station.book.place.paused for station in stations),
        memory_mb=_memory_mb(),
        cpu_temperature_c=_cpu_temperature_c(),
        free_disk_mb=free_bytes(device.state_dir) // MB if device.state_dir.exists() else 0,
        outbox_in_memory=outbox.is_in_memory,
        archive_drops=sum(station.archive.drops for station in stations if station.archive),
    )


def _memory_mb() -> float | None:
    resident_pages = _number("/proc/self/statm", 1)
    return None if resident_pages is None else round(resident_pages * os.sysconf("SC_PAGE_SIZE") / MB, 1)


def _cpu_temperature_c() -> float | None:
    millidegrees = _number("/sys/class/thermal/thermal_zone0/temp", 0)
    return None if millidegrees is None else round(millidegrees / 1000, 1)


def _number(path: str, place: int) -> int | None:
    try:
        return int(Path(path).read_text().split()[place])
    except OSError, ValueError, IndexError:
        return None

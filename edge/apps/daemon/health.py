"""The state of the device, for the `health` topic."""

import os
import time
from collections.abc import Collection
from pathlib import Path

from edge import __version__
from edge.apps.daemon.clock import Clock
from edge.apps.daemon.worker import CameraWorker
from edge.config.device import Device
from edge.model.constants import MB
from edge.model.rows import SCHEMA, Health
from edge.store.files import free_bytes
from edge.store.outbox import Outbox

_STARTED_S = time.monotonic()


def health_of(
    device: Device, workers: Collection[CameraWorker], outbox: Outbox, refusals: int, clock: Clock
) -> Health:
    counts = outbox.counts()
    archives = [worker.recorder.archive for worker in workers if worker.recorder.archive]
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
        archive_skips=sum(archive.skips for archive in archives),
        camera_restarts=sum(worker.feed.restarts for worker in workers),
        cameras_down=sum(worker.feed.is_down for worker in workers),
        cameras_quiet=sum(worker.feed.is_quiet for worker in workers),
        cameras_paused=sum(worker.recorder.state.checkpoint.paused for worker in workers),
        memory_mb=_memory_mb(),
        cpu_temperature_c=_cpu_temperature_c(),
        free_disk_mb=free_bytes(device.state_dir) // MB if device.state_dir.exists() else 0,
        missed_slots=sum(worker.missed_slots for worker in workers),
        behind=any(worker.is_behind for worker in workers),
        outbox_in_memory=outbox.is_in_memory,
        archive_drops=sum(archive.drops for archive in archives),
    )


def _memory_mb() -> float | None:
    resident_pages = _number("/proc/self/statm", 1)
    return None if resident_pages is None else round(resident_pages * os.sysconf("SC_PAGE_SIZE") / MB, 1)


def _cpu_temperature_c() -> float | None:
    millidegrees = _number("/sys/class/thermal/thermal_zone0/temp", 0)
    return None if millidegrees is None else round(millidegrees / 1000, 1)


def _number(path: str, index: int) -> int | None:
    try:
        return int(Path(path).read_text().split()[index])
    except OSError, ValueError, IndexError:
        return None

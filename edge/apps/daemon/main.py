"""The main thread: signals, reloads, and systemd's watchdog."""

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING

from edge import __version__
from edge.apps.daemon import systemd
from edge.apps.daemon.clock import Clock
from edge.apps.signals import Signals
from edge.config.device import Config
from edge.config.load import load_config
from edge.model.errors import ConfigError, LeafedgeError
from edge.mqtt.tls import tls_context

if TYPE_CHECKING:
    from edge.apps.daemon.service import Service

log = logging.getLogger(__name__)

_STARTING_TICK_S, _TICK_S = 0.1, 5.0
_RELOAD_FAILED = "The reload failed, so the old settings stay: %s"


def load_for_run(path: Path) -> Config:
    """Load a config, and try the files that it names for the broker."""
    config = load_config(path)
    try:
        if not config.camera:
            raise ConfigError("there is no camera: add a [[camera]] table with an id and a source")
        config.mqtt.password()
        tls_context(config.mqtt)
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None
    return config


def run(path: Path) -> None:
    """Run the service until it is stopped.

    If a reloaded config cannot be started, the last one that worked is started again.
    """
    with Signals() as signals:
        wanted: Config | None = load_for_run(path)
        # This loads numba, so it comes after the config is known to be good and the signals are caught.
        from edge.apps.daemon.service import Service

        clock = Clock()
        working: Config | None = None
        while wanted:
            try:
                service = Service(wanted, clock)
            except LeafedgeError as error:
                if working in (None, wanted):
                    raise
                log.error(_RELOAD_FAILED, error)
                wanted = working
                continue
            with service:
                cameras = ", ".join(camera.id for camera in wanted.camera)
                log.info("leafedge %s is device %s, with camera %s.", __version__, wanted.device.id, cameras)
                wanted = _supervise(service, signals, path)
                working = service.config
    log.info("Stopped.")


def _supervise(service: Service, signals: Signals, path: Path) -> Config | None:
    """Watch the service and handle signals.

    Return None to stop, or a new config that needs a new `Service`.
    """
    tick_s = min(_TICK_S, systemd.watchdog_s() / 3)
    ready = False
    while not signals.stop:
        if service.is_progressing():
            systemd.notify("WATCHDOG=1" if ready else "WATCHDOG=1\nEXTEND_TIMEOUT_USEC=30000000")
        if not ready and service.is_ready():
            ready = True
            systemd.notify("READY=1")
        if signals.reload:
            signals.reload = False
            systemd.notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
            ready = False
            config = _reloaded(path)
            if config and not service.apply_without_restart(config):
                return config
        if signals.wait(min(service.tick(), tick_s if ready else _STARTING_TICK_S), service.listener):
            service.accept_frame_request()
    systemd.notify("STOPPING=1")
    return None


def _reloaded(path: Path) -> Config | None:
    try:
        config = load_for_run(path)
    except ConfigError as error:
        log.error(_RELOAD_FAILED, error)
        return None
    log.info("Reloaded %s.", path)
    return config

"""The `leafedge` command: arguments and exit codes. Each command loads what it needs only when it runs."""

import gc
import os
import sys
import threading

import click

from edge import __version__
from edge.cli import device, pictures

_FAILED, _BAD_CONFIG = 1, 78
_QUIET_LIBRARIES = {"OPENCV_LOG_LEVEL": "OFF", "OPENCV_FFMPEG_LOGLEVEL": "-8"}
# Frames are spread over cores, not the steps of one frame; idle pools would only cost memory.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


@click.group(
    commands=[*device.COMMANDS, *pictures.COMMANDS], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="leafedge")
def leafedge() -> None:
    """Leaf area from greenhouse cameras, published over MQTT. Start with `leafedge demo`."""
    from edge.cli.logs import start_logging
    from edge.store import kernel_cache

    for name, value in (_QUIET_LIBRARIES | _ONE_THREAD).items():
        os.environ.setdefault(name, value)
    start_logging()
    kernel_cache.prepare()
    click.get_current_context().call_on_close(kernel_cache.seal)


def main() -> None:
    try:
        leafedge(prog_name="leafedge")
    except SystemExit as done:
        status = int(done.code or 0)
    except Exception as error:  # noqa: BLE001 - what is not the user's to fix is raised again
        status = _report(error)
    if any(thread.daemon for thread in threading.enumerate()):
        # A thread may be inside the compiler, which crashes if Python is taken down around it.
        sys.stdout.flush()
        os._exit(status)
    if "torch" not in sys.modules:  # which reports what is left uncollected as leaks
        gc.freeze()  # or Python spends a quarter of a short command collecting numba's objects as it exits
    sys.exit(status)


def _report(error: Exception) -> int:
    import sqlite3

    from edge.model.errors import ConfigError, LeafedgeError

    if not isinstance(error, LeafedgeError | OSError | sqlite3.OperationalError):
        raise error
    if isinstance(error, OSError) and error.filename:
        click.echo(f"leafedge: {click.format_filename(error.filename)}: {error.strerror}", err=True)
    else:
        click.echo(f"leafedge: {error}", err=True)
    return _BAD_CONFIG if isinstance(error, ConfigError) else _FAILED

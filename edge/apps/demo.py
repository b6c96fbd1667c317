"""`leafedge demo`: the real daemon on a simulated camera, as a subscriber sees it."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from edge.apps.embedded_broker import embedded_broker, free_port
from edge.apps.watch.fleet import area_text
from edge.config.load import load_config
from edge.model.constants import RESULTS_MARKER
from edge.model.errors import LeafedgeError
from edge.model.rows import Reading
from edge.mqtt.link import Link, Received, connect
from edge.mqtt.topics import topic

_READINGS = 10
_PATIENCE_S = 600
_CONFIG = """
[device]
id = "demo"
state_dir = "state"

[mqtt]
url = "mqtt://127.0.0.1:{port}"
protocol = "3.1.1"

[[camera]]
id = "top"
source = "simulated"
start_day = 8.7
hours_per_frame = 32  # so every third frame falls at night
interval_s = 0.5
mm_per_px = 0.8
scale_size = [960, 720]
preview = "always"
grid = {{ rows = 3, columns = 4 }}
"""
_NEXT = """
Saved {overlay}. Night frames are declined, never reported as zero. Next, try:

  {command} segment PICTURE                      # one picture of your own
  {command} replay FOLDER --out results          # many, with tables and a report
  {command} run --config configs/simulated.toml  # the daemon, on your own broker

docs/install.md sets up a Raspberry Pi."""


def demo(out: Path) -> None:
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, embedded_broker(port):
        config = Path(folder, "demo.toml")
        config.write_text(_CONFIG.format(port=port))
        print(f"A simulated tray of lettuce, through the daemon and a broker on 127.0.0.1:{port}.")
        print("The first run compiles for some seconds.\n", flush=True)
        with connect(load_config(config).mqtt, "leafedge-demo-subscriber") as link:
            link.subscribe(topic("demo", "top", "stats"))
            link.subscribe(topic("demo", "top", "preview"))
            with _daemon(config) as daemon:
                overlay = _follow(link, daemon)
    if not out.exists():
        out.mkdir(parents=True)
        (out / RESULTS_MARKER).write_text("leafedge demo 1\n")
    (out / "overlay.jpg").write_bytes(overlay)
    command = sys.argv[0] if Path(sys.argv[0]).name == "leafedge" else "leafedge"
    print(_NEXT.format(overlay=out / "overlay.jpg", command=command))


@contextlib.contextmanager
def _daemon(config: Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([sys.executable, "-P", "-m", "edge", "run", "--config", config]) as daemon:
        try:
            yield daemon
        finally:
            daemon.terminate()


def _follow(link: Link, daemon: subprocess.Popen[bytes]) -> bytes:
    """Print readings until there are enough, and return the preview of the last one that was measured."""
    previews: list[bytes] = []
    readings: list[Reading] = []
    deadline_s = time.monotonic() + _PATIENCE_S
    while min(len(readings), len(previews)) < _READINGS:
        if daemon.poll() is not None or time.monotonic() > deadline_s:
            raise LeafedgeError("the daemon stopped sending readings; its messages are above")
        for message in link.poll(1):
            if not isinstance(message, Received):
                continue
            if message.topic.endswith("/preview"):
                previews.append(message.payload)
            else:
                readings.append(msgspec.json.decode(message.payload, type=Reading))
                print(message.topic, _describe(readings[-1]), sep="  ", flush=True)
    return [preview for preview, each in zip(previews, readings, strict=False) if each.status == "ok"][-1]


def _describe(reading: Reading) -> str:
    result = reading.reason or f"{area_text(reading):>10}, {reading.cover:5.1%} cover"
    return f"seq {reading.seq:<2}  {reading.status:<4}  {result}"

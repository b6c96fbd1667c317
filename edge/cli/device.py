"""The commands that deal with a device or a broker."""

from pathlib import Path

import click

from edge.cli.options import EXISTING, FOLDER, PATH, needs_config, takes_camera, takes_config


@click.command()
@click.option("--out", type=FOLDER, default="leafedge-demo", show_default=True, help="For the overlay.")
def demo(out: Path) -> None:
    """Run the daemon on a simulated camera and broker."""
    from edge.apps.demo import demo

    demo(out)


@click.command()
@needs_config
def run(config: Path) -> None:
    """Capture, measure and publish until stopped. SIGHUP reloads the config."""
    from edge.apps.daemon.main import run

    run(config)


@click.command()
@needs_config
def check(config: Path) -> None:
    """Try the config, cameras, broker, disk and clock."""
    from edge.apps.check import check

    verdicts = set()
    for part, result in check(config):
        click.echo(f"{result.verdict:<5} {part}: {result.text}")
        verdicts.add(result.verdict)
    raise SystemExit("FIX" in verdicts)


@click.command()
@takes_config
@click.option("--url", help="The broker, as mqtt://host:1883. Overrides the config.")
@click.option("--out", type=FOLDER, help="Record into this folder, in replay's layout.")
def watch(config: Path | None, url: str | None, out: Path | None) -> None:
    """Show a live table of the fleet, and record it."""
    from msgspec.structs import replace

    from edge.apps.watch.main import watch
    from edge.config.convert import override
    from edge.config.load import load_config

    settings = load_config(config)
    watch(replace(settings, mqtt=override(settings.mqtt, {"url": url})), out)


@click.command()
@click.option("--config", type=PATH, default="leafedge.toml", show_default=True, help="To edit or make.")
@takes_camera
@click.option("--picture", type=EXISTING, help="A picture, or a folder of them, instead of the camera.")
@click.option("--port", type=click.IntRange(0, 65_535), default=8765, show_default=True, help="0 for any.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Another opens the page to a network.")
def setup(config: Path, camera: str | None, picture: Path | None, host: str, port: int) -> None:
    """Aim, draw pots, set the scale and teach, in a browser."""
    from edge.apps.setup.server import serve
    from edge.apps.setup.session import Session

    serve(Session(config, camera, picture), host, port)


COMMANDS = demo, run, check, watch, setup

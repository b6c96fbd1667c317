"""Options that several commands share."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import get_args

import click

from edge.config.choices import ChannelName, Method

PATH = click.Path(path_type=Path, readable=False)
FOLDER = click.Path(path_type=Path, file_okay=False)
EXISTING = click.Path(path_type=Path, exists=True)

needs_config = click.option("--config", type=PATH, required=True, help="The config file.")
takes_config = click.option("--config", type=PATH, help="A config file. Without one, the defaults apply.")


def between(low: float, high: float) -> Callable[[str], float]:
    """Return a parser for a number in this range. Unlike click's own range, it refuses nan."""

    def number(text: str) -> float:
        with contextlib.suppress(ValueError):
            if low <= float(text) <= high:
                return float(text)
        raise ValueError(f"give a number from {low:g} to {high:g}, with a point for any decimals")

    return number


def _camera_id(name: str) -> str:
    from edge.config.table import is_id

    if not is_id(name):
        raise ValueError("use up to 64 letters, digits, - and _")
    return name


takes_camera = click.option("--camera", type=_camera_id, metavar="ID", help="Which camera of the config.")
takes_model_folder = click.option(
    "--model-folder", type=FOLDER, help="A copy of the large model.  [default: from Hugging Face]"
)


def measuring[F: Callable[..., None]](command: F) -> F:
    """Adds the options that choose how frames are measured."""
    options = [
        takes_config,
        takes_camera,
        click.option("--method", type=click.Choice(get_args(Method.__value__)), help="Overrides the config."),
        click.option(
            "--channel", type=click.Choice(get_args(ChannelName.__value__)), help="Overrides the config."
        ),
        click.option("--clusters", type=click.IntRange(2, 6), help="Overrides the config."),
        click.option("--network", type=PATH, help="A file made by `teach`. Overrides the config."),
        takes_model_folder,
        click.option("--colour-table", type=PATH, help="A file made by `teach`. Overrides the config."),
    ]
    for option in reversed(options):
        command = option(command)
    return command

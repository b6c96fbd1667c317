"""The commands that work on picture files."""

from datetime import datetime, timedelta
from pathlib import Path

import click

from edge.capture.times import TimeFormat
from edge.cli.options import EXISTING, FOLDER, PATH, between, measuring, takes_model_folder


def _zone(name: str) -> str:
    from edge.config.convert import zone_named

    return zone_named(name).key


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("give the year first, as in 2027-03-01T12:00") from None


def _only_one(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> str:
    if len(paths) > 1:
        raise click.BadParameter("give one folder or file, or a pattern in quotes, as in 'frames/*.jpg'")
    return paths[0]


@click.command()
@click.argument("path", nargs=-1, required=True, metavar="PATH", callback=_only_one)
@click.option("--out", type=FOLDER, required=True, help="The folder for the results.")
@measuring
@click.option(
    "--jobs", type=click.IntRange(1, 512), help="Frames at once.  [default: as cores and memory allow]"
)
@click.option("--timezone", type=_zone, metavar="ZONE", help="For times without one.")
@click.option("--time-format", type=TimeFormat, metavar="FORMAT", help="Of file names, as %d-%m-%Y_%H%M.")
@click.option("--time-source", type=click.Choice(["file_name", "exif"]), help="Believe only this one.")
@click.option(
    "--video-start", type=_moment, metavar="TIME", help="When the first video's first frame was taken."
)
@click.option("--video-step", type=between(0.001, 1e6), metavar="SECONDS", help="Between a video's frames.")
@click.option("--overlays", is_flag=True, help="Also write each frame with its plants coloured and named.")
@click.option("--labels", is_flag=True, help="Also write each frame's picture of pot numbers.")
@click.option("--exclude", type=PATH, metavar="FILE", help="Pots or frames to leave out of groups.csv.")
@click.option("--publish", is_flag=True, help="Also publish to the config's broker, to fill a gap.")
@click.option("--dask", metavar="ADDRESS", help="Measure on this Dask scheduler's workers.")
@click.option("--overwrite", is_flag=True, help="Replace other results in the folder.")
def replay(
    path: str,
    out: Path,
    config: Path | None,
    camera: str | None,
    jobs: int | None,
    timezone: str | None,
    time_format: TimeFormat | None,
    time_source: str | None,
    video_start: datetime | None,
    video_step: float | None,
    overlays: bool,
    labels: bool,
    exclude: Path | None,
    publish: bool,
    dask: str | None,
    overwrite: bool,
    **changes: object,
) -> None:
    """Measure a folder, glob, picture or video. Run it again to resume."""
    from msgspec.structs import replace

    from edge.apps.cores import Cores
    from edge.apps.replay.frames import ReplayFrames
    from edge.apps.replay.main import replay
    from edge.apps.replay.plan import Timing
    from edge.apps.replay.work import explaining_lack_of_memory
    from edge.config.convert import override
    from edge.config.load import load_config
    from edge.model.frames import FAILURES

    settings = load_config(config)
    settings = replace(settings, device=override(settings.device, {"timezone": timezone}))
    step = timedelta(seconds=video_step) if video_step else None
    timing = Timing(settings.device.timezone, time_format, video_start, step, time_source)
    with explaining_lack_of_memory():
        statuses = replay(
            ReplayFrames(path, settings, camera, changes, timing),
            settings,
            out,
            threads=jobs or Cores().count,
            dask_address=dask,
            publish=publish,
            overlays=overlays,
            labels=labels,
            exclude=exclude,
            overwrite=overwrite,
        )
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    click.echo(f"{statuses.total()} frame(s): {tally}. See {click.format_filename(out / 'report.html')}")
    raise SystemExit(any(statuses[status] for status in FAILURES))


@click.command()
@click.argument("picture", type=PATH)
@click.option("--out", type=FOLDER, help="The folder for the results.  [default: PICTURE-leafedge]")
@measuring
def segment(
    picture: Path, out: Path | None, config: Path | None, camera: str | None, **changes: object
) -> None:
    """Measure one picture, and save its mask and overlay."""
    import msgspec

    from edge.apps.segment import segment
    from edge.config.load import chosen_settings
    from edge.model.frames import FAILURES

    whole, settings = chosen_settings(config, camera, changes)
    out = out or Path(f"{picture.name}-leafedge")
    reading = segment(picture, out, settings, whole.device.id, camera or getattr(settings, "id", "picture"))
    click.echo(msgspec.json.format(msgspec.json.encode(reading)))
    click.echo(f"Saved in {click.format_filename(out)}", err=True)
    raise SystemExit(reading.status in FAILURES)


@click.command()
@click.argument("pictures", type=EXISTING)
@click.argument("masks", type=EXISTING)
@measuring
@click.option("--json", "as_json", is_flag=True, help="Print every frame's score as JSON.")
def score(
    pictures: Path, masks: Path, config: Path | None, camera: str | None, as_json: bool, **changes: object
) -> None:
    """Compare leafedge's masks with your own: Dice and area error."""
    import msgspec

    from edge.apps.score import describe_scores, score
    from edge.config.load import chosen_settings

    _, settings = chosen_settings(config, camera, changes)
    scores = score(pictures, masks, settings)
    click.echo(msgspec.json.encode(scores) if as_json else "\n".join(describe_scores(scores)))


@click.command()
@click.argument("pictures", type=EXISTING)
@click.option("--masks", type=EXISTING, help="Masks with the pictures' names: black is background.")
@click.option("--strokes", type=EXISTING, help="Copies painted pure green on leaf and pure red off it.")
@click.option("--out", type=PATH, required=True, help="NAME.network, or NAME.colours for a colour table.")
@click.option(
    "--steps", type=click.IntRange(10, 100_000), default=400, show_default=True, help="For a network."
)
@takes_model_folder
def teach(
    pictures: Path, masks: Path | None, strokes: Path | None, out: Path, steps: int, model_folder: Path | None
) -> None:
    """Fit a network, or a colour table, to one camera's pictures."""
    is_network = out.suffix.lower() == ".network"
    if not (is_network or masks or strokes):
        raise click.UsageError(
            "a colour table needs --masks or --strokes; for a network, end --out in .network"
        )
    from edge.apps.teach.lessons import MarkFolders
    from edge.apps.teach.main import teach_network, teach_table
    from edge.config.analysis import Analysis

    marks = MarkFolders(masks, strokes)
    if is_network:
        check = teach_network(pictures, marks, out, Analysis(model_folder=model_folder), steps)
    else:
        check = teach_table(pictures, marks, out)
    judge = "your marks" if masks or (strokes and not is_network) else "the large model's masks"
    click.echo(f"Against {judge}. {check}")
    click.echo(
        f"Name {click.format_filename(out)} as the camera's {'network' if is_network else 'colour_table'}."
    )


@click.command()
@click.argument("side_mm", type=between(5, 1000))
def marker(side_mm: float) -> None:
    """Write an ArUco marker for the scale, as SVG to print at 100%."""
    from edge.apps.marker import marker_svg

    click.echo(marker_svg(side_mm), nl=False)


@click.command()
@click.argument("boards", nargs=-1, required=True, metavar="BOARDS", callback=_only_one)
@click.option("--out", type=PATH, required=True, help="The lens file to write, such as top.lens.")
def calibrate(boards: str, out: Path) -> None:
    """Measure a lens from a folder of checkerboard pictures."""
    from edge.apps.calibrate import calibrate_lens

    for line in calibrate_lens(boards, out):
        click.echo(line)


COMMANDS = replay, segment, score, teach, marker, calibrate

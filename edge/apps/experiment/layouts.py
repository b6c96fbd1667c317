"""Reading the layout files, which give each pot its groups."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from edge.apps.experiment.pot_names import PotNames
from edge.config.analysis import Analysis
from edge.config.camera import Camera
from edge.config.sheet import SheetRow, read_sheet, read_text
from edge.experiments.design import Layout, PlantId
from edge.model.errors import ConfigError, LeafedgeError


def read_layouts(cameras: Mapping[str, Analysis], other_cameras: Collection[str] = ()) -> Layout:
    """Read the layout of each camera that has one.

    A file that several cameras share may also have rows for `other_cameras`, which are not in this replay.
    """
    files: defaultdict[Path, dict[str, PotNames]] = defaultdict(dict)
    for name, settings in sorted(cameras.items()):
        if isinstance(settings, Camera) and settings.layout:
            files[settings.layout][name] = PotNames(pot.name for pot in settings.pots())
    known = {*cameras, *other_cameras}
    try:
        return {
            plant: cells for path, pots in files.items() for plant, cells in _read(path, pots, known).items()
        }
    except LeafedgeError as error:
        raise ConfigError(str(error)) from None


def _read(path: Path, pots: Mapping[str, PotNames], known: Collection[str]) -> Layout:
    rows = read_sheet(read_text(path), path, ["pot"])
    if rows is None:
        raise LeafedgeError(f'{path}: no column is named "pot"; begin with a row such as pot,treatment')
    layout: dict[PlantId, dict[str, str]] = {}
    for row in rows:
        cells = {column: cell for column, cell in row.cells.items() if column not in ("pot", "camera")}
        for plant in _plants_of(row, pots, known):
            if plant in layout:
                raise LeafedgeError(
                    f'{row.place}: pot "{plant.pot}" of camera {plant.camera} already has a row; keep one, '
                    'or tell cameras apart with a column "camera"'
                )
            layout[plant] = cells
    if missing := pots.keys() - {plant.camera for plant, cells in layout.items() if cells}:
        raise LeafedgeError(
            f"{path}: no pot of camera {min(missing)} has a group; give each a row, with a column such as "
            '"treatment"'
        )
    return layout


def _plants_of(row: SheetRow, pots: Mapping[str, PotNames], known: Collection[str]) -> Iterator[PlantId]:
    """Yield the plants that a row describes.

    A row that names no camera applies to each one with this layout.
    """
    typed, only = row.cells.get("pot"), row.cells.get("camera")
    if typed is None:
        raise LeafedgeError(f"{row.place}: this row names no pot; give it one, or delete the row")
    if only and only not in known:
        raise LeafedgeError(f'{row.place}: there is no camera "{only}"; this layout is for {", ".join(pots)}')
    for camera in pots.keys() & {only} if only else pots:
        if (pot := pots[camera].find(typed)) is None:
            raise LeafedgeError(
                f'{row.place}: camera {camera} has no pot "{typed}"; its pots are {pots[camera]}'
            )
        yield PlantId(camera, pot)

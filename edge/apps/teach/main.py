"""Fits a network or a colour table, and writes it unless its masks are worse than the untaught ones."""

from pathlib import Path

from edge.apps.progress_bar import tqdm
from edge.apps.teach.lessons import MarkFolders, lessons_for_network, users_lessons
from edge.config.analysis import Analysis
from edge.config.colours import ColourTable
from edge.config.network import Network
from edge.model.errors import LeafedgeError, missing_extra
from edge.store.files import write_whole
from edge.vision.teaching.colour_table import checked_table
from edge.vision.teaching.lesson import HeldOutScore


def teach_table(pictures: Path, marks: MarkFolders, out: Path) -> HeldOutScore:
    _refuse_to_replace_another(out, ColourTable, "a colour table")
    table, check = checked_table(list(users_lessons(pictures, marks, Analysis()).values()))
    write_whole(out, table.encode())
    return check


def teach_network(
    pictures: Path, marks: MarkFolders, out: Path, untaught: Analysis, steps: int
) -> HeldOutScore:
    _refuse_to_replace_another(out, Network, "a network")
    try:
        from edge.vision.teaching.camera_network import DETAIL, checked_network
    except ImportError:
        raise missing_extra("teaching a network", "teach") from None
    lessons = lessons_for_network(pictures, marks, untaught, DETAIL)
    with tqdm(total=steps, desc="Fitting", unit="step", mininterval=2) as bar:
        network, check = checked_network(lessons, untaught, steps, bar.update)
    write_whole(out, network.encode())
    return check


def _refuse_to_replace_another(out: Path, kind: type[ColourTable | Network], named: str) -> None:
    """Refuse an `out` that cannot be written or is another kind of file.

    This is checked before the fit, which takes minutes.
    """
    if not out.parent.is_dir():
        raise LeafedgeError(f"there is no folder {out.parent} to write {out.name} in")
    if out.exists():
        try:
            kind.read(out)
        except ValueError:
            raise LeafedgeError(f"{out} exists and is not {named}; choose another name") from None

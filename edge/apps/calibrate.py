"""`leafedge calibrate`: a lens file from pictures of a checkerboard."""

from collections.abc import Iterator
from pathlib import Path

from edge.apps.replay.inputs import find_inputs
from edge.capture.finder import printable
from edge.capture.pictures import load_picture
from edge.config.lens import Lens
from edge.model.errors import LeafedgeError
from edge.model.frames import Missing
from edge.store.files import write_whole
from edge.vision.scale.calibration import Board, calibrate, find_board, odd_boards

_MOST_PICTURES = 40


def calibrate_lens(path: str, out: Path) -> Iterator[str]:
    """Write the lens file, and yield lines of text that tell the user how it went."""
    root, names = find_inputs(path)
    if len(names) > _MOST_PICTURES:
        raise LeafedgeError(
            f"{path} holds {len(names)} pictures; give up to {_MOST_PICTURES}, and ten will do"
        )
    _refuse_other_file(out)
    boards: dict[str, Board] = {}
    for name in names:
        pixels = load_picture(root / name).pixels
        if isinstance(pixels, Missing):
            yield _left_out(name, pixels.reason)
        elif board := find_board(pixels):
            boards[name] = board
        else:
            yield _left_out(name, "no checkerboard was found")
    for name, fault in odd_boards(boards).items():
        del boards[name]
        yield _left_out(name, fault)
    found = calibrate(boards)
    for name in sorted(boards.keys() - found.errors_px.keys()):
        yield _left_out(name, "it does not fit the others, as if the board were bent or moving")
    write_whole(out, found.lens.encode())
    yield f"Calibrated on {len(found.errors_px)} pictures, with an error of {found.error_px():.2f} px."
    if (share := found.frame_share()) < 1:
        yield f"Plants in the outer {1 - share:.1%} of the frame get no cm², as no board came near."
    yield f"Name {printable(str(out))} as the camera's lens."


def _left_out(name: str, why: str) -> str:
    return f"{printable(name)} is left out: {why}."


def _refuse_other_file(out: Path) -> None:
    try:
        if out.exists():
            Lens.read(out)
    except ValueError:
        raise LeafedgeError(f"{out} exists and is no lens file, so it is kept; choose another name") from None

"""Measuring a lens from pictures of a checkerboard."""

import math
from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.lens import FORMAT, Lens, LensModel
from edge.model.errors import LeafedgeError
from edge.model.pictures import Float64s, Picture, Size, size_of
from edge.vision.drawing import shrunk
from edge.vision.scale.least_squares import least_squares

_SEARCH_SIDE_PX = 1600
_FEWEST_CORNERS = 4, 4
_FEWEST_BOARDS = 3
_SAME_POSE = 0.02  # of the frame's length
# Errors are in pixels of a frame this long, so that they mean the same for any camera.
_USUAL_SIDE_PX = 1500
_MOST_ERROR_PX = 1.5
# A board is left out if it fits this many times worse than the median one, and by more than half a pixel.
_OUTLIER, _HARMLESS_PX = 3.0, 0.5
# The model is trusted this far beyond the outermost corner that any board showed.
_BEYOND_BOARDS = 1.15
_FLAGS = (
    cv2.fisheye.CALIB_RECOMPUTE_EXTRINSIC | cv2.fisheye.CALIB_FIX_SKEW | cv2.fisheye.CALIB_USE_INTRINSIC_GUESS
)
_FLAGS |= cv2.fisheye.CALIB_FIX_K3 | cv2.fisheye.CALIB_FIX_K4  # more terms swing wildly beyond the boards
_STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-8
_FIRST_FOCAL_LENGTH = 0.6  # in frame lengths
_LENS_NUMBERS = 6  # two focal lengths, the centre, and two terms of distortion
# The board's height is a polynomial in x and y, of this degree if it has the rows of corners to fix that.
_BEND_DEGREE = 6


@dataclass(frozen=True, eq=False)
class Board:
    frame_size: Size
    corners: NDArray[np.float64]
    """Rows by columns by x and y, with no more rows than columns."""

    def flat(self) -> NDArray[np.float64]:
        """The corners on the board itself, in squares."""
        rows, columns = np.indices(self.corners.shape[:2], np.float64).reshape(2, 1, -1)
        return np.dstack([columns, rows, np.zeros_like(rows)])


@dataclass(frozen=True)
class Calibration:
    lens: Lens
    errors_px: dict[str, float]
    """For each picture used, the root mean square distance from its corners to the model's."""

    def error_px(self) -> float:
        return math.sqrt(np.mean(np.square(list(self.errors_px.values()))))

    def frame_share(self) -> float:
        """How much of the frame lies within the lens's reach."""
        model, steps = self.lens.model, np.linspace(0, 1, 100)
        offsets = steps * model.size[0] + 1j * steps[:, None] * model.size[1] - complex(*model.centre_px)
        return float((np.abs(offsets) <= model.reach_px).mean())


def find_board(bgr: Picture) -> Board | None:
    """Find a checkerboard with any number of squares, or return None."""
    grey = shrunk(np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), np.uint8), _SEARCH_SIDE_PX)
    flags = cv2.CALIB_CB_LARGER | cv2.CALIB_CB_EXHAUSTIVE
    if min(grey.shape) < 32:
        return None
    found, corners, layout = cv2.findChessboardCornersSBWithMeta(grey, _FEWEST_CORNERS, flags)
    if not found:
        return None
    zoom = np.divide(size_of(bgr), size_of(grey))
    grid = (np.asarray(corners, np.float64).reshape(*layout.shape, 2) + 0.5) * zoom - 0.5
    grid = grid if len(grid) <= grid.shape[1] else np.rot90(grid)
    # Counted from the top left, the corners are the same ones in each picture of a board held one way up.
    grid = grid if (grid[0, -1] - grid[0, 0]).sum() > 0 else grid[:, ::-1]
    return Board(size_of(bgr), grid if (grid[-1, 0] - grid[0, 0]).sum() > 0 else grid[::-1])


def odd_boards(boards: dict[str, Board]) -> dict[str, str]:
    """The pictures that are not like most, each with what is wrong."""
    faults: dict[str, str] = {}
    kept: list[Board] = []
    for size, _ in Counter(board.frame_size for board in boards.values()).most_common(1):
        shapes = Counter(board.corners.shape[:2] for board in boards.values())
        whole = max(shapes, key=lambda shape: (shapes[shape], math.prod(shape)))
        for name, board in boards.items():
            if board.frame_size != size:
                faults[name] = "it is {} x {} pixels, and most are {} x {}".format(*board.frame_size, *size)
            elif math.prod(shape := board.corners.shape[:2]) < math.prod(whole):
                faults[name] = "only {} x {} of the board's {} x {} corners show".format(*shape, *whole)
            elif any(_is_same_pose(board, other) for other in kept):
                faults[name] = "the board lies as in an earlier picture"
            else:
                kept.append(board)
    return faults


def _is_same_pose(board: Board, other: Board) -> bool:
    if board.corners.shape != other.corners.shape:
        return False
    return bool(np.abs(board.corners - other.corners).max() < _SAME_POSE * max(board.frame_size))


def calibrate(boards: dict[str, Board]) -> Calibration:
    """Boards that fit much worse than the rest, as bent or shaken ones do, are left out one by one."""
    boards = dict(boards)
    while len(boards) >= _FEWEST_BOARDS:
        size = next(iter(boards.values())).frame_size
        unit_px = max(1.0, max(size) / _USUAL_SIDE_PX)
        if not (best := _fit(boards, size)):
            break
        worst = max(best.errors_px, key=best.errors_px.__getitem__)
        usual_px = float(np.median(list(best.errors_px.values())))
        outlier_px = max(_OUTLIER * usual_px, _HARMLESS_PX * unit_px)
        if best.errors_px[worst] <= min(outlier_px, _MOST_ERROR_PX * unit_px):
            return best
        del boards[worst]
    raise LeafedgeError(
        f"fewer than {_FEWEST_BOARDS} pictures show a flat, sharp checkerboard that one lens explains; take "
        "about ten, with the board at several slants and in each corner of the frame"
    )


def _fit(boards: dict[str, Board], size: Size) -> Calibration | None:
    """Fit a lens to the boards, or return None.

    OpenCV's fit for a flat board is refined with the board's bend, as paper is never flat.
    """
    flat = [board.flat() for board in boards.values()]
    seen = [np.ascontiguousarray(board.corners).reshape(1, -1, 2) for board in boards.values()]
    degree = min(_BEND_DEGREE, *(len(board.corners) - 2 for board in boards.values()))
    terms = [_bend_terms(corners, degree) for corners in flat]
    bends = terms[0].shape[1]

    def misfits_px(numbers: Float64s) -> Float64s:
        lens, bend, poses = np.split(numbers, [_LENS_NUMBERS, _LENS_NUMBERS + bends])
        camera, distortion = _camera(*lens[:4] * size[0]), np.r_[lens[4:], 0, 0]
        models = (
            cv2.fisheye.projectPoints(_bent(corners, each @ bend), pose[:3], pose[3:], camera, distortion)[0]
            for corners, each, pose in zip(flat, terms, poses.reshape(-1, 6), strict=True)
        )
        return np.concatenate(
            [(model - corners).ravel() for model, corners in zip(models, seen, strict=True)]
        )

    try:
        numbers, _ = least_squares(misfits_px, _first_fit(flat, seen, size, bends))
    except cv2.error, np.linalg.LinAlgError:
        return None
    (focal_x, focal_y, x, y), (k1, k2) = (numbers[:4] * size[0]).tolist(), numbers[4:_LENS_NUMBERS].tolist()
    if not (focal_x > 0 and 0 < x < size[0] and 0 < y < size[1]):
        return None
    misfits = np.split(misfits_px(numbers), np.cumsum([corners.size for corners in seen[:-1]]))
    errors_px = {name: math.sqrt(2 * np.mean(part**2)) for name, part in zip(boards, misfits, strict=True)}
    reach_px = _BEYOND_BOARDS * max(np.linalg.norm(corners - (x, y), axis=2).max() for corners in seen)
    model = LensModel(FORMAT, size, (focal_x + focal_y) / 2, (x, y), (k1, k2), float(round(reach_px)))
    return Calibration(Lens(model), errors_px)


def _first_fit(flat: list[Float64s], seen: list[Float64s], size: Size, bends: int) -> Float64s:
    """Return the numbers from which the fit starts: the lens in frame widths, a bend of zero, and each
    board's pose.
    """
    focal_px = _FIRST_FOCAL_LENGTH * max(size)
    guess = _camera(focal_px, focal_px, size[0] / 2, size[1] / 2)
    _, camera, distortion, turns, shifts = cv2.fisheye.calibrate(
        flat, seen, size, guess, np.zeros(4), flags=_FLAGS, criteria=_STOP
    )
    lens = np.r_[camera.diagonal()[:2], camera[:2, 2]] / size[0]
    poses = np.hstack([np.reshape(turns, (-1, 3)), np.reshape(shifts, (-1, 3))])
    return np.concatenate([lens, np.ravel(distortion)[:2], np.zeros(bends), poses.ravel()])


def _camera(focal_x: float, focal_y: float, x: float, y: float) -> Float64s:
    return np.array([[focal_x, 0, x], [0, focal_y, y], [0, 0, 1]])


def _bend_terms(flat: Float64s, degree: int) -> Float64s:
    """Return each polynomial term's height at each corner.

    Terms below the second degree are left out, since the board's pose covers them.
    """
    xs, ys = (2 * flat[0, :, :2] / flat[0, -1, :2] - 1).T
    degrees = np.add.outer(range(degree + 1), range(degree + 1)).ravel()
    terms = np.polynomial.legendre.legvander2d(xs, ys, (degree, degree))
    return np.asarray(terms[:, (degrees >= 2) & (degrees <= degree)], np.float64)


def _bent(flat: Float64s, heights: Float64s) -> Float64s:
    return np.dstack([flat[..., :2], heights[None]])

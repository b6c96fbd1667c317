"""Where things are in a frame. Places are fractions of its width and height, so they suit any resolution."""

import functools
import itertools
import math
from typing import Annotated, Literal

from msgspec import Meta

from edge.config.table import Table

MAX_POTS = 2500
_NEAR_CENTRE = 0.35  # of a cell
_LEAST_TURN = 1e-4  # a right angle between sides that are a hundredth of the frame long

type Fraction = Annotated[
    float, Meta(ge=0, le=1, description="a fraction of the frame from 0 to 1, not a count of pixels")
]
type FramePoint = Annotated[tuple[Fraction, Fraction], Meta(description="[x, y]")]
type Box = Annotated[
    tuple[Fraction, Fraction, Fraction, Fraction], Meta(description="[left, top, right, bottom]")
]
type Circle = Annotated[tuple[Fraction, Fraction, Fraction], Meta(description="[x, y, radius]")]
type Polygon = Annotated[
    tuple[FramePoint, ...],
    Meta(min_length=3, max_length=200, description="a list of 3 to 200 corners, each [x, y]"),
]
type TwoPoints = Annotated[tuple[FramePoint, FramePoint], Meta(description="two points, [[x, y], [x, y]]")]
type Corners = Annotated[
    tuple[FramePoint, FramePoint, FramePoint, FramePoint],
    Meta(description="four points, each [x, y], in order round a rectangle"),
]
type PotName = Annotated[
    str, Meta(pattern=r"\A[^\x00-\x1f\x7f]{1,64}\Z", description="one line of text, up to 64 characters")
]
type LengthMm = Annotated[float, Meta(ge=0.001, le=100_000)]


class DrawnShape(Table, frozen=True, kw_only=True):
    """A box, a polygon, or a circle whose radius is a fraction of the frame's width."""

    box: Box | None = None
    circle: Circle | None = None
    polygon: Polygon | None = None

    def __post_init__(self) -> None:
        if [self.box, self.circle, self.polygon].count(None) != 2:
            raise ValueError("give exactly one of box, circle and polygon")
        if self.box:
            _check_box(self.box)
        if self.circle and self.circle[2] == 0:
            raise ValueError("the circle's radius must be above 0")
        if self.polygon and _is_flat(self.polygon):
            raise ValueError("the polygon's corners lie on one line")

    def centre(self) -> tuple[float, float]:
        if self.circle:
            return self.circle[:2]
        xs, ys = zip(*self.corners(), strict=True)
        return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2

    def corners(self) -> tuple[FramePoint, ...]:
        """Return the corners of a box or polygon. A circle has none."""
        if self.box:
            left, top, right, bottom = self.box
            return (left, top), (right, top), (right, bottom), (left, bottom)
        return self.polygon or ()


class Pot(DrawnShape, frozen=True, kw_only=True):
    name: PotName


class Grid(Table, frozen=True, kw_only=True):
    """Equal pots that fill a box, named "1", "2", ... row by row."""

    rows: Annotated[int, Meta(ge=1, le=200)]
    columns: Annotated[int, Meta(ge=1, le=200)]
    box: Box = (0.0, 0.0, 1.0, 1.0)

    def __post_init__(self) -> None:
        _check_box(self.box)
        if self.rows * self.columns > MAX_POTS:
            raise ValueError(f"a grid may have up to {MAX_POTS} pots")

    def pots(self) -> tuple[Pot, ...]:
        return _cells(self)


class Scale(Table, frozen=True, kw_only=True):
    """Two points and their distance, the corners of a rectangle and its sides, or an ArUco marker's side."""

    points: TwoPoints | None = None
    distance_mm: LengthMm | None = None
    corners: Corners | None = None
    width_mm: LengthMm | None = None
    height_mm: LengthMm | None = None
    marker_mm: LengthMm | None = None
    marker_id: Annotated[int, Meta(ge=0, le=249)] | None = None
    marker_family: Literal["4x4", "5x5", "6x6", "7x7", "original"] = "4x4"

    def __post_init__(self) -> None:
        ways = (
            (self.points, self.distance_mm),
            (self.corners, self.width_mm, self.height_mm),
            (self.marker_mm,),
        )
        given = [keys for keys in ways if any(keys)]
        if len(given) != 1 or not all(given[0]):
            raise ValueError(
                "give either points and distance_mm; corners, width_mm and height_mm; or marker_mm"
            )
        if self.points and math.dist(*self.points) < 0.01:
            raise ValueError("the two points are too close together to give a scale")
        if self.corners and not _is_convex(self.corners):
            raise ValueError("the corners must go round the rectangle in order, starting along its width")


@functools.lru_cache(maxsize=16)
def all_pots(grid: Grid | None, named: tuple[Pot, ...]) -> tuple[Pot, ...]:
    if not grid:
        return named
    taken = {index for pot in named for index in _cells_under(pot, grid)}
    return (*(cell for index, cell in enumerate(grid.pots()) if index not in taken), *named)


def _cells_under(pot: Pot, grid: Grid) -> list[int]:
    """The cells whose centres lie near the pot's own or, if it is a box, within it."""
    xs, ys = zip(*pot.corners() if pot.box else [pot.centre()], strict=True)

    def lines(places: tuple[float, ...], start: float, end: float, count: int) -> range:
        step = (end - start) / count
        middle = ((min(places) + max(places)) / 2 - start) / step - 0.5
        reach = max((max(places) - min(places)) / 2 / step, _NEAR_CENTRE)
        return range(max(0, math.floor(middle - reach) + 1), min(count, math.ceil(middle + reach)))

    left, top, right, bottom = grid.box
    rows, columns = lines(ys, top, bottom, grid.rows), lines(xs, left, right, grid.columns)
    return [row * grid.columns + column for row in rows for column in columns]


@functools.lru_cache(maxsize=16)
def _cells(grid: Grid) -> tuple[Pot, ...]:
    left, top, right, bottom = grid.box
    xs = [left + (right - left) * column / grid.columns for column in range(grid.columns + 1)]
    ys = [top + (bottom - top) * row / grid.rows for row in range(grid.rows + 1)]
    return tuple(
        Pot(name=str(row * grid.columns + column + 1), box=(xs[column], ys[row], xs[column + 1], ys[row + 1]))
        for row in range(grid.rows)
        for column in range(grid.columns)
    )


def _check_box(box: Box) -> None:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("box is [left, top, right, bottom]: left must be below right, and top below bottom")


def _is_convex(corners: Corners) -> bool:
    sides = [complex(*end) - complex(*start) for start, end in itertools.pairwise((*corners, *corners[:2]))]
    turns = [(side.conjugate() * following).imag for side, following in itertools.pairwise(sides)]
    return min(turns) > _LEAST_TURN or max(turns) < -_LEAST_TURN


def _is_flat(corners: tuple[FramePoint, ...]) -> bool:
    x0, y0 = corners[0]
    return all(
        abs((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)) <= 1e-9
        for (x1, y1), (x2, y2) in itertools.pairwise(corners[1:])
    )

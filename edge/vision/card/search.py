"""Finding the card: squares that stand in a lattice, with the chart's colours in the chart's order.

OpenCV's own detector, cv2.mcc, takes 100 to 400 ms of a frame.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model.pictures import Picture, size_of
from edge.vision.card.chart import CENTRES, COLUMNS, REFERENCE_BGR, ROWS, Numbers, Placement, projected
from edge.vision.card.squares import Squares, find_squares

type Indices = NDArray[np.intp]

# The longer sides of the copies that are searched, in turn. The small one shows a large, soft card.
_SEARCH_SIDES_PX = 640, 240, 1280
_ENOUGH_SQUARES = 16  # with fewer, another copy may place the card better

_MOST_AREA_RATIO = 2.0  # between neighbours, since dark lines take more of a dark patch
_NEAREST_SIDES, _FURTHEST_SIDES = 1.0, 2.4  # from a square to its neighbour; a small one has lost its rim
_MOST_SKEW, _MOST_STEP_RATIO = 0.35, 1.3  # the cosine between a lattice's two steps, and their lengths
_MOST_SEEDS, _MOST_LATTICES = 30, 6  # they bound the time that a frame with no card takes
_LEAST_TINT_CONTRAST = 0.5  # summed over its neighbours; a mesh, a tray or a checkerboard has less
_OFF_LATTICE = 0.2  # pitches
# The squared ratio of a centre's error, 0.02 pitches, to a usual change of scale from patch to patch, 0.04.
_PERSPECTIVE_RESTRAINT = 0.25

_LEAST_SQUARES = 6
# Real cards gave 8.5 and more, and 1,100 real pictures with none 3.5 at most.
# Of 600 grids of 24 random colours, the luckiest gave 5.7.
_LEAST_EVIDENCE = 7.0
_MOST_CORRELATION = 0.98  # no real card is truer than this, so more is luck
_DARK_LEVELS = 16  # added before a logarithm is taken, so that noise in the dark counts for little

_TURNS_AND_MIRRORS = np.array(
    [np.diag(signs)[order, :] for signs in itertools.product((1, -1), repeat=2) for order in ([0, 1], [1, 0])]
)


class Match(NamedTuple):
    evidence: float
    squares: Indices
    patches: Indices


def find_card(bgr: Picture) -> Placement | None:
    """The likeliest card in a frame, however it is turned, slanted or mirrored."""
    best, best_evidence = None, _LEAST_EVIDENCE
    for side_px in dict.fromkeys(min(side_px, max(size_of(bgr))) for side_px in _SEARCH_SIDES_PX):
        size = np.maximum(np.multiply(size_of(bgr), side_px) // max(size_of(bgr)), 1)
        squares = find_squares(np.asarray(cv2.resize(bgr, size.tolist()), np.uint8))
        centres_px = (squares.centres + 0.5) * size_of(bgr) / size - 0.5
        for members, cells in itertools.islice(_lattices(squares), _MOST_LATTICES):
            match = _match(squares, members, cells)
            if not match or match.evidence <= best_evidence:
                continue
            placement = Placement(_mapping(CENTRES[match.patches], centres_px[match.squares]), size_of(bgr))
            if cv2.isContourConvex(placement.outline().astype(np.float32)):
                best, best_evidence = placement, match.evidence
                if len(match.squares) >= _ENOUGH_SQUARES:
                    return best
    return best


def _lattices(squares: Squares) -> Iterator[tuple[Indices, Indices]]:
    """A second seed in one lattice may extend it further, but a third would not."""
    visits = np.zeros(len(squares.centres), np.intp)
    for seed, steps in _seeds(squares):
        if visits[seed] < 2:
            members, cells = _lattice(squares, seed, steps)
            visits[members] += len(members) >= _LEAST_SQUARES
            yield members, cells


def _seeds(squares: Squares) -> Iterator[tuple[int, Numbers]]:
    """Squares with neighbours at a right angle, and the two steps to those. The most colourful come first."""
    x, y, areas_px = (values.astype(np.float32) for values in (*squares.centres.T, squares.areas_px))
    is_near = (x - x[:, None]) ** 2 + (y - y[:, None]) ** 2 < 2 * _FURTHEST_SIDES**2 * areas_px
    firsts, seconds = np.nonzero(is_near)
    steps = squares.centres[seconds] - squares.centres[firsts]
    in_sides = np.matvec(squares.to_unit[firsts], steps) @ (1, 1j)
    is_pair = (np.abs(in_sides) > _NEAREST_SIDES) & (np.abs(in_sides) < _FURTHEST_SIDES)
    is_pair &= _is_alike(areas_px[firsts] / areas_px[seconds], _MOST_AREA_RATIO)
    firsts, seconds, steps, in_sides = firsts[is_pair], seconds[is_pair], steps[is_pair], in_sides[is_pair]

    tints = _tints(squares.colours)
    contrasts = np.bincount(firsts, np.linalg.norm(tints[firsts] - tints[seconds], axis=1))
    candidates = np.flatnonzero((np.bincount(firsts) >= 2) & (contrasts > _LEAST_TINT_CONTRAST))
    for seed in candidates[np.argsort(-contrasts[candidates], kind="stable")][:_MOST_SEEDS]:
        pairs = np.flatnonzero(firsts == seed)
        pairs = pairs[np.argsort(np.abs(in_sides[pairs]))]
        turns = in_sides[pairs] / in_sides[pairs[0]]
        is_across = (np.abs(turns.real) < _MOST_SKEW * np.abs(turns)) & (np.abs(turns) < _MOST_STEP_RATIO)
        if is_across.any():
            yield int(seed), steps[[pairs[0], pairs[is_across][0]]]


def _lattice(squares: Squares, seed: int, steps: Numbers) -> tuple[Indices, Indices]:
    """The squares that stand in line with a seed, and how many steps from it each lies."""
    to_frame = np.vstack([np.column_stack([*steps, squares.centres[seed]]), (0, 0, 1)])
    alike = np.flatnonzero(_is_alike(squares.areas_px / squares.areas_px[seed], _MOST_AREA_RATIO**2))
    for reach in 1, 2, 3, COLUMNS - 1:  # outward, since each fit holds only a little beyond its squares
        places = projected(squares.centres[alike], np.asarray(cv2.invert(to_frame)[1], np.float64))
        cells = np.rint(places)
        is_member = ((np.abs(places - cells) < _OFF_LATTICE) & (np.abs(cells) <= reach)).all(axis=1)
        if is_member.sum() < min(2 * reach + 1, _LEAST_SQUARES):
            break
        to_frame = _mapping(cells[is_member], squares.centres[alike[is_member]])
    return alike[is_member], cells[is_member].astype(np.intp)


def _mapping(cells: Numbers, centres: Numbers) -> Numbers:
    """The homography from cells to centres. A few squares cannot show perspective, and so get little."""
    middle = centres.mean(axis=0)
    terms, offsets = np.column_stack([cells, np.ones(len(cells))]), (centres - middle).T
    # Each x is a*column + b*row + c - x*(g*column + h*row), and likewise each y.
    by_axis = np.zeros((2, len(cells), 8))
    by_axis[0, :, :3] = by_axis[1, :, 3:6] = terms
    by_axis[..., 6:] = -offsets[..., None] * cells
    equations = by_axis.reshape(-1, 8)
    normal = equations.T @ equations
    pitch_squared = offsets.var(axis=1).sum() / (cells.var(axis=0).sum() + 1e-9)
    normal += np.diag([1e-9] * 6 + [_PERSPECTIVE_RESTRAINT * pitch_squared + 1e-9] * 2)
    homography = np.append(np.linalg.solve(normal, equations.T @ offsets.ravel()), 1).reshape(3, 3)
    homography[:2] += np.outer(middle, homography[2])
    return homography


def _match(squares: Squares, members: Indices, cells: Indices) -> Match | None:
    """The best of all the ways in which the chart can lie on a lattice, with any patch on the seed."""
    if len(members) < _LEAST_SQUARES:
        return None
    places = (cells @ _TURNS_AND_MIRRORS)[:, None] + CENTRES.astype(np.intp)[:, None]
    columns, rows = places.reshape(-1, len(cells), 2).transpose(2, 0, 1)
    is_on = (columns >= 0) & (columns < COLUMNS) & (rows >= 0) & (rows < ROWS)
    is_possible = is_on.sum(axis=1) >= _LEAST_SQUARES
    if not is_possible.any():
        return None
    patches, is_on = ((rows * COLUMNS + columns) * is_on)[is_possible], is_on[is_possible]

    seen, true = squares.colours[members], REFERENCE_BGR
    evidence = sum(_evidence(part(seen), part(true)[patches], is_on) for part in (_tints, _lightness))
    best = np.argmax(evidence)
    return Match(float(np.max(evidence)), members[is_on[best]], patches[best, is_on[best]])


def _evidence(seen: Numbers, true: Numbers, is_on: NDArray[np.bool_]) -> Numbers:
    """For each way, how many standard errors the correlation lies above chance, by Fisher's z."""
    weights = is_on.astype(np.float64)
    counts, true = weights.sum(axis=1), true * weights[..., None]
    seen_sums, true_sums = weights @ seen, np.vecmat(weights, true)
    true = true.reshape(len(true), -1)
    shared = true @ seen.ravel() - np.vecdot(seen_sums, true_sums) / counts
    of_seen = weights @ np.vecdot(seen, seen) - np.vecdot(seen_sums, seen_sums) / counts
    of_true = np.vecdot(true, true) - np.vecdot(true_sums, true_sums) / counts
    correlations = (shared / np.sqrt(of_seen * of_true + 1e-9)).clip(-_MOST_CORRELATION, _MOST_CORRELATION)
    return np.asarray(np.arctanh(correlations) * np.sqrt(counts - 3))


def _lightness(colours: Numbers) -> Numbers:
    return np.asarray(np.log(colours + _DARK_LEVELS).mean(axis=1, keepdims=True))


def _tints(colours: Numbers) -> Numbers:
    """In logarithms, so that a lamp's colour only shifts them all alike."""
    return np.asarray(np.log(colours + _DARK_LEVELS) - _lightness(colours))


def _is_alike(ratios: NDArray[np.floating], most: float) -> NDArray[np.bool_]:
    return (ratios < most) & (ratios > 1 / most)

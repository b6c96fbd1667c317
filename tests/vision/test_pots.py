"""Which plant owns which leaf, and its traits."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge
from edge.capture.greenhouse import Greenhouse
from edge.vision.pots.proposal import propose_grid
from tests.support.commands import scene

PAIR = {"rows": 1, "columns": 2}


def painted(mask):
    return np.where(mask[..., None], (40, 160, 60), (60, 90, 130)).astype(np.uint8)


def plants(mask, **layout):
    return edge.segment(painted(mask > 0), channel="exg", **layout)


def discs(*circles):
    mask = np.zeros((200, 400), np.uint8)
    for x, y, radius in circles:
        cv2.circle(mask, (x, y), radius, 1, -1)
    return mask


def areas(found):
    return [plant.traits.area for plant in found.plants]


def test_an_overhanging_leaf_stays_with_its_plant_and_the_empty_pot_keeps_its_row():
    mask = discs((100, 100, 40))
    mask[90:110, 100:260] = 1
    found = plants(mask, grid=PAIR)
    assert areas(found) == [mask.sum(), 0]
    assert not any(plant.touching for plant in found.plants)


def test_a_loose_leaf_joins_the_plant_beside_it():
    found = plants(discs((110, 100, 85), (215, 100, 12), (310, 100, 15)), grid=PAIR)
    assert areas(found) == [discs((110, 100, 85), (215, 100, 12)).sum(), discs((310, 100, 15)).sum()]


def test_touching_plants_are_split_where_they_meet_and_flagged():
    found = plants(discs((130, 100, 95), (290, 100, 68)), grid=PAIR)
    assert areas(found)[1] == pytest.approx(int(discs((290, 100, 68)).sum()), rel=0.05)
    assert all(plant.touching for plant in found.plants)


def test_a_plant_off_its_centre_keeps_its_pot_when_a_neighbour_touches_it():
    mask = discs((100, 100, 60), (245, 100, 35))
    mask[97:103, 100:245] = 1
    assert areas(plants(mask, grid=PAIR))[1] == pytest.approx(int(discs((245, 100, 35)).sum()), rel=0.1)


def area_errors(shown, truth, **layout):
    found = plants(shown.mask, **layout)
    true_px = np.bincount(shown.labels.ravel(), minlength=max(truth) + 1)[truth]
    assert [bool(area) for area in areas(found)] == [bool(px) for px in true_px]
    return [abs(area / px - 1) for area, px in zip(areas(found), true_px, strict=True) if px]


@pytest.mark.parametrize("seed", range(3))
def test_crossing_grasses_keep_their_blades(seed):
    shown = Greenhouse(seed=seed, habit="grass", missing={6: 0}).render(16.5)
    errors = area_errors(shown, list(range(1, 13)), grid={"rows": 3, "columns": 4})
    assert np.median(errors) < 0.06
    assert max(errors) < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_plants_seen_from_the_side_keep_their_tops(seed):
    shown = Greenhouse(height=480, rows=1, seed=seed, habit="upright", missing={2: 0}).render(20.5)
    pots = [{"name": str(pot), "circle": [(pot + 0.5) / 4, 0.52, 0.05]} for pot in range(4)]
    assert max(area_errors(shown, [1, 2, 3, 4], pot=pots)) < 0.25


@pytest.mark.parametrize("day", [12.5, 19.5, 28.5])
@pytest.mark.parametrize("as_grid", [True, False])
def test_border_rows_belong_to_nobody(day, as_grid):
    shown, inner = Greenhouse(900, 750, rows=5, columns=6).render(day), list(np.ndindex(3, 4))
    grid = {"grid": {"rows": 3, "columns": 4, "box": [1 / 6, 0.2, 5 / 6, 0.8]}}
    named = {"pot": [{"name": f"{y}{x}", "circle": [(x + 1.5) / 6, (y + 1.5) / 5, 0.06]} for y, x in inner]}
    assert max(area_errors(shown, [6 * y + x + 8 for y, x in inner], **grid if as_grid else named)) < 0.2


def test_a_pot_under_a_neighbours_leaf_is_unknown_and_says_so():
    mask = discs((110, 100, 95))
    cv2.ellipse(mask, (200, 100), (115, 28), 0, 0, 360, 1, -1)
    host, covered = plants(mask, grid=PAIR, mm_per_px=1).plants
    assert (host.traits.area, host.touching, host.reason) == (mask.sum(), True, None)
    assert (covered.traits.area, covered.leaf_area_cm2, covered.neighbour) == (None, None, "1")
    assert "cover this pot" in covered.reason


def test_a_named_pot_replaces_the_cell_that_it_is_drawn_over():
    found = plants(discs((100, 100, 60)), grid=PAIR, pot=[{"name": "basil", "circle": [0.28, 0.45, 0.08]}])
    assert [(plant.pot, plant.traits.area) for plant in found.plants] == [
        ("2", 0),
        ("basil", found.leaf_area_px),
    ]


def test_a_long_or_round_pot_replaces_only_the_cell_at_its_centre():
    grid, frame = {"rows": 8, "columns": 3}, np.zeros((80, 30))
    diagonal = {"polygon": [[0, 0.125], [0.02, 0.125], [1, 1]]}
    for shape in diagonal, {"circle": [0.5, 0.5625, 0.15]}:
        names = {plant.pot for plant in plants(frame, grid=grid, pot=[{"name": "x", **shape}]).plants}
        assert {str(cell) for cell in range(1, 25)} - names == {"14"}


def test_leaf_of_no_pot_is_left_out_of_the_frame_too():
    found = plants(discs((60, 100, 30), (340, 100, 30)), pot=[{"name": "basil", "circle": [0.15, 0.5, 0.05]}])
    assert areas(found) == [found.leaf_area_px] == [discs((60, 100, 30)).sum()]
    assert found.cover == pytest.approx(found.mask.mean())


def test_the_area_of_interest_and_ignored_areas_bound_the_mask_and_the_cover():
    found = plants(np.ones((200, 400)), area={"box": [0, 0, 0.5, 1]}, ignore=[{"box": [0, 0, 0.25, 0.5]}])
    assert (found.leaf_area_px, found.cover) == (30_000, 1)
    assert plants(np.ones((9, 9)), ignore=[{"box": [0, 0, 1, 1]}]).leaf_area_px is None


@given(st.integers(0, 999), st.integers(1, 300), st.integers(1, 300), st.integers(1, 9), st.floats(0.3, 0.7))
def test_pots_always_add_up_to_the_frame(seed, width, height, side, level):
    mask = cv2.resize(np.random.default_rng(seed).random((12, 12)), (width, height)) > level
    found = plants(mask, grid={"rows": side, "columns": side}, pot=[{"name": "x", "circle": [0.5, 0.5, 0.2]}])
    known = [area or 0 for area in areas(found)]
    assert sum(known) == found.leaf_area_px == found.mask.sum()
    assert list(np.bincount(found.labels().ravel(), minlength=len(known) + 1)[1:]) == known


def test_traits_equal_opencv_on_each_whole_mask():
    shown = scene(18.5, 320, 240)
    for label, traits in edge.traits(shown.bgr, shown.labels).items():
        mask = (shown.labels == label).view(np.uint8)
        moments, pixels = cv2.moments(mask, True), shown.bgr[mask > 0]
        hues = cv2.cvtColor(pixels[None], cv2.COLOR_BGR2HSV)[0, :, 0]
        assert (traits.area, traits.hue_median) == (mask.sum(), 2 * np.median(hues[hues > 0]))
        assert (traits.width, traits.height) == cv2.boundingRect(mask)[2:]
        assert traits.convex_hull_area == cv2.contourArea(cv2.convexHull(cv2.findNonZero(mask)))
        assert traits.center_of_mass_x == pytest.approx(moments["m10"] / moments["m00"], abs=0.01)
        assert traits.hue_circular_mean == pytest.approx(2 * hues.mean(), abs=0.2)
        assert traits.hue_circular_std == pytest.approx(2 * hues.std(), rel=0.1)
        assert traits.green_chromatic_coordinate == pytest.approx(pixels[:, 1].sum() / pixels.sum(), abs=1e-4)


@given(st.integers(0, 999), st.integers(2, 9), st.floats(0.2, 0.7))
def test_hull_and_ellipse_of_any_blobs_are_opencvs(seed, blobs, level):
    mask = (cv2.resize(np.random.default_rng(seed).random((blobs, blobs)), (70, 50)) > level).view(np.uint8)
    mask[20:29, 30:41] = 1
    contours, [tree] = cv2.findContours(mask, cv2.RETR_TREE, cv2.CHAIN_APPROX_NONE)
    points = np.vstack(
        [each for each, links in zip(contours, tree, strict=True) if links[2] >= 0 or links[3] < 0]
    )
    [traits] = edge.traits(painted(mask > 0), mask).values()
    assert traits.convex_hull_area == cv2.contourArea(cv2.convexHull(points))
    axes = traits.ellipse_minor_axis, traits.ellipse_major_axis
    assert axes == pytest.approx(sorted(cv2.fitEllipse(points)[1]), rel=1e-3)


LINES = {
    "row": np.s_[5, 2:30],
    "column": np.s_[2:30, 5],
    "diagonal": (range(20), range(20)),
    "slant": (np.arange(40) // 2, range(40)),
    **{f"two rows of {length}": np.s_[5:7, :length] for length in (9, 80, 900)},
}


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_a_straight_line_has_no_ellipse(line):
    labels = np.zeros((40, 1000), np.uint8)
    labels[line] = 1
    [traits] = edge.traits(painted(labels > 0), labels).values()
    assert (traits.area, traits.ellipse_major_axis, traits.ellipse_minor_axis) == (labels.sum(), None, None)


@pytest.mark.parametrize("length", [40, 600])
@pytest.mark.parametrize(
    "meeting", [(0, 0), (0, 0.5), (0.5, 0.5), (0.2, 0.7)], ids=["L", "T", "+", "off centre"]
)
def test_crossing_lines_have_no_ellipse(length, meeting):
    labels = np.zeros((length, length + 4), np.uint8)
    labels[int(meeting[0] * length)] = labels[:, int(meeting[1] * length)] = 1
    [traits] = edge.traits(painted(labels > 0), labels).values()
    assert (traits.ellipse_major_axis, traits.ellipse_minor_axis) == (None, None)


def test_traits_of_known_shapes():
    labels = np.zeros((200, 400), np.uint8)
    cv2.ellipse(labels, (100, 100), (80, 40), 30, 0, 360, 1, -1)
    labels[:11, 300:321], labels[150, 300] = 2, 4
    oval, box, empty, dot = edge.traits(painted(labels > 0), labels).values()
    assert (oval.ellipse_major_axis, oval.ellipse_minor_axis) == pytest.approx((160, 80), abs=1.5)
    assert (oval.in_bounds, box.in_bounds, box.perimeter) == (True, False, 60)
    assert (empty.area, empty.solidity, dot.area, dot.ellipse_major_axis) == (0, None, 1, None)


@pytest.mark.parametrize(("rows", "columns"), [(3, 4), (1, 5), (6, 9)])
@pytest.mark.parametrize("day", [5.5, 19.5])
def test_a_grid_is_proposed_from_the_plants(rows, columns, day):
    mask = np.pad(scene(day, 100 * columns, 100 * rows, rows=rows, columns=columns).mask, ((0, 0), (100, 0)))
    grid = propose_grid(mask)
    assert (grid.rows, grid.columns) == (rows, columns)
    assert grid.box == pytest.approx((1 / (columns + 1), 0, 1, 1), abs=0.04)


@pytest.mark.parametrize("empty", [1, 2, 3])
@pytest.mark.parametrize("day", [5.5, 19.5, 24.5])
def test_an_empty_column_keeps_its_place_in_a_proposed_grid(empty, day):
    labels = scene(day, 500, 300, rows=3, columns=5).labels.astype(int)
    grid = propose_grid((labels > 0) & ((labels - 1) % 5 != empty))
    assert (grid.rows, grid.columns) == (3, 5)

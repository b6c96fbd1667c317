"""True areas and lengths: markers, corners, tilt and lenses."""

import cv2
import numpy as np
import pytest

import edge
from edge.capture.greenhouse import Optics
from edge.config.analysis import Analysis
from edge.config.layout import Scale
from edge.vision.scale.ground import ground_of
from edge.vision.scale.markers import find_markers, marker_cells
from tests.support.benches import MM_PER_PX, SIZE, WIDE, bench, boards, lay_marker, pots_round
from tests.support.commands import leafedge, save, scene


def mm_per_px_of(bgr, settings):
    mm_per_px = getattr(ground_of(bgr, settings), "mm_per_px", None)
    return mm_per_px and round(mm_per_px, 9)


def measured(optics, side_px, centres=((640, 480),), **settings):
    """What was found, and each whole plant's area over the same plant's from straight above."""
    bgr, labels, _ = bench(optics, side_px, centres)
    scale = {"marker_mm": side_px * MM_PER_PX}
    found = edge.segment(bgr, pot=pots_round(labels), channel="exg", **{"scale": scale} | settings)
    flat, labels, _ = bench(Optics())
    true = edge.segment(flat, pot=pots_round(labels), channel="exg", mm_per_px=MM_PER_PX).plants
    pairs = zip(found.plants, true, strict=True)
    return found, [(plant, same) for plant, same in pairs if plant.traits.in_bounds]


def assert_true_sizes(pairs):
    assert len(pairs) >= 5
    for plant, true in pairs:
        assert plant.leaf_area_cm2 == pytest.approx(true.leaf_area_cm2, rel=0.04)
        for name in "ellipse_major_axis_mm", "convex_hull_area_cm2":
            assert getattr(plant.traits, name) == pytest.approx(getattr(true.traits, name), rel=0.05)


def with_marker(side_px, degrees, blur_px, size=(1600, 1200)):
    """Drawn four times too large and reduced, as a lens would."""
    card = np.kron(np.pad(marker_cells("4x4", 7), 1, constant_values=255), np.ones((100, 100), np.uint8))
    place = cv2.getRotationMatrix2D((400, 400), degrees, 4 * side_px / 600)
    place[:, 2] += 400
    ink, paper = (
        cv2.resize(cv2.warpAffine(part, place, (1600, 1600)), (400, 400), interpolation=cv2.INTER_AREA)[
            ..., None
        ]
        / 255
        for part in (card, np.full_like(card, 255))
    )
    bgr = cv2.resize(scene(width=640, height=480).bgr, size)
    bgr[:400, :400] = bgr[:400, :400] * (1 - paper) + 30 * paper + 190 * ink
    return cv2.GaussianBlur(bgr, (0, 0), blur_px)


@pytest.mark.parametrize("side_px", [50, 90, 200])
@pytest.mark.parametrize(("degrees", "blur_px"), [(0, 0.5), (17, 1.0), (45, 1.5)])
def test_a_marker_gives_the_scale_within_one_per_cent(side_px, degrees, blur_px):
    found = mm_per_px_of(with_marker(side_px, degrees, blur_px), Analysis(scale=Scale(marker_mm=50)))
    assert found == pytest.approx(50 / side_px, rel=0.01)


def test_a_hidden_or_wrong_marker_gives_no_scale():
    marked, any_id = with_marker(120, 0, 0.5), Analysis(scale=Scale(marker_mm=50))
    assert mm_per_px_of(scene().bgr, any_id) is None
    assert mm_per_px_of(marked, Analysis(scale=Scale(marker_mm=50, marker_id=8))) is None
    assert "marker is hidden" in edge.segment(scene().bgr, scale={"marker_mm": 50}).scale_reason


@pytest.mark.parametrize(
    ("size", "expected"), [((800, 600), 0.5), ((400, 300), 1), ((600, 800), 0.5), ((800, 450), None)]
)
def test_a_scale_follows_the_resolution_but_not_a_new_field_of_view(size, expected):
    frame = np.zeros((size[1], size[0], 3), np.uint8)
    for scale in ({"mm_per_px": 0.5}, {"scale": Scale(points=((0.25, 0.5), (0.75, 0.5)), distance_mm=200)}):
        assert mm_per_px_of(frame, Analysis(**scale, scale_size=(800, 600))) == expected


def test_the_printed_marker_has_the_size_asked_for(browser):
    page = browser.new_page()
    page.set_content(leafedge("marker", 50).stdout)
    printed = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    assert mm_per_px_of(printed, Analysis(scale=Scale(marker_mm=50))) == pytest.approx(25.4 / 96, rel=0.005)


@pytest.mark.parametrize("tilt_deg", [0, 10, 20, 30])
def test_a_marker_corrects_perspective(tilt_deg):
    found, pairs = measured(Optics(tilt_deg=tilt_deg, turn_deg=tilt_deg / 3, zoom=0.8), 150)
    assert_true_sizes(pairs)
    assert found.leaf_area_cm2 == pytest.approx(sum(plant.leaf_area_cm2 for plant in found.plants))
    assert found.leaf_area_cm2 == pytest.approx(found.leaf_area_px * found.mm_per_px**2 / 100)


def test_a_small_tilted_marker_gives_no_area_but_several_do():
    optics = Optics(tilt_deg=20, zoom=0.85)
    found, _ = measured(optics, 48)
    assert (found.leaf_area_cm2, found.plants[0].traits.width_mm) == (None, None)
    assert "too small" in found.scale_reason == found.plants[0].reason
    assert_true_sizes(measured(optics, 60, [(426, 320), (853, 320), (853, 640)])[1])


def test_markers_of_two_sizes_give_no_scale():
    bgr = bench(Optics(), 120)[0]
    lay_marker(bgr, 72, (426, 320), marker_id=3)
    assert "marker_id" in edge.segment(bgr, scale={"marker_mm": 96}).scale_reason
    assert mm_per_px_of(bgr, Analysis(scale=Scale(marker_mm=96, marker_id=0))) == pytest.approx(
        0.8, rel=0.005
    )


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [2, 3, 0, 1], [1, 0, 3, 2]])
def test_four_corners_correct_perspective(order):
    optics = Optics(tilt_deg=30, zoom=0.8)
    in_frame = np.array([-0.22 - 0.15j, 0.22 - 0.15j, 0.3 + 0.2j, -0.3 + 0.2j])
    on_bench = optics.on_bench(in_frame)
    to_frame = cv2.getPerspectiveTransform(*(np.float32(np.c_[z.real, z.imag]) for z in (on_bench, in_frame)))
    rectangle = np.array([[(-0.4, -0.3), (0.4, -0.3), (0.4, 0.3), (-0.4, 0.3)]])
    corners = cv2.perspectiveTransform(rectangle, to_frame)[0] * SIZE[0] / SIZE + 0.5
    width_mm, height_mm = np.multiply((0.8, 0.6), SIZE[0] * MM_PER_PX)
    scale = {"corners": corners[order], "width_mm": width_mm, "height_mm": height_mm}
    _, pairs = measured(optics, 0, scale=scale)
    assert_true_sizes(pairs)
    assert [plant.traits.height_mm for plant, _ in pairs] == pytest.approx(
        [true.traits.height_mm for _, true in pairs], rel=0.04
    )


def test_corners_out_of_order_are_refused():
    scale = {"corners": [[0, 0], [1, 0], [0, 1], [1, 1]], "width_mm": 4, "height_mm": 3}
    with pytest.raises(edge.LeafedgeError, match="round the rectangle in order"):
        edge.segment(scene().bgr, scale=scale)


def test_a_calibrated_wide_lens_gives_true_areas_and_bad_pictures_are_named(tmp_path):
    pictures = list(boards(**WIDE))
    for index, picture in enumerate(pictures):
        save(tmp_path / f"boards/{index}.png", picture)
    ys, xs = np.indices(SIZE[::-1], np.float32)
    save(
        tmp_path / "boards/bent.png",
        cv2.remap(pictures[4], xs + 60 + 5 * np.sin(ys / 90), ys, cv2.INTER_LINEAR),
    )
    save(tmp_path / "boards/repeat.png", pictures[0])
    save(tmp_path / "boards/tray.png", scene().bgr)
    said = leafedge("calibrate", tmp_path / "boards", "--out", lens := tmp_path / "top.lens").stdout
    named = [line.split()[0] for line in said.splitlines() if "left out" in line]
    assert named == ["tray.png", "repeat.png", "bent.png"], said
    assert "error of 0.0" in said
    for tilt_deg in 0, 25:
        assert_true_sizes(measured(Optics(tilt_deg=tilt_deg, **WIDE), 150, lens=lens)[1])
    assert_true_sizes(measured(Optics(**WIDE), 0, lens=lens, scale=None, mm_per_px=MM_PER_PX)[1])
    assert (
        "the lens is for 1280 x 960"
        in edge.segment(scene(width=640, height=360).bgr, lens=lens, mm_per_px=1).scale_reason
    )


def test_calibrate_needs_boards_and_replaces_no_other_file(tmp_path):
    picture = save(tmp_path / "boards/tray.png", scene().bgr)
    assert (
        "fewer than 3" in leafedge("calibrate", picture.parent, "--out", tmp_path / "a.lens", expect=1).stderr
    )
    assert "is kept" in leafedge("calibrate", picture.parent, "--out", picture, expect=1).stderr
    with pytest.raises(edge.LeafedgeError, match="is it the right one"):
        edge.segment(scene().bgr, lens=picture)


def test_soil_that_spells_a_code_is_no_marker():
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250))
    bgr, cells = (
        scene(width=640, height=480).bgr.copy(),
        np.pad(marker_cells("4x4", 17), 1, constant_values=255),
    )
    crumbs = cv2.resize(np.random.default_rng(0).normal(size=(48, 48)), (96, 96))
    bgr[:96, :96] = (40 + np.kron(cells / 255, np.ones((12, 12))) * 110 + 30 * crumbs + 20).clip(0, 255)[
        ..., None
    ]
    assert detector.detectMarkers(bgr)[0]
    assert not find_markers(bgr, Analysis(scale=Scale(marker_mm=50)))
    speck = np.full((120, 160, 3), 200, np.uint8)
    lay_marker(speck, 12, (80, 60))
    assert detector.detectMarkers(speck)[0]
    assert not find_markers(speck, Analysis(scale=Scale(marker_mm=50)))
